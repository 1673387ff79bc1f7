"""The whole `watch` command on one core with 50 devices, beside NFStream; its memory; and how `learn` grows."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import antlion_command, apart, print_header, print_row, run_peer
from traffic import DEVICES, SHAPES, generate

PACKETS, LONG_RUN = 10_000_000, 100_000_000


def peak_through_a_pipe(model, flood, rounds):
    """The same capture again and again, so that none has to be stored whole."""
    command = [sys.executable, "-m", "antlion", "watch", model, "-"]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    subprocess.run(["cat", *[flood] * rounds], stdout=child.stdin, check=True)
    child.stdin.close()
    return os.wait4(child.pid, 0)[2].ru_maxrss / 1024


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as name:
        home, model, capture = (Path(name) / file for file in ("home.pcap", "model", "watched.pcap"))
        print_header("`learn`: devices", "hours", "seconds", "MB")
        for devices, hours in ((5, 12), (5, 12), (5, 120), (DEVICES, 12)):
            antlion_command("simulate", "--devices", devices, "--hours", hours, "-o", home)
            print_row(devices, hours, *(f"{figure:.0f}" for figure in antlion_command("learn", home, "-o", model)))

        antlion_command("watch", model, home)  # Compile.
        print_header("traffic", "NFStream", "`watch`", "times faster", "MB")
        for shape, flows in SHAPES.items():
            sample = 1_000_000 if flows else 100_000  # NFStream would take 20 minutes over the whole flood.
            peer = (
                sample
                / run_peer("run_nfstream.py", {}, captures=str(apart(generate, capture, flows, sample)))["seconds"]
            )
            seconds, megabytes = antlion_command("watch", model, apart(generate, capture, flows, PACKETS))
            print_row(
                shape,
                f"{peer / 1e6:.3f}",
                f"{PACKETS / seconds / 1e6:.2f}",
                f"{PACKETS / seconds / peer:.1f}",
                f"{megabytes:.0f}",
            )
        print_row(
            "the flood, 100 million packets",
            "",
            "",
            "",
            f"{peak_through_a_pipe(model, capture, LONG_RUN // PACKETS):.0f}",
        )


if __name__ == "__main__":
    main()
