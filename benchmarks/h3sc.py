"""h3sc: its quality, what tuning gains, which unseen classes it marks, and tuning's speed beside PyTorch."""

import sys

import numpy as np
import polars as pl
from common import SEEDS, print_header, print_row, run_peer, split_table, table, timed, training_rows

import antlion
from antlion.methods.h3sc import CANDIDATES, PAPER_SETTINGS, SPACE
from antlion.tables.audit import ColumnChoices, audit

MOST_FEATURES = {"BoT-IoT": 6, "NF-BoT-IoT": 12}


def quality():
    print_header("table", "settings", "accuracy", "macro-F1", "macro-F1 without Theft", "features")
    for name, most in MOST_FEATURES.items():
        for title, candidates in (("tuned", None), ("the paper's", 1)):
            figures = []
            for seed in SEEDS:
                detector = antlion.train(table(name), "h3sc", max_features=most, candidates=candidates, seed=seed)
                metrics = detector.metrics
                others = np.mean([rates["f1"] for kind, rates in metrics["per_class"].items() if kind != "Theft"])
                figures.append([metrics["accuracy"], metrics["macro_f1"], others, len(detector.features)])
            *means, size = np.mean(figures, axis=0)
            print_row(name, title, *means, f"{size:.1f}")


def unfamiliar():
    dataset = audit(table("BoT-IoT"), ColumnChoices())
    rows = dataset.features.with_columns(label=pl.Series(dataset.labels.classes).gather(dataset.labels.codes))
    rows = rows.unique(maintain_order=True).sample(fraction=1, shuffle=True, seed=0)
    test, training = rows[: rows.height // 5], rows[rows.height // 5 :]
    print_header("class left out of BoT-IoT", "its rows marked", "held-out rows of known classes marked")
    for name in sorted(set(dataset.labels.classes) - set(dataset.normal)):
        detector = antlion.train(training.remove(label=name), "h3sc", max_features=6, test_share=0)
        print_row(
            name,
            *(
                detector.detect(part)["unfamiliar"].mean()
                for part in (rows.filter(label=name), test.remove(label=name))
            ),
        )


def speed():
    X, y, _ = training_rows(split_table("BoT-IoT", 0))
    X = antlion.SwarmSelector(max_features=6, refine=True, random_state=0).fit_transform(X, y)
    fit, check = np.split(np.arange(len(y)), [len(y) * 3 // 4])
    network = antlion.LSTMAutoencoderClassifier(**PAPER_SETTINGS)
    tuner = antlion.SwarmTuner(network, SPACE, cv=[(fit, check)], evaluations=CANDIDATES, refit=False, random_state=0)
    seconds = timed(tuner.fit, X, y)[0]
    peer = run_peer("run_torch.py", {"X": X[fit], "y": y[fit]}, candidates=[trial["params"] for trial in tuner.trials_])
    print_header("candidates", "PyTorch, s", "Antlion with compilation, s", "times faster")
    print_row(len(tuner.trials_), f"{peer['seconds']:.0f}", f"{seconds:.0f}", f"{peer['seconds'] / seconds:.1f}")


if __name__ == "__main__":
    # Speed comes first, so that nothing is compiled yet.
    for part in sys.argv[1:] or ["speed", "quality", "unfamiliar"]:
        {"speed": speed, "quality": quality, "unfamiliar": unfamiliar}[part]()
