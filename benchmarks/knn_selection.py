"""Feature selection with 5-NN accuracy beside MAFESE: 10,000 rows split 80/20, population 10, 100 iterations."""

import numpy as np
from common import SEEDS, mafese, print_beside_peer, print_header, split_table, timed, training_rows
from sklearn.neighbors import KNeighborsClassifier

import antlion

OURS = {
    "Antlion, default search": {},
    "Antlion `ssa`, uniform start": {"optimizer": "ssa", "start": "uniform"},
    "Antlion `ssa`, uniform start, one thread": {"optimizer": "ssa", "start": "uniform", "n_jobs": 1},
    "Antlion `ssa`": {"optimizer": "ssa"},
    "Antlion `ssa`, refined": {"optimizer": "ssa", "refine": True},
    "Antlion `ssa-alo`": {"optimizer": "ssa-alo"},
    "Antlion `sca-ssa`": {"optimizer": "sca-ssa"},
    "Antlion `random`": {"optimizer": "random"},
}


def ours(arrays, seed, settings):
    X, y, cv = training_rows(arrays)
    selector = antlion.SwarmSelector(scoring="accuracy", cv=cv, random_state=seed, **settings)
    return timed(selector.fit, X, y)[0], selector.support_


def held_out_accuracy(arrays, mask):
    X, y, _ = training_rows(arrays)
    return KNeighborsClassifier(5).fit(X[:, mask], y).score(arrays["X_test"][:, mask], arrays["y_test"])


def main():
    antlion.SwarmSelector(iterations=1).fit(np.random.default_rng(0).random((50, 3)), np.arange(50) % 2)  # Compile.
    print_header("table", "selector", "seconds", "times faster", "held-out accuracy", "features")
    for name, label in (("UNSW-NB15", "label"), ("N-BaIoT", None)):
        results = {}
        for seed in SEEDS:
            arrays = split_table(name, seed, label, fit_rows=10_000)
            runs = {"MAFESE `OriginalSSO`": mafese(arrays, seed, "knn", "OriginalSSO")}
            runs |= {title: ours(arrays, seed, settings) for title, settings in OURS.items()}
            for title, (seconds, mask) in runs.items():
                results.setdefault(title, []).append([seconds, held_out_accuracy(arrays, mask), mask.sum()])
        print_beside_peer(name, results)


if __name__ == "__main__":
    main()
