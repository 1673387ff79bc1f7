"""The pcapng format: sections, each with its own byte order and interfaces."""

import struct

import numpy as np

from antlion.compiled import kernel
from antlion.packets.octets import ordered
from antlion.packets.pcap import LONGEST_RECORD, DamagedError

MAGIC = b"\n\r\r\n"
_SECTION, _INTERFACE, _OLD_PACKET, _SIMPLE_PACKET, _PACKET = 0x0A0D0D0A, 1, 2, 3, 6
_RESOLUTION, _OFFSET = 9, 14
_BYTE_ORDERS = {b"\x1a\x2b\x3c\x4d": ">", b"\x4d\x3c\x2b\x1a": "<"}
_MOST_INTERFACES = 4096
_LAST_SECOND = 9_000_000_000
"""In 2255. Later times would overflow as nanoseconds."""


class Pcapng:
    name = "pcapng"

    def __init__(self) -> None:
        self._order = "<"
        self._interfaces = np.zeros((_MOST_INTERFACES, 4), np.int64)
        self._count = 0
        self._time = 0

    def scan(self, data: np.ndarray, at: int, frames: np.ndarray) -> tuple[int, int]:
        """As `Pcap.scan`."""
        stop, count = _packet_blocks(data, at, self._order == ">", self._interfaces[: self._count], self._time, frames)
        if count < 0:
            raise DamagedError("a block's length or interface is impossible")
        if count:
            self._time = int(frames["time"][count - 1])
        return (self._describing_block(data, at), 0) if stop == at and at + 12 <= len(data) else (stop, count)

    def _describing_block(self, data: np.ndarray, at: int) -> int:
        if data[at : at + 4].tobytes() == MAGIC:
            if (order := _BYTE_ORDERS.get(data[at + 8 : at + 12].tobytes())) is None:
                raise DamagedError("a section has no byte order")
            self._order, self._count = order, 0
        kind, size = struct.unpack_from(self._order + "II", data.data, at)
        if kind in (_SECTION, _INTERFACE) and (not 20 <= size <= LONGEST_RECORD or self._count == _MOST_INTERFACES):
            raise DamagedError("a section or an interface has an impossible length or number")
        if at + size > len(data):
            return at
        if kind == _INTERFACE:
            self._interfaces[self._count] = self._interface(data[at + 8 : at + size - 4].tobytes())
            self._count += 1
        return at + size

    def _interface(self, body: bytes) -> tuple[int, int, int, int]:
        """Link type, snap length, ticks in a second, and seconds to add."""
        link, _, snap = struct.unpack_from(self._order + "HHI", body)
        ticks, offset, at = 10**6, 0, 8
        while at + 4 <= len(body):
            code, size = struct.unpack_from(self._order + "HH", body, at)
            value, at = body[at + 4 : at + 4 + size], at + 4 + size + -size % 4
            if code == _RESOLUTION and value:
                ticks = min((2 if value[0] & 0x80 else 10) ** (value[0] & 0x7F), 1 << 62)
            elif code == _OFFSET and len(value) == 8:
                offset = struct.unpack(self._order + "q", value)[0]
        return link, snap or LONGEST_RECORD, ticks, max(min(offset, _LAST_SECOND), -_LAST_SECOND)


@kernel
def _packet_blocks(
    data: np.ndarray, at: int, big_endian: bool, interfaces: np.ndarray, time: int, frames: np.ndarray
) -> tuple[int, int]:
    """Stops at a block that describes a section or an interface. A simple packet takes the time of the last."""
    count = 0
    while count < len(frames) and at + 12 <= len(data):
        kind, size = ordered(data, at, 4, big_endian), ordered(data, at + 4, 4, big_endian)
        if kind in (_SECTION, _INTERFACE):
            break
        header = 28 if kind in (_PACKET, _OLD_PACKET) else 12 if kind == _SIMPLE_PACKET else 8
        sound = header + 4 <= size <= LONGEST_RECORD and size % 4 == 0
        if sound and at + size > len(data):
            break
        if not sound or ordered(data, at + size - 4, 4, big_endian) != size:
            return at, count if count else -1
        if header > 8:
            number = 0 if kind == _SIMPLE_PACKET else ordered(data, at + 8, 4 if kind == _PACKET else 2, big_endian)
            length, room = ordered(data, at + header - 4, 4, big_endian), size - header - 4
            if number >= len(interfaces):
                return at, count if count else -1
            link, snap, ticks, offset = (
                interfaces[number, 0],
                interfaces[number, 1],
                interfaces[number, 2],
                interfaces[number, 3],
            )
            captured = min(length, snap, room)
            if kind != _SIMPLE_PACKET:
                captured = ordered(data, at + 20, 4, big_endian)
                stamp = (ordered(data, at + 12, 4, big_endian) & 0x7FFFFFFF) << 32 | ordered(
                    data, at + 16, 4, big_endian
                )
                seconds = min(max(min(stamp // ticks, 2 * _LAST_SECOND) + offset, 0), _LAST_SECOND)
                time = seconds * 1_000_000_000 + int(stamp % ticks * (1e9 / ticks))
            if captured > room:
                return at, count if count else -1
            frame = frames[count]
            frame.time, frame.start, frame.captured, frame.length, frame.link = (
                time,
                at + header,
                captured,
                length,
                link,
            )
            count += 1
        at += size
    return at, count
