"""Publishing beside a running sensor. It takes a process of its own, because web3 holds the GIL for long stretches."""

import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from antlion.progress import note

_LAST_ROUND_SECONDS = 10


@contextmanager
def publishing(folder: Path) -> Iterator[None]:
    """Keep the chain up to date during the block. At its end, allow a short while for the last entries."""
    child = subprocess.Popen(
        # -P: the working directory may be anyone's, so nothing is imported from it.
        [sys.executable, "-P", "-m", "antlion.ledger.chain.publisher", folder.absolute()],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        # Ctrl-C is for the sensor. The child ends when its input does, even if the sensor is killed.
        start_new_session=True,
    )
    assert child.stdin and child.stdout
    relay = Thread(target=_relay, args=(child, child.stdout, folder), daemon=True)
    relay.start()
    try:
        yield
    finally:
        try:
            child.stdin.close()
            relay.join(_LAST_ROUND_SECONDS)
        finally:
            child.kill()
            relay.join()
            child.stdout.close()


def _relay(child: subprocess.Popen[bytes], lines: Iterable[bytes], folder: Path) -> None:
    for line in lines:
        note(line.decode(errors="replace").rstrip())
    if child.wait():
        note(f"Publishing stopped, and the chain may be behind. `antlion ledger publish {folder}` catches up.")
