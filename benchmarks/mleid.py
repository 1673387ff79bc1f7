"""mleid on UNSW-NB15, binary: its quality by service, and its members' speed beside scikit-learn."""

import sys
import tracemalloc

import numpy as np
import polars as pl
from common import SEEDS, print_header, print_row, split_table, table, timed, training_rows
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import antlion

TTL = ["sttl", "dttl", "ct_state_ttl"]


def quality():
    whole = pl.read_csv(table("UNSW-NB15"))
    parts = {
        "DNS": whole.filter(service="dns"),
        "DNS without TTL": whole.filter(service="dns").drop(TTL),
        "HTTP": whole.filter(service="http"),
        "whole table": whole,
    }
    print_header("rows", "accuracy", "TPR", "FPR", "tree", "ANFIS", "SVM", "all agree", "largest weight", "features")
    for title, part in parts.items():
        figures = []
        for seed in SEEDS:
            detector = antlion.train(part, "mleid", label="label", max_features=15, seed=seed)
            metrics, members = detector.metrics, detector.report["details"]["members"].values()
            scores = [metrics[name] for name in ("accuracy", "tpr", "fpr")]
            scores += [*(member["accuracy"] for member in metrics["members"].values()), metrics["unanimous"]]
            figures.append([*scores, max(member["weight"] for member in members), len(detector.features)])
        *means, size = np.mean(figures, axis=0)
        print_row(title, *means, f"{size:.1f}")


def speed():
    arrays = split_table("UNSW-NB15", 0, "label", distinct=False)
    X, y, _ = training_rows(arrays)
    antlion.DistanceTreeClassifier().fit(X[:50], y[:50]).predict(X[:1])  # Compile.
    svm = antlion.MahalanobisSVC(random_state=0)
    models = {
        "`DistanceTreeClassifier`": antlion.DistanceTreeClassifier(),
        "scikit-learn's entropy tree": DecisionTreeClassifier(criterion="entropy", random_state=0),
        "`MahalanobisSVC`": svm,
        "scikit-learn's `SVC`": SVC(C=svm.C, class_weight="balanced", cache_size=4000),
    }
    print_header("model", "fit, s", "predict, s", "held-out accuracy")
    for title, model in models.items():
        fitting, (predicting, predicted) = timed(model.fit, X, y)[0], timed(model.predict, arrays["X_test"])
        print_row(title, f"{fitting:.2f}", f"{predicting:.3f}", np.mean(predicted == arrays["y_test"]))

    print_header(f"fit on {len(X):,} rows, against a tenth of them", "times the time", "times the memory")
    for model in (antlion.DistanceTreeClassifier(), antlion.ANFISClassifier(random_state=0), svm):
        costs = []
        for rows in (slice(len(X) // 10), slice(None)):
            seconds = timed(model.fit, X[rows], y[rows], repeats=2)[0]
            tracemalloc.start()
            model.fit(X[rows], y[rows])
            costs.append([seconds, tracemalloc.get_traced_memory()[1]])
            tracemalloc.stop()
        print_row(f"`{type(model).__name__}`", *(f"{ratio:.1f}" for ratio in np.divide(costs[1], costs[0])))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["quality", "speed"]:
        {"quality": quality, "speed": speed}[part]()
