"""A pipe that can be read without ever waiting long, so that timers and signals are served on a silent link."""

import fcntl
import io
import os
import select
import time
from contextlib import suppress
from threading import Event
from typing import Any

TICK = 0.25
_PIPE_BYTES = 1 << 20
_WORTH_WAKING = 1 << 15
_LONGEST_PAUSE = 0.2


class Pipe(io.RawIOBase):
    """Once `stop` is set, it gives what was already waiting, and then ends."""

    def __init__(self, descriptor: int, stop: Event) -> None:
        self._descriptor, self._stop, self._peeked = descriptor, stop, b""
        self._left_after_stop, self._pause = _PIPE_BYTES, 0.0
        self.heard_at = time.monotonic()
        self.drained = True
        """Whether the last read took all that there was."""
        with suppress(AttributeError, OSError):  # Only Linux has it, and only for a true pipe.
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def readable(self) -> bool:
        return True

    def ready(self) -> bool:
        """Wait at most a tick for something to read."""
        if self._peeked or self._stop.is_set():
            return True
        time.sleep(max(self.heard_at + self._pause - time.monotonic(), 0))
        return self._waiting(TICK)

    def peek(self, size: int) -> bytes:
        self._peeked = self.read(size) or b""
        return self._peeked

    def readinto(self, into: Any) -> int:
        if peeked := self._peeked:
            into[: len(peeked)], self._peeked = peeked, b""
            return len(peeked)
        while not self.ready():
            pass
        stopping = self._stop.is_set()
        if stopping and not (self._left_after_stop > 0 and self._waiting(0)):
            return 0
        size, now = os.readv(self._descriptor, [into]), time.monotonic()
        self._left_after_stop -= size * stopping
        self.drained = size < len(into)
        # A batch costs much the same however small it is, so a trickle is given time to gather.
        trickles = 1 < size < _WORTH_WAKING
        self._pause = min((now - self.heard_at) * _WORTH_WAKING / size, _LONGEST_PAUSE) if trickles else 0
        self.heard_at = now
        return size

    readinto1 = readinto

    def _waiting(self, seconds: float) -> bool:
        return bool(select.select([self._descriptor], [], [], seconds)[0])
