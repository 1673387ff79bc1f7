"""Blockchain-Assisted Hybrid Harris Hawks Optimization Based Deep DDoS Attack Detection: Tables 3 to 5."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from antlion.experiments.papers.experiment import (
    FEATURES,
    MACRO,
    SECONDS,
    Case,
    Experiment,
    Figure,
    on_all_features,
    parsed,
    variant,
)
from antlion.methods.fitting import Protocol
from antlion.models.boosting import BoostedClassifier
from antlion.tables.audit import Dataset

_ROWS_OF_A_CLASS, _THEFT_ROWS = 500, 79


class _Encoder(TransformerMixin, BaseEstimator):
    """The hidden layer of an autoencoder."""

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        self.network_ = MLPRegressor(
            hidden_layer_sizes=(16,), learning_rate_init=0.01, random_state=self.random_state
        ).fit(X, X)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return np.maximum(X @ self.network_.coefs_[0] + self.network_.intercepts_[0], 0)


def _one_against_rest(run: dict[str, Any]) -> float:
    """The paper's "balanced accuracy": that for two classes, and for more the mean of each class's own accuracy."""
    metrics, classes = run["metrics"], len(run["metrics"]["per_class"])
    return metrics["balanced_accuracy"] if classes <= 2 else 1 - 2 * (1 - metrics["accuracy"]) / classes


_FIGURES = {"F1": MACRO["F1"], "the paper's accuracy": Figure(_one_against_rest), **MACRO, "features": FEATURES}
_PUBLISHED = """
    binary      | H3SC-DLIDS        | 0.9701 0.9714 0.9687 0.9714 6
    all classes | H3SC-DLIDS        | 0.9614 0.9905 0.9665 0.9567 6
    all classes | autoencoder + MLP | 0.9513 0.9819 0.9591 0.9331 -
    all classes | XGBoost           | 0.9505 0.9709 0.9428 0.9213 -
    all classes | random forest     | 0.9457 0.9700 0.9498 0.9369 -
    all classes | tree              | 0.9326 0.9521 0.9243 0.9251 -
"""


def _cases(table: Dataset, protocol: Protocol) -> Iterator[Case]:
    if protocol.paper:
        rng, codes = np.random.default_rng(0), table.labels.codes
        sizes = [_THEFT_ROWS if name.lower() == "theft" else _ROWS_OF_A_CLASS for name in table.labels.classes]
        drawn = [rng.permutation(np.flatnonzero(codes == code))[:size] for code, size in enumerate(sizes)]
        table, protocol = table.take(np.sort(np.concatenate(drawn))), replace(protocol, tests_training_rows=True)
    yield Case("binary", table, replace(protocol, binary=True))
    if len(table.labels.classes) > 2:
        yield Case("all classes", table, protocol)


EXPERIMENT = Experiment(
    data="BoT-IoT",
    is_its_data=lambda table: table.layout.name == "BoT-IoT",
    rows=3_668_522,
    cases=_cases,
    contenders=[
        variant("H3SC-DLIDS", "h3sc", max_features=6),
        variant("random search", "h3sc", max_features=6, optimizer="random"),
        on_all_features("autoencoder + MLP", make_pipeline(_Encoder(), MLPClassifier(learning_rate_init=0.01)), 20_000),
        on_all_features("XGBoost", BoostedClassifier()),
        on_all_features("random forest", RandomForestClassifier(), 100_000),
        on_all_features("tree", DecisionTreeClassifier()),
    ],
    against_random={"H3SC-DLIDS": "random search"},
    figures=_FIGURES | {"accuracy": Figure("metrics.accuracy"), "seconds": SECONDS},
    published=parsed(_PUBLISHED, list(_FIGURES)),
    notes=[
        "The paper tells five classes apart. As published, a run draws up to 500 rows of a class (79 of theft), and is "
        "measured on all of them, training rows included, as the paper's confusion matrix is.",
        "The paper's five-class accuracy is a mean of one-against-rest accuracies. Its plain accuracy is 0.9762.",
    ],
)
