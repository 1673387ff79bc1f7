"""The search for a network's weights beside mealpy's WOA, and what the swarm and gradient descent each give."""

import numpy as np
from common import SEEDS, print_header, print_row, run_peer, table, timed

from antlion import SwarmNetworkClassifier
from antlion.methods.bilevel import flow_columns
from antlion.methods.task import Options, Task
from antlion.models.network import SWARM_ROWS
from antlion.models.row_statistics import RowStatistics
from antlion.tables.audit import ColumnChoices, audit
from antlion.tables.partition import Splitter
from antlion.tables.split import distinct_rows

SEARCH = {"hidden": 32, "population": 30, "evaluations": 3030}
TRAININGS = {
    "random search alone": {"optimizer": "random", "descent_steps": 0},
    "WOA alone": {"optimizer": "woa", "descent_steps": 0},
    "sea lion alone": {"optimizer": "sea-lion", "descent_steps": 0},
    "CWSA alone": {"descent_steps": 0},
    "gradient descent alone": {"evaluations": 0},
    "CWSA, then gradient descent": {},
}


def level_2_rows(dataset, seed):
    """What bilevel's network sees of CIC-IDS2017: training attacks, and held-out distinct attacks."""
    rng = np.random.default_rng(seed)
    splitter = Splitter(dataset, None, dataset.equal_to, rng)
    rows = rng.permutation(distinct_rows(dataset.equal_to, dataset.labels.codes)[0])
    is_test = splitter.test_rows(0.2, 0.2)[rows]
    task = Task(dataset, rows[~is_test], splitter, "log", Options(), rng)
    columns, is_attack = flow_columns(task), task.is_attack(rows)
    (X, y), (X_test, y_test) = (task.labelled(rows[is_attack & side], columns) for side in (~is_test, is_test))
    statistics = RowStatistics.fit(X, task.matrix(rows[~is_attack & ~is_test], columns))
    return statistics.joined(X), y, statistics.joined(X_test), y_test


def main():
    dataset = audit(table("CIC-IDS2017"), ColumnChoices())
    splits = {seed: level_2_rows(dataset, seed) for seed in SEEDS}
    SwarmNetworkClassifier(evaluations=30, descent_steps=0).fit(*splits[0][:2])  # Compile.
    results = {}
    for seed, (X, y, _, _) in splits.items():
        X, y = X[:SWARM_ROWS], np.unique(y[:SWARM_ROWS], return_inverse=True)[1]
        found = run_peer("run_mealpy.py", {"X": X, "y": y}, seed=seed, **SEARCH)
        results.setdefault("mealpy `OriginalWOA`", []).append([found["seconds"], found["error"]])
        for name in ("woa", "cwsa"):
            network = SwarmNetworkClassifier(optimizer=name, descent_steps=0, random_state=seed, **SEARCH)
            results.setdefault(f"Antlion `{name}`", []).append([timed(network.fit, X, y)[0], network.history_[-1]])
    print_header("search", "seconds", "times faster", "absolute error")
    means = {title: np.mean(rows, axis=0) for title, rows in results.items()}
    for title, (seconds, error) in means.items():
        print_row(title, f"{seconds:.2f}", f"{means['mealpy `OriginalWOA`'][0] / seconds:.1f}", error)

    print_header("training", "held-out accuracy")
    for title, settings in TRAININGS.items():
        scores = [
            SwarmNetworkClassifier(random_state=seed, **SEARCH | settings).fit(*rows[:2]).score(*rows[2:])
            for seed, rows in splits.items()
        ]
        print_row(title, np.mean(scores))


if __name__ == "__main__":
    main()
