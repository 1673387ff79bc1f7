"""Whole commands on generated inputs that nothing was tuned on, and start-up beside the libraries' imports."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from common import antlion_command, apart, print_header, print_row, timed

# rows, columns, classes
TABLES = {"small": (500, 8, 2), "wide": (3000, 2000, 3), "fifty classes": (20_000, 30, 50), "long": (1_000_000, 20, 5)}
NETWORKS = {"one device, an hour": (1, 1), "200 devices, a day": (200, 24)}


def write_table(path, rows, columns, classes):
    """Each class is a cloud in the first six columns, with heavy tails. The rest is noise."""
    rng = np.random.default_rng(1)
    codes, values = rng.integers(classes, size=rows), rng.normal(size=(rows, columns))
    values[:, :6] += 2 * rng.normal(size=(classes, 6))[codes]
    names = np.array(["normal", *(f"attack {number}" for number in range(1, classes))])
    table = pl.DataFrame(np.exp(values).round(4)).with_columns(label=pl.Series(names[codes]))
    table.write_csv(path)
    table.head(1).write_csv(path.with_name("row.csv"))


def cell(*arguments):
    return "{:.1f} s, {:.0f} MB".format(*antlion_command(*arguments))


def start_up(folder):
    apart(write_table, folder / "table.csv", *TABLES["small"])
    antlion_command("simulate", "--hours", 1, "-o", "home.pcap")
    antlion_command("train", "table.csv", "-o", "table.antlion")
    antlion_command("learn", "home.pcap", "-o", "home.antlion")
    commands = {
        "numba, polars, sklearn.base, typer, rich.console": ("predict", "table.antlion", "row.csv", "-o", "out.csv"),
        "numba, typer, rich.console": ("watch", "home.antlion", "home.pcap"),
    }
    print_header("command", "imports", "their time, s", "first run, s", "later runs, s", "ratio")
    for libraries, command in commands.items():
        os.environ["NUMBA_CACHE_DIR"] = tempfile.mkdtemp(dir=folder)
        first, later = antlion_command(*command)[0], timed(antlion_command, *command, repeats=7)[0]
        imports = timed(subprocess.run, [sys.executable, "-c", f"import {libraries}"], repeats=7)[0]
        print_row(f"`{command[0]}`", libraries, *(f"{one:.2f}" for one in (imports, first, later, later / imports)))
    del os.environ["NUMBA_CACHE_DIR"]


def tables(folder):
    print_header("table", "`inspect`", "`train`", "`predict`", "`evaluate`", "`report`", "`compare`, 8 runs")
    for title, shape in TABLES.items():
        apart(write_table, folder / "table.csv", *shape)
        print_row(
            f"{title}: {shape[0]:,} × {shape[1]:,}",
            cell("inspect", "table.csv"),
            cell("train", "table.csv", "-o", "table.antlion"),
            cell("predict", "table.antlion", "table.csv", "-o", "out.csv"),
            cell("evaluate", "table.antlion", "table.csv"),
            cell("report", "table.antlion", "-o", "page.html"),
            cell("compare", "table.csv", "--methods", "climb", "--seeds", 2, "--evaluations", 200, "-o", title),
        )


def networks(folder):
    print_header("simulated network", "`inspect`", "`extract` of flows", "`learn`", "`watch`", "`report`")
    for title, (devices, hours) in NETWORKS.items():
        for name, attacks in (("home.pcap", ()), ("day.pcap", ("--attack", "port-scan", "--seed", 1))):
            antlion_command("simulate", "--devices", devices, "--hours", hours, *attacks, "-o", name)
        print_row(
            title,
            cell("inspect", "home.pcap"),
            cell("extract", "home.pcap", "--features", "flows", "-o", "flows.parquet"),
            cell("learn", "home.pcap", "-o", "home.antlion"),
            cell("watch", "home.antlion", "day.pcap", "--eve", "eve.json"),
            cell("report", "eve.json", "-o", "page.html"),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        os.chdir(name)
        for part in sys.argv[1:] or ["start_up", "tables", "networks"]:
            {"start_up": start_up, "tables": tables, "networks": networks}[part](Path(name))
