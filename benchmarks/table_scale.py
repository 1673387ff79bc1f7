"""Reading beside bare polars, and `train` and `predict` up to the size of the full N-BaIoT. Needs 10 GB of disk."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import antlion_command, apart, print_header, print_row, table, timed

from antlion.tables.reader import Reader, Wanted


def generate(path, rows):
    """Rows of the N-BaIoT sample, drawn at random with 1% noise on every value, so that no two are equal."""
    reader, rng = Reader(table("N-BaIoT")), np.random.default_rng(0)
    names = reader.columns[:115]
    sample = reader.read(Wanted(numbers=names, verbatim=["category"])).frame
    with path.open("wb") as file:
        for start in range(0, rows, 70_000):
            drawn = sample[rng.integers(sample.height, size=70_000)]
            noisy = drawn[names].to_numpy() * rng.uniform(0.99, 1.01, (70_000, 115)).astype(np.float32)
            pl.DataFrame(noisy, names).with_columns(drawn["category"]).write_csv(file, include_header=not start)


def read(path):
    reader = Reader(path)
    return reader.read(Wanted(either=reader.columns[:-1], verbatim=reader.columns[-1:]))


def reading_times(path):
    return [timed(function, path, repeats=5)[0] for function in (pl.read_csv, read)]


def main(methods):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        paths = {rows: folder / f"{rows}.csv" for rows in (70_000, 700_000, 7_000_000)}
        for rows, path in paths.items():
            apart(generate, path, rows)

        print_header("table", "`polars.read_csv`, s", "Antlion, s", "ratio")
        for title, path in {"UNSW-NB15": table("UNSW-NB15"), "generated, 700,000 rows": paths[700_000]}.items():
            bare, ours = apart(reading_times, path)
            print_row(title, f"{bare:.3f}", f"{ours:.3f}", f"{ours / bare:.2f}")

        print_header("method", "rows", "`train`, s", "`train`, MB", "`predict`, s", "`predict`, MB")
        for method in methods:
            for rows, path in paths.items():
                training = antlion_command("train", path, "--method", method, "-o", folder / "model")
                predicting = antlion_command("predict", folder / "model", path, "-o", folder / "out.csv")
                print_row(f"`{method}`", f"{rows:,}", *(f"{figure:,.0f}" for figure in (*training, *predicting)))


if __name__ == "__main__":
    main(sys.argv[1:] or ["ssa-alo"])
