"""Macro-F1 from out-of-fold probabilities, which stays steady where a class has only a few rows.

One row of a rare class moves plain macro-F1 by points, and a search would chase that luck.
"""

from typing import NamedTuple

import numpy as np

from antlion.models.base import softmax
from antlion.models.boosting import BoostedClassifier
from antlion.models.metrics import macro_f1
from antlion.selection.boosted_loss import BinnedBoosting
from antlion.selection.folds import Fold
from antlion.selection.objective import Hopeless

_SHARPNESS = 2
"""Probabilities are squared: nearer to a decision, and still smooth."""


_RESAMPLES = 100


class Score(NamedTuple):
    value: float
    resampled: np.ndarray
    """On bootstrap samples of the rows, which are the same for every subset and model."""

    def lead_over(self, other: "Score", doubts: float) -> float:
        """Less that many standard errors."""
        return self.value - other.value - doubts * float(np.std(self.resampled - other.resampled))


class Scores(NamedTuple):
    smooth: Score
    macro_f1: Score


def class_weights(labels: np.ndarray, balance: float) -> np.ndarray:
    """For each row, its class's size to the power of -`balance`, scaled to a mean of 1."""
    weights = np.bincount(labels)[labels] ** -float(balance)
    return weights / weights.mean()


class SmoothLoss:
    """1 - smooth macro-F1 of class-weighted boosted trees, over all folds' rows together."""

    def __init__(
        self, rows: np.ndarray, labels: np.ndarray, folds: list[Fold], model: BoostedClassifier, balance: float
    ) -> None:
        codes = np.unique(labels, return_inverse=True)[1]
        self._n_classes = max(int(codes.max()), 1) + 1
        self._truth = np.concatenate([codes[check] for _, check in folds])
        self._folds = [
            (
                BinnedBoosting((rows[fit], codes[fit]), rows[check], self._n_classes, model),
                class_weights(codes[fit], balance),
            )
            for fit, check in folds
        ]

    def __call__(self, columns: np.ndarray, hopeless: Hopeless) -> float:
        return 1 - self._macro_f1(self._shares(columns))

    def scores(self, columns: np.ndarray) -> Scores:
        shares = self._shares(columns)
        decided = np.eye(self._n_classes)[:, shares.argmax(axis=0)]
        return Scores(self._score(shares), self._score(decided))

    def _shares(self, columns: np.ndarray) -> np.ndarray:
        """A row for each class."""
        margins = np.concatenate([boosting.margins(columns, weights) for boosting, weights in self._folds])
        return softmax(_SHARPNESS * margins.T.astype(float, order="C"), axis=0)

    def _score(self, shares: np.ndarray) -> Score:
        rng = np.random.default_rng(0)
        # Weights in place of draws, so that no rare class drops out.
        resampled = [self._macro_f1(shares * rng.exponential(size=len(self._truth))) for _ in range(_RESAMPLES)]
        return Score(self._macro_f1(shares), np.array(resampled))

    def _macro_f1(self, shares: np.ndarray) -> float:
        return macro_f1(np.column_stack([np.bincount(self._truth, share, self._n_classes) for share in shares]))
