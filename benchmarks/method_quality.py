"""Each method's held-out scores on distinct rows, as the mean over seeds. Name methods to run only those."""

import sys

import numpy as np
from common import SEEDS, print_header, print_row, table

import antlion

# method: [(table, settings), ...]
RUNS = {
    "sca-ssa": [
        ("CIC-IDS2017", {"max_features": 10}),
        ("CIC-IDS2017", {"max_features": 10, "classifier": "knn"}),
        ("IoTID20", {"max_features": 10}),
        ("IoTID20", {"max_features": 10, "classifier": "knn"}),
    ],
    "bilevel": [("CIC-IDS2017", {}), ("IoTID20", {})],
}
COLUMNS = {
    "accuracy": lambda metrics: metrics["accuracy"],
    "macro-F1": lambda metrics: metrics["macro_f1"],
    "TPR": lambda metrics: metrics["tpr"],
    "FPR": lambda metrics: metrics["fpr"],
    "level 1 accuracy": lambda metrics: metrics["level_1"]["accuracy"],
    "level 2 accuracy": lambda metrics: metrics["level_2"]["accuracy"] if metrics["level_2"] else np.nan,
}


def main(methods):
    print_header("method", "table", "settings", *COLUMNS, "features", "seconds")
    for method in methods:
        for name, settings in RUNS[method]:
            reports = [antlion.train(table(name), method, seed=seed, **settings).report for seed in SEEDS]
            means = [np.mean([read(report["metrics"]) for report in reports]) for read in COLUMNS.values()]
            size, seconds = np.mean([[len(report["features"]), report["seconds"]] for report in reports], axis=0)
            flags = " ".join(f"--{option.replace('_', '-')} {value}" for option, value in settings.items())
            print_row(f"`{method}`", name, flags and f"`{flags}`", *means, f"{size:.1f}", f"{seconds:.0f}")


if __name__ == "__main__":
    main(sys.argv[1:] or RUNS)
