"""The process that `background` starts. It publishes until its input ends, and writes a line when its luck changes."""

import os
import select
import sys
from pathlib import Path

from antlion.errors import InputError
from antlion.ledger.chain.publishing import publish
from antlion.ledger.store import reading

# An entry is safe from an intruder with the key only once it is anchored, so the ledger is looked at often.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.5, 30


def keep_publishing(folder: Path) -> bool:
    """Returns whether the chain was up to date at the end."""
    anchored, trouble, pause, ending = None, "", 0.0, False
    while not ending:
        ending = bool(select.select([sys.stdin], [], [], pause)[0])
        try:
            with reading(folder) as store:
                size = store.head().size
            if size != anchored:
                anchored = publish(folder).anchored
        except (InputError, OSError) as error:
            if str(error) != trouble:
                _tell(f"Not published: {error} Recording goes on, and publishing will be tried again.")
            trouble, pause = str(error), min(2 * pause + _SHORTEST_PAUSE, _LONGEST_PAUSE)
        else:
            if trouble:
                _tell("The chain has caught up with the ledger.")
            trouble, pause = "", _SHORTEST_PAUSE
    return not trouble


def _tell(message: str) -> None:
    sys.stdout.buffer.write(" ".join(message.split()).encode(errors="replace") + b"\n")
    sys.stdout.flush()


if __name__ == "__main__":
    os.nice(10)
    sys.exit(not keep_publishing(Path(sys.argv[1])))
