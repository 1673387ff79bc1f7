"""Generated captures for the benchmarks: 50 devices, and frames of the smallest size."""

import numpy as np

from antlion.packets.craft import PCAP_HEADER, pcap_records
from antlion.packets.fields import ACK, IPV4, IPV4_MAPPED, PACKET, SYN, TCP

DEVICES = 50
SHAPES = {"few flows": 200, "many flows": 50_000, "flood from random sources": None}
_PIECE = 250_000


def pieces(flows, count, packets_a_second=20_000, start=0):
    """Two-way TCP on that many `flows`; or, with None, a SYN flood on one device from random sources."""
    rng = np.random.default_rng(start)
    for first in range(start, start + count, _PIECE):
        numbers = np.arange(first, min(first + _PIECE, start + count))
        flow = rng.integers(flows or 1 << 30, size=len(numbers))
        device, inbound = flow % DEVICES * bool(flows), (rng.random(len(flow)) < 0.5) | (flows is None)
        remote = 0x0B000000 + (flow % 1000 if flows else flow)
        ends = {
            "mac": (0x020000000110 + device, 0x020000000001),
            "low": (IPV4_MAPPED | 0xC0A8010A + device, IPV4_MAPPED | remote),
            "port": (1024 + flow % 60_000 if flows else 80, 443 if flows else 1024 + flow % 60_000),
        }
        packets = np.zeros(len(numbers), PACKET)
        for name, (inside, outside) in ends.items():
            packets[f"src_{name}"], packets[f"dst_{name}"] = (
                np.where(inbound, outside, inside),
                np.where(inbound, inside, outside),
            )
        packets["time"] = 1_800_000_000 * 10**9 + numbers * (10**9 // packets_a_second)
        packets["ttl"], packets["seq"], packets["payload"] = (
            np.where(inbound, 51, 64),
            numbers,
            rng.integers(7, size=len(flow)),
        )
        for name, value in {
            "network": IPV4,
            "protocol": TCP,
            "header": 20,
            "length": 60,
            "flags": ACK if flows else SYN,
        }.items():
            packets[name] = value
        yield pcap_records(packets)


def generate(path, *arguments, **settings):
    with path.open("wb") as file:
        file.write(PCAP_HEADER)
        file.writelines(pieces(*arguments, **settings))
    return path
