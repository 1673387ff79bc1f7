"""The improved ant colony chooses features; a distance tree, ANFIS and a Mahalanobis SVM vote."""

from dataclasses import dataclass, replace

import numpy as np

from antlion.methods.classifying import ClassModel
from antlion.methods.method import Decisions, Fitted, Method, Paper
from antlion.methods.task import Task, search_details
from antlion.models.anfis import ANFISClassifier
from antlion.models.distance_tree import DistanceTreeClassifier
from antlion.models.svm import MahalanobisSVC
from antlion.models.vote import BoostedVoteClassifier
from antlion.selection.estimator_loss import ESTIMATORS

_MODEL_ROWS = 100_000
_SPLIT_BITS = 6


@dataclass(frozen=True)
class VoteModel(ClassModel):
    def decide(self, rows: np.ndarray) -> Decisions:
        ensemble = self.classifier
        ballots = ensemble.ballots(rows)
        members = dict(zip(ensemble.names_, ensemble.classes_[ballots.argmax(axis=2)], strict=True))
        return replace(self.from_probabilities(ensemble.vote(ballots)), members=members)


def fit(task: Task) -> Fitted:
    selection = task.select(task.validation_loss(ESTIMATORS["tree"]()), "iaco", iterations=100)
    columns = np.flatnonzero(selection.mask)
    rows, labels = task.labelled(task.sample(task.rows, _MODEL_ROWS, "to fit the model"), columns)
    # Fully balanced costs would let a class of ten rows claim a wide region.
    classes, sizes = np.unique(labels, return_counts=True)
    costs = dict(zip(classes.tolist(), np.sqrt(sizes.max() / sizes).tolist(), strict=True))
    members = [
        ("tree", DistanceTreeClassifier(min_gain=min(_SPLIT_BITS / len(rows), 0.002))),
        ("anfis", ANFISClassifier()),
        ("svm", MahalanobisSVC(class_weight=costs, n_jobs=1)),
    ]
    ensemble = BoostedVoteClassifier(members, n_jobs=task.options.n_jobs, random_state=task.seed()).fit(rows, labels)
    standings = zip(ensemble.names_, ensemble.scores_.tolist(), ensemble.weights_.tolist(), strict=True)
    details = {
        "search": search_details(selection),
        "members": {name: {"score": score, "weight": weight} for name, score, weight in standings},
    }
    return Fitted(columns, VoteModel(ensemble, task.is_normal), details)


METHOD = Method(fit, Paper("standard", spared="srcip|sport|dstip|stime|ltime"))
