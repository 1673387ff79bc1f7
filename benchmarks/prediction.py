"""Prediction from a saved model, beside scikit-learn and XGBoost with a model of the same kind and size.

Antlion starts from the table's raw columns. The peers are handed rows that are scaled already.
"""

import tempfile
from pathlib import Path

import numpy as np
from common import print_header, print_row, table, timed
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

import antlion
from antlion.tables.audit import ColumnChoices, audit


def bilevel_peer(model, X, y, is_attack):
    leaves = (len(model.tree.features) + 1) // 2
    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=leaves).fit(X, is_attack)
    network = MLPClassifier(model.network.hidden).fit(model.statistics.joined(X[is_attack]), y[is_attack])
    return lambda rows: network.predict(model.statistics.joined(rows[tree.predict(rows)]))


PEERS = {
    "`sca-ssa`, XGBoost": ("sca-ssa", "xgboost", lambda model, X, y, _: XGBClassifier().fit(X, y).predict),
    "`sca-ssa`, KNN": ("sca-ssa", "knn", lambda model, X, y, _: KNeighborsClassifier(n_jobs=-1).fit(X, y).predict),
    "`bilevel`": ("bilevel", None, bilevel_peer),
}


def main():
    dataset, rng = audit(table("CIC-IDS2017"), ColumnChoices()), np.random.default_rng(0)
    y, sizes = dataset.labels.codes, (1, 1000, 200_000)
    print_header("model", *(f"{size:,} rows: peer, ours, ms" for size in sizes))
    for title, (method, classifier, make_peer) in PEERS.items():
        with tempfile.TemporaryDirectory() as folder:
            settings = {"classifier": classifier, "max_features": 10, "test_share": 0, "iterations": 5}
            antlion.train(table("CIC-IDS2017"), method, **settings).save(Path(folder) / "model")
            detector = antlion.load(Path(folder) / "model")
        X = detector.preprocessor.transform(dataset.features)
        peer, cells = make_peer(detector.model, X, y, ~dataset.is_normal[y]), []
        for size in sizes:
            rows = rng.choice(np.flatnonzero(~dataset.is_normal[y]) if size == 1 else len(y), size)
            theirs = timed(peer, X[rows], repeats=7)[0]
            ours = timed(detector.predict, dataset.features[detector.features][rows], repeats=7)[0]
            cells.append(f"{theirs * 1000:.2f}, {ours * 1000:.2f}")
        print_row(title, *cells)


if __name__ == "__main__":
    main()
