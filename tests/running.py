"""The command as a child process, and what it wrote."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager


@contextmanager
def running(*arguments, prefix=(), **settings):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(
        [*prefix, sys.executable, "-m", "antlion", *map(str, arguments)], **pipes | settings
    ) as child:
        try:
            yield child
        finally:
            child.kill()


def eventually(condition, seconds=90):
    """The limit is only there to end a failing test. A first run compiles."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def records(eve, *kinds):
    lines = eve.read_text().split("\n")[:-1] if eve.exists() else []
    return [record for record in map(json.loads, lines) if record["event_type"] in kinds]
