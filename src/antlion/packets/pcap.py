"""The pcap format: a header of 24 bytes, then records."""

import struct

import numpy as np

from antlion.compiled import kernel
from antlion.packets.octets import ordered

LONGEST_RECORD = 1 << 21
# magic: big-endian, nanoseconds in a tick
MAGICS = {
    b"\xd4\xc3\xb2\xa1": (False, 1000),
    b"\xa1\xb2\xc3\xd4": (True, 1000),
    b"\x4d\x3c\xb2\xa1": (False, 1),
    b"\xa1\xb2\x3c\x4d": (True, 1),
}
_MAGIC_NUMBERS = tuple(map(int.from_bytes, MAGICS))
_VERSIONS = 0x02000400, 0x00020004


class DamagedError(Exception):
    pass


class Pcap:
    name = "pcap"

    def __init__(self) -> None:
        self._layout, self._started = (False, 1000, 0), False

    def scan(self, data: np.ndarray, at: int, frames: np.ndarray) -> tuple[int, int]:
        """Find whole records from `at` on. Returns where it stopped, and how many `frames` it filled."""
        # A header may come again, when files are joined through a pipe.
        magic = MAGICS.get(data[at : at + 4].tobytes())
        if magic and (not self._started or data[at + 4 : at + 8].tobytes() in (b"\2\0\4\0", b"\0\2\0\4")):
            if at + 24 > len(data):
                return at, 0
            self._layout = *magic, struct.unpack_from(">I" if magic[0] else "<I", data.data, at + 20)[0] & 0xFFFF
            self._started = True
            return at + 24, 0
        stop, count = _records(data, at, *self._layout, frames)
        if count < 0:
            raise DamagedError("a packet's length is impossible")
        return stop, count


@kernel
def _records(data: np.ndarray, at: int, big_endian: bool, tick: int, link: int, frames: np.ndarray) -> tuple[int, int]:
    count = 0
    while count < len(frames) and at + 16 <= len(data):
        seconds, captured = ordered(data, at, 4, big_endian), ordered(data, at + 8, 4, big_endian)
        if seconds in _MAGIC_NUMBERS and ordered(data, at + 4, 4, True) in _VERSIONS:
            break  # Another file's header.
        length = ordered(data, at + 12, 4, big_endian)
        # A file that was being written when the power failed often ends in zeros.
        if captured > min(length or captured, LONGEST_RECORD) or (captured | length | seconds) == 0:
            return at, count if count else -1
        if at + 16 + captured > len(data):
            break
        frame = frames[count]
        frame.time = seconds * 1_000_000_000 + ordered(data, at + 4, 4, big_endian) * tick
        frame.start, frame.captured, frame.length, frame.link = at + 16, captured, length, link
        at += 16 + captured
        count += 1
    return at, count
