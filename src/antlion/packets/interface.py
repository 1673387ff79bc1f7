"""Live capture, through tcpdump or dumpcap as a child process."""

import re
import shutil
import signal
import socket
import subprocess
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread
from typing import IO

from antlion.errors import InputError, UnsupportedError, listed

_SNAP_LENGTH = "1000"
"""Features need only the headers. This also holds the names in DHCP and DNS."""
_BUFFER_MB = 32
# Without --immediate-mode, tcpdump holds a slow link's packets for a second.
_PROGRAMS = {
    "tcpdump": ["-n", "-U", "--immediate-mode", "-B", str(_BUFFER_MB << 10), "-w", "-", "--"],
    "dumpcap": ["-q", "-B", str(_BUFFER_MB), "-w", "-", "-f"],
}
_DROPS = re.compile(r"(\d+) packets? dropped by kernel|received/dropped on .*: \d+/(\d+)")
_CHATTER = re.compile(r"listening on|[Pp]ackets? (captured|received|dropped)|^Capturing on|^File: |cap_set_proc")


class Interface:
    """A network interface as a capture. `filter` is in libpcap's language, such as "not port 22"."""

    def __init__(self, name: str, filter: str = "") -> None:
        self.name, self._filter = name, filter
        if not self._exists():
            known = listed(known for _, known in socket.if_nameindex())
            raise InputError(f"There is no interface {name!r}. This machine has {known}.")
        program = next((program for program in _PROGRAMS if shutil.which(program)), None)
        if program is None:
            raise UnsupportedError("Live capture needs tcpdump or dumpcap on the PATH. Run: sudo apt install tcpdump")
        self._program, self._complaints = program, deque[str](maxlen=3)
        self._counts_on_request = False
        self.drops: int | None = None
        """Packets that the kernel lost, as of the last `count_drops`. dumpcap tells only when it ends."""

    @contextmanager
    def capturing(self) -> Iterator[IO[bytes]]:
        command = [self._program, "-i", self.name, "-s", _SNAP_LENGTH, *_PROGRAMS[self._program], self._filter]
        pipe = subprocess.PIPE
        # In a session of its own, it does not get the terminal's signals: we decide when it ends.
        self._child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
        )
        assert self._child.stdout
        self._listener = Thread(target=self._listen, args=[self._child.stderr], daemon=True)
        self._listener.start()
        try:
            yield self._child.stdout
        finally:
            self._counts_on_request = False
            self._child.terminate()
            self._child.stdout.read()  # It cannot end while it waits to write.
            self._child.stdout.close()
            self._child.wait()
            self._listener.join()

    def count_drops(self) -> None:
        """Ask for `drops` to be brought up to date, which takes a moment."""
        if self._counts_on_request:
            self._child.send_signal(signal.SIGUSR1)

    def failure(self) -> InputError:
        """Why the capture ended by itself."""
        self._listener.join()
        said = " ".join(self._complaints) or f"it ended with status {self._child.wait()}"
        if not self._exists():
            return InputError(f"The interface {self.name} has vanished. Start again once it is back.")
        if re.search("permission|not permitted", said, re.IGNORECASE):
            return InputError(
                f"There is no permission to capture on {self.name}. Give the service AmbientCapabilities=CAP_NET_RAW, "
                f"or run: sudo setcap cap_net_raw=ep {shutil.which(self._program)}"
            )
        remedy = "Check --filter." if self._filter else "Check that the interface is up."
        return InputError(f"{self._program} cannot capture on {self.name} ({said}). {remedy}")

    def _exists(self) -> bool:
        return self.name == "any" or any(self.name == known for _, known in socket.if_nameindex())

    def _listen(self, messages: IO[bytes]) -> None:
        with messages:
            for line in (line.decode(errors="replace").strip() for line in messages):
                self._counts_on_request |= "listening on" in line  # Before that, the signal would kill it.
                if found := _DROPS.search(line):
                    self.drops = int(found[1] or found[2])
                elif line and not _CHATTER.search(line):
                    self._complaints.append(line)
