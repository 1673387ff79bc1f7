"""ssa-alo on N-BaIoT by the paper's protocol: a model for each device type, normal rows in thirds."""

import numpy as np
from common import SEEDS, print_header, print_row, table

import antlion

DEVICE_TYPES = ["Baby_Monitor", "Doorbell", "Security_Camera", "Thermostat", "Webcam"]


def measure(device_type, as_published):
    folders = sorted(table("N-BaIoT").glob(f"*{device_type}"))
    for seed in SEEDS:
        detector = antlion.train(folders, "ssa-alo", test_share=(1 / 3, 2 / 3), seed=seed, as_published=as_published)
        metrics = detector.metrics
        rates = [metrics["tpr"], metrics["fpr"], metrics["g_mean"], metrics["all_rows"]["g_mean"]]
        yield [*rates, len(detector.features)]


def main():
    print_header("device type", "TPR", "FPR", "G-mean", "G-mean, all rows", "features")
    for as_published in (False, True):
        means = {kind: np.mean(list(measure(kind, as_published)), axis=0) for kind in DEVICE_TYPES}
        mean = np.mean(list(means.values()), axis=0)
        rows = {"mean, `--as-published`": mean} if as_published else {**means, "**mean**": mean}
        for name, (*rates, features) in rows.items():
            print_row(name.replace("_", " ").lower(), *rates, f"{features:.1f}")


if __name__ == "__main__":
    main()
