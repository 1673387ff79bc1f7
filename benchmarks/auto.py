"""`auto`, with at most 10 features, beside default XGBoost on all: macro-F1 on the same distinct test rows."""

import time

import numpy as np
from common import SEEDS, print_header, print_row, table
from xgboost import XGBClassifier

import antlion
from antlion.experiments.papers.experiment import on_all_features
from antlion.methods.fitting import Protocol, fit_detector
from antlion.methods.task import Options
from antlion.methods.training import training_table

RUNS = {"UNSW-NB15, binary": ("UNSW-NB15", "label"), "UNSW-NB15, ten classes": ("UNSW-NB15", "attack_cat")}
RUNS |= {name: (name, None) for name in ("CIC-IDS2017", "NF-BoT-IoT", "IoTID20", "BoT-IoT", "N-BaIoT")}


def measure(name, label):
    dataset, peer = training_table(table(name), label), on_all_features("", XGBClassifier()).method
    for seed in SEEDS:
        theirs = fit_detector(dataset, "", peer, Options(), Protocol(), seed, time.monotonic())
        ours = antlion.train(table(name), label=label, seed=seed)
        yield [figure for one in (theirs, ours) for figure in (one.metrics["macro_f1"], len(one.features))]


def main():
    print_header("table", "XGBoost", "its features", "`auto`", "its features", "points ahead", "worst seed")
    means = []
    for title, run in RUNS.items():
        figures = np.array(list(measure(*run)))
        (theirs, width, ours, size), leads = figures.mean(axis=0), 100 * (figures[:, 2] - figures[:, 0])
        print_row(
            title,
            theirs,
            f"{width:.0f}",
            ours,
            f"{size:.1f}",
            f"{leads.mean():+.2f}",
            f"{leads.min():+.2f}",
        )
        means.append([theirs, ours, size])
    theirs, ours, size = np.mean(means, axis=0)
    print_row("**mean**", theirs, "", ours, f"{size:.1f}", f"{100 * (ours - theirs):+.2f}", "")


if __name__ == "__main__":
    main()
