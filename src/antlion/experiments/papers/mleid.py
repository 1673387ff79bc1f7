"""Improved Ant Colony Optimization and Machine Learning Based Ensemble Intrusion Detection Model: Figures 5 to 8."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from antlion.experiments.papers.experiment import (
    FEATURES,
    PREDICT_SECONDS,
    SECONDS,
    Case,
    Experiment,
    Figure,
    on_all_features,
    parsed,
    variant,
)
from antlion.methods.fitting import Protocol
from antlion.models.vote import BoostedVoteClassifier
from antlion.tables.audit import Dataset

_TTL = "sttl", "dttl", "ct_state_ttl"
_FIGURES = {
    "accuracy": Figure("metrics.accuracy"),
    "detection rate": Figure("metrics.tpr"),
    "FPR": Figure("metrics.fpr"),
    "seconds to detect": PREDICT_SECONDS,
}
_PUBLISHED = """
    DNS | MLEID    | 0.9834 0.9241 0.0623 0.603
    DNS | tree     | 0.7767 0.8074 -      0.815
    DNS | SVM      | 0.8967 0.8334 -      0.799
    DNS | ensemble | 0.9434 0.8748 -      0.716
"""
_ENSEMBLE = [
    ("tree", DecisionTreeClassifier(random_state=0)),
    ("bayes", GaussianNB()),
    ("network", MLPClassifier((32,), learning_rate_init=0.01, max_iter=30, random_state=0)),
]


def _cases(table: Dataset, protocol: Protocol) -> Iterator[Case]:
    services: Any = [] if table.group is None else table.group.str.strip_chars().str.to_uppercase().to_numpy()
    parts = {name: table.take(np.flatnonzero(services == name)) for name in ("DNS", "HTTP") if name in services}
    ttl = [name for name in table.features.columns if name.lower() in _TTL]
    for name, part in (parts or {"all services": table}).items():
        yield Case(name, part, replace(protocol, binary=True))
        if ttl:
            yield Case(f"{name} without TTL", part.without(ttl), replace(protocol, binary=True))


EXPERIMENT = Experiment(
    data="UNSW-NB15",
    is_its_data=lambda table: table.layout.name == "UNSW-NB15",
    rows=2_540_044,
    cases=_cases,
    contenders=[
        variant("MLEID", "mleid"),
        variant("random search", "mleid", optimizer="random"),
        on_all_features("tree", DecisionTreeClassifier()),
        on_all_features("SVM", SVC(), 10_000),
        on_all_features("ensemble", BoostedVoteClassifier(_ENSEMBLE), 20_000),
    ],
    against_random={"MLEID": "random search"},
    figures=_FIGURES | {"features": FEATURES, "seconds": SECONDS},
    published=parsed(_PUBLISHED, list(_FIGURES)),
    notes=[
        "The paper's three DNS figures cannot all hold: accuracy lies between the detection rate and 1 - FPR. It has "
        "HTTP only as charts, and does not say which FPR is which baseline's.",
        "The TTL columns all but give the label in this test bed, so each service also runs without them. The "
        "baselines use all features.",
    ],
    group="service",
    folds=10,
)
