"""What the benchmarks share: the real tables, the peers' environment, and Markdown output."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from antlion.tables.audit import ColumnChoices, audit
from antlion.tables.preprocess import Preprocessor
from antlion.tables.split import distinct_rows, hold_out

HERE = Path(__file__).parent
SEEDS = range(int(os.environ.get("SEEDS", 5)))
TABLES = {
    "UNSW-NB15": "unsw-nb15/UNSW_NB15_testing-set.csv",
    "N-BaIoT": "n-baiot",
    "CIC-IDS2017": "cic-ids2017",
    "IoTID20": "iotid20/IoT_2020_b_0.01.csv",
    "BoT-IoT": "bot-iot/botiot_4class_9best_merged.csv",
    "NF-BoT-IoT": "nf-bot-iot",
    "devices": "captures/devices",
}


def table(name):
    if "ANTLION_DATA" not in os.environ:
        sys.exit("Set ANTLION_DATA to the folder of real tables; docs/results.md describes it.")
    return Path(os.environ["ANTLION_DATA"]) / TABLES[name]


def split_table(name, seed, label=None, fit_rows=None, distinct=True):
    """Scaled rows and labels for fitting, checking (a fifth of training) and testing, equal rows kept together."""
    dataset = audit(table(name), ColumnChoices(label))
    rng, codes = np.random.default_rng(seed), dataset.labels.codes
    is_test = hold_out(dataset.equal_to, codes, 0.2, rng)
    first = distinct_rows(dataset.equal_to, codes)[0]
    rows = first if distinct else np.arange(len(codes))
    training, test = rng.permutation(rows[~is_test[rows]])[:fit_rows], first[is_test[first]]
    preprocessor = Preprocessor.fit(dataset.features[training])
    parts = {"fit": training[len(training) // 5 :], "check": training[: len(training) // 5], "test": test}
    arrays = {f"X_{part}": preprocessor.transform(dataset.features[rows]) for part, rows in parts.items()}
    return arrays | {f"y_{part}": codes[rows] for part, rows in parts.items()}


def training_rows(arrays):
    """The fitting and checking rows as one table, and the `cv` that parts them again."""
    X, y = (np.concatenate([arrays[f"{kind}_fit"], arrays[f"{kind}_check"]]) for kind in "Xy")
    return X, y, [tuple(np.split(np.arange(len(y)), [len(arrays["y_fit"])]))]


def run_peer(script, arrays, **settings):
    """Run a script of benchmarks/peers in the peers' own environment, and return the JSON that it prints."""
    python = os.environ.get("PEER_PYTHON", HERE.parent / ".venv-peers/bin/python")
    with tempfile.TemporaryDirectory() as folder:
        np.savez(Path(folder) / "rows.npz", **arrays)
        command = [python, HERE / "peers" / script, Path(folder) / "rows.npz", json.dumps(settings)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()[-1])


def mafese(arrays, seed, estimator, optimizer, objective="AS", iterations=100):
    """The seconds and the mask of one MAFESE search with a population of 10."""
    settings = {"estimator": estimator, "optimizer": optimizer, "objective": objective, "iterations": iterations}
    found = run_peer("run_mafese.py", arrays, population=10, seed=seed, **settings)
    return found["seconds"], np.array(found["mask"])


def antlion_command(*arguments):
    """The seconds and the peak memory, in MB, of one run of the command."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "antlion", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"antlion {arguments[0]} failed.")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def apart(function, *arguments):
    """Call in another process. A child inherits its parent's peak memory, so the parent must stay small."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def timed(function, *arguments, repeats=1):
    """The least time of `repeats` calls, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function(*arguments)
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def print_header(*titles):
    print(f"\n| {' | '.join(titles)} |\n|{'---|' * len(titles)}", flush=True)


def print_beside_peer(name, results):
    """`results` maps a selector, the peer first, to (seconds, score, features) for each seed."""
    means = {title: np.mean(rows, axis=0) for title, rows in results.items()}
    peer_seconds = next(iter(means.values()))[0]
    for title, (seconds, score, size) in means.items():
        print_row(name, title, f"{seconds:.2f}", f"{peer_seconds / seconds:.0f}", score, f"{size:.1f}")


def print_row(*cells):
    texts = (f"{cell:.4f}".replace("nan", "-") if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
