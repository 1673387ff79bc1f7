"""Frames of every kind that we decode, cut and corrupted. Run as a script, with numba's bounds checks on."""

import struct
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from traffic import arp, chatter, joined, packet, write

from antlion import InputError
from antlion.features.extractor import find_extractor
from antlion.packets.capture import Capture
from antlion.packets.craft import ethernet_frames
from antlion.packets.octets import big


def pcapng(records, order="<", link=1):
    """One section, in nanoseconds, from (time, length, frame)."""

    def block(kind, body):
        body += bytes(-len(body) % 4)
        return struct.pack(f"{order}II", kind, len(body) + 12) + body + struct.pack(f"{order}I", len(body) + 12)

    start = block(0x0A0D0D0A, struct.pack(f"{order}IHHq", 0x1A2B3C4D, 1, 0, -1))
    start += block(1, struct.pack(f"{order}HHIHHB", link, 0, 0, 9, 1, 9))
    return start + b"".join(
        block(6, struct.pack(f"{order}5I", 0, *divmod(time, 1 << 32), len(frame), length) + frame)
        for time, length, frame in records
    )


def sound_frames():
    """(link type, frame)"""
    made = [packet(0, "192.168.1.2", "203.0.113.9", 1, 2, flags) for flags in (2, None)]
    made += [arp(0, "192.168.1.2", "192.168.1.1"), packet(0, "203.0.113.9", "192.168.1.2", protocol=1, icmp_type=3)]
    payloads = [(bytes(frame[12:14]), bytes(frame[14:])) for frame in ethernet_frames(joined(made))]
    chain = b"\x2b" + bytes(7) + b"\x2c\x01" + bytes(14) + b"\x33" + bytes(7) + b"\x06\x01" + bytes(10)
    payloads.append((b"\x86\xdd", b"\x60\0\0\0\0\x40\0\x40" + bytes(range(32)) + chain + payloads[0][1][20:40]))
    for kind, body in payloads:
        macs, snap = bytes(range(2, 14)), b"\xaa\xaa\3\0\0\0" + kind + body
        yield from ((1, macs + tags + kind + body) for tags in (b"", b"\x88\xa8\0\1\x81\0\0\2"))
        yield from [(1, macs + b"\x88\x64" + bytes(7) + b"\x21" + body), (101, body), (0, b"\2\0\0\0" + body)]
        yield from [(113, bytes(5) + b"\6" + bytes(8) + kind + body), (276, kind + bytes(9) + b"\6" + bytes(8) + body)]
        yield 105, b"\x88\x83" + bytes(34) + snap
        yield 127, b"\0\0\x19\0\3\0\0\x80" + bytes(16) + b"\x20" + b"\x88\1" + bytes(26) + snap


def corrupted(data, rng, count):
    changed = bytearray(data)
    for place in rng.integers(len(data), size=count):
        changed[place] = rng.choice([0, 255, 128, rng.integers(256)])
    return bytes(changed)


def main(path):
    with pytest.raises(IndexError):
        big(np.zeros(2, np.uint8), 0, 4)
    rng, files = np.random.default_rng(0), []
    for link, frame in sound_frames():
        variants = [frame[:size] for size in range(len(frame) + 1)]
        variants += [corrupted(frame, rng, 4)[: rng.integers(len(frame) * 2)] for _ in range(500)]
        lengths, times = rng.choice([0, 60, 1500, 2**32 - 1], len(variants)), rng.integers(1 << 62, size=len(variants))
        files.append(pcapng(zip(times.tolist(), lengths.tolist(), variants, strict=True), link=link))
    for whole in (
        write(path, chatter(rng, 6)).read_bytes(),
        pcapng([(5, 60, frame) for _, frame in sound_frames()][:5]),
    ):
        files += [whole[:size] for size in range(0, len(whole), 3)] + [corrupted(whole, rng, 5) for _ in range(600)]

    extractors = [find_extractor(name)(capacity=32) for name in ("damped", "flows", "behaviour")]
    decoded = clock = 0
    for content in files:
        path.write_bytes(content)
        with suppress(InputError):
            for batch in Capture(path):
                batch["clock"] += clock
                decoded, clock = decoded + len(batch), batch["clock"][-1]
                for rows in (rows for extractor in extractors for rows in extractor.add(batch)):
                    assert np.isfinite(list(rows.features.values())).all()
    assert decoded > 20_000


if __name__ == "__main__":
    main(Path(sys.argv[1]))
