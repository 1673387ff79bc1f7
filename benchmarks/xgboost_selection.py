"""Feature selection for XGBoost beside MAFESE, by macro-F1: population 10."""

from common import SEEDS, mafese, print_beside_peer, print_header, split_table, timed, training_rows
from sklearn.metrics import f1_score
from xgboost import XGBClassifier

import antlion

# MAFESE takes over a second for each subset of CIC-IDS2017, so that table gets a short run, once.
RUNS = {"IoTID20": (100, SEEDS[:3]), "CIC-IDS2017": (20, [0])}


def held_out_f1(arrays, mask):
    """Both selectors' subsets are judged by default XGBoost."""
    X, y, _ = training_rows(arrays)
    predicted = XGBClassifier().fit(X[:, mask], y).predict(arrays["X_test"][:, mask])
    return f1_score(arrays["y_test"], predicted, average="macro")


def main():
    print_header("table", "selector", "seconds", "times faster", "held-out macro-F1", "features")
    for name, (iterations, seeds) in RUNS.items():
        results = {}
        for seed in seeds:
            arrays = split_table(name, seed)
            X, y, cv = training_rows(arrays)
            selector = antlion.SwarmSelector("sca-ssa", "xgboost", cv=cv, iterations=iterations, random_state=seed)
            runs = {
                "MAFESE `OriginalSSO`": mafese(arrays, seed, "xgboost", "OriginalSSO", "F1S", iterations),
                "Antlion `sca-ssa`": (timed(selector.fit, X, y)[0], selector.support_),
                "Antlion `sca-ssa`, refined": (timed(selector.set_params(refine=True).fit, X, y)[0], selector.support_),
            }
            for title, (seconds, mask) in runs.items():
                results.setdefault(title, []).append([seconds, held_out_f1(arrays, mask), mask.sum()])
        print_beside_peer(name, results)


if __name__ == "__main__":
    main()
