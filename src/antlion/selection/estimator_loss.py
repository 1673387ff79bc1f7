"""The loss of a subset for any scikit-learn estimator: fit, score, and average over the folds."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import check_scoring

from antlion.models.metrics import CONFUSION_SCORES
from antlion.selection.objective import Hopeless, Loss

Fold = tuple[np.ndarray, np.ndarray]


def estimator_loss(estimator: Any, X: Any, y: np.ndarray, fold: Fold, scoring: str | Callable[..., float]) -> Loss:
    scorer = check_scoring(estimator, scoring)
    fit_rows, check_rows = fold

    def loss(columns: np.ndarray, hopeless: Hopeless) -> float:
        subset = X[:, columns]
        return 1 - scorer(clone(estimator).fit(subset[fit_rows], y[fit_rows]), subset[check_rows], y[check_rows])

    return loss


def mean_loss(losses: list[Loss], scoring: object) -> Loss:
    """The mean over folds. Where a loss cannot be negative, the folds so far bound it."""
    bounded = isinstance(scoring, str) and scoring in CONFUSION_SCORES

    def loss(columns: np.ndarray, hopeless: Hopeless) -> float:
        total = 0.0

        def fold_is_hopeless(bound: float) -> bool:
            return bounded and hopeless((total + bound) / len(losses))

        for fold_loss in losses:
            if fold_is_hopeless(0.0):
                break
            total += fold_loss(columns, fold_is_hopeless)
        return total / len(losses)

    return loss
