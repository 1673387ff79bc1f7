"""Feature extraction on one core beside NFStream, in millions of packets a second; and memory under a flood."""

import os
import tempfile
from pathlib import Path

from common import antlion_command, apart, print_header, print_row, run_peer, table, timed
from traffic import SHAPES, generate

from antlion.features.extractor import find_extractor
from antlion.packets.capture import Capture, capture_files

SETS = "flows", "damped", "behaviour"
PACKETS = 2_000_000


def decode(paths):
    return sum(map(len, Capture(paths)))


def extract(paths, name):
    return sum(len(rows.packets) for rows in find_extractor(name)().run(Capture(paths)))


def library_seconds(paths):
    return [timed(decode, paths, repeats=3)[0], *(timed(extract, paths, name, repeats=3)[0] for name in SETS)]


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        captures = {
            shape: [apart(generate, folder / f"{flows}.pcap", flows, PACKETS)] for shape, flows in SHAPES.items()
        }
        captures["four real devices"] = capture_files(table("devices"))
        print_header("capture", "NFStream", "decoding", *(f"`{name}`" for name in SETS))
        for shape, paths in captures.items():
            millions = apart(decode, paths) / 1e6
            peer = sum(run_peer("run_nfstream.py", {}, captures=str(path))["seconds"] for path in paths)
            ours = (
                f"{millions / seconds:.1f} ({peer / seconds:.0f} times)" for seconds in apart(library_seconds, paths)
            )
            print_row(shape, f"{millions / peer:.3f}", *ours)

        print_header("whole command, to Parquet", *(f"`{name}`" for name in SETS))
        for shape in SHAPES:
            runs = (
                antlion_command("extract", *captures[shape], "--features", name, "-o", folder / "o.parquet")
                for name in SETS
            )
            print_row(shape, *(f"{PACKETS / 1e6 / seconds:.2f}" for seconds, _ in runs))
        flood = apart(generate, folder / "flood.pcap", None, 10_000_000)
        runs = (antlion_command("extract", flood, "--features", name, "-o", folder / "o.parquet") for name in SETS)
        print_row("peak MB, ten million sources", *(f"{megabytes:.0f}" for _, megabytes in runs))


if __name__ == "__main__":
    main()
