"""One capture, from a file, a pipe or an interface, as runs of frames. Its format is known by its content."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from io import BufferedReader
from pathlib import Path
from threading import Event
from typing import Any

import numpy as np

from antlion.errors import InputError
from antlion.packets import pcapng
from antlion.packets.fields import FRAME
from antlion.packets.interface import Interface
from antlion.packets.pcap import LONGEST_RECORD, MAGICS, DamagedError, Pcap
from antlion.packets.pipe import Pipe
from antlion.progress import note

STANDARD_INPUT = Path("-")
_READ_BYTES = 1 << 19
_MOST_FRAMES = 1 << 13


def is_capture(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1 << 12)
    try:
        start = zlib.decompressobj(31).decompress(start, 4)
    except zlib.error:
        start = start[:4]
    return start in (*MAGICS, pcapng.MAGIC)


class FrameSource:
    def __init__(self, origin: Path | Interface, stop: Event | None = None) -> None:
        self.interface = origin if isinstance(origin, Interface) else None
        self.path = origin if isinstance(origin, Path) else STANDARD_INPUT
        if self.path != STANDARD_INPUT and not self.path.exists():
            raise InputError(f"{self.path} does not exist. Check the path.")
        self.name = origin.name if self.interface else "standard input" if origin == STANDARD_INPUT else str(origin)
        self.is_file = self.path != STANDARD_INPUT and self.path.is_file()
        self.pipe: Pipe | None = None
        self.format: str | None = None
        self.cut_short = False
        self.share_read = 0.0
        self._stop = stop or Event()

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Bytes, and the frames in them. Both are overwritten by the next.

        It never waits with frames in hand. While a pipe is silent, it gives a run of no frames at every tick.
        """
        with ExitStack() as stack:
            raw: Any = sys.stdin.buffer
            if self.interface or self.path != STANDARD_INPUT:
                raw = stack.enter_context(self.interface.capturing() if self.interface else self.path.open("rb"))
            if not self.is_file:
                raw = self.pipe = Pipe(raw.fileno(), self._stop)
            yield from self._silence(raw)
            stream = raw
            if raw.peek(1)[:1] == b"\x1f":
                stream = stack.enter_context(gzip.GzipFile(fileobj=raw if self.is_file else BufferedReader(raw)))
            try:
                yield from self._runs(stream, raw)
            except (zlib.error, gzip.BadGzipFile) as error:
                raise InputError(f"{self.name} is a damaged gzip file ({error}). Fetch or pack it again.") from error

    def _silence(self, stream: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        while isinstance(stream, Pipe) and not stream.ready():
            yield np.empty(0, np.uint8), np.empty(0, FRAME)

    def _runs(self, stream: BufferedReader, raw: BufferedReader) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        buffer, frames = np.empty(LONGEST_RECORD + 16 + _READ_BYTES, np.uint8), np.empty(_MOST_FRAMES, FRAME)
        size, scanner, held, passed = self.path.stat().st_size if self.is_file else 0, None, 0, 0
        while not (self.is_file and self._stop.is_set()):
            yield from self._silence(stream)
            if not (fresh := self._read(stream, buffer[held : held + _READ_BYTES])):
                break
            data, at, held = buffer[: held + fresh], 0, held + fresh
            if held < 4:
                continue
            scanner = scanner or self._scanner(data[:4].tobytes())
            self.share_read = raw.tell() / size if size else 0.0
            while True:
                try:
                    stop, count = scanner.scan(data, at, frames)
                except DamagedError as damage:
                    return self._damaged(stream, data[at:], passed + at, damage)
                if stop == at:
                    break
                at = stop
                if count:
                    yield data, frames[:count]
            held, passed = held - at, passed + at
            buffer[:held] = data[at:]
        return None if self._stop.is_set() else self._ended(passed, held)

    def _ended(self, passed: int, held: int) -> None:
        if self.interface:
            raise self.interface.failure()
        if not passed:
            raise InputError(f"{self.name} is empty, or ends inside its header. Check how it was captured.")
        if held or self.cut_short:
            self._cut()

    def _read(self, stream: BufferedReader, into: np.ndarray) -> int:
        try:
            return stream.readinto1(into.data)
        except EOFError:
            self.cut_short = True
            return 0

    def _scanner(self, magic: bytes) -> Pcap | pcapng.Pcapng:
        if magic not in (*MAGICS, pcapng.MAGIC):
            raise InputError(f"{self.name} is not a pcap or pcapng capture. Save it as one, gzipped or not.")
        scanner = pcapng.Pcapng() if magic == pcapng.MAGIC else Pcap()
        self.format = scanner.name
        return scanner

    def _damaged(self, stream: BufferedReader, rest: np.ndarray, at: int, damage: DamagedError) -> None:
        """Zeros from here to the end are only a cut."""
        spare = np.empty(_READ_BYTES, np.uint8)
        while not rest.any():
            if not len(rest := spare[: self._read(stream, spare)]):
                return self._cut()
        raise InputError(f"{self.name} is damaged at byte {at:,}: {damage}. Mend it with pcapfix, or cut it there.")

    def _cut(self) -> None:
        self.cut_short = True
        note(f"{self.name} was cut short in the middle of a packet. All the whole packets before that were read.")
