"""The loss of a subset for any scikit-learn estimator, by the quickest way there is for it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import check_scoring

from antlion.models.boosting import BoostedClassifier
from antlion.models.distance_tree import DistanceTreeClassifier
from antlion.models.knn import KNNClassifier
from antlion.models.metrics import CONFUSION_SCORES
from antlion.selection.boosted_loss import BoostedLoss, quick_booster
from antlion.selection.folds import Fold
from antlion.selection.neighbour_loss import VoteLoss
from antlion.selection.objective import Hopeless, Loss
from antlion.selection.tree_loss import TreeLoss

ESTIMATORS: dict[str, Callable[[], Any]] = {
    "knn": KNNClassifier,
    "tree": lambda: DistanceTreeClassifier(min_gain=5e-4),
    "xgboost": quick_booster,
}
_PREPARED_ONCE: dict[type, Callable[..., Loss]] = {
    KNNClassifier: VoteLoss,
    DistanceTreeClassifier: TreeLoss,
    BoostedClassifier: BoostedLoss,
}


def estimator_loss(estimator: Any, X: np.ndarray, y: np.ndarray, folds: list[Fold], scoring: Any) -> Loss:
    """1 - score, averaged over the folds."""
    by_confusion = isinstance(scoring, str) and scoring in CONFUSION_SCORES
    if by_confusion and type(estimator) in _PREPARED_ONCE:
        codes = np.unique(y, return_inverse=True)[1]
        prepare, score = _PREPARED_ONCE[type(estimator)], CONFUSION_SCORES[scoring]
        losses = [prepare((X[fit], codes[fit]), (X[check], codes[check]), score, estimator) for fit, check in folds]
    else:
        losses = [_refitted_loss(estimator, X, y, fold, scoring) for fold in folds]
    return _mean_loss(losses, bounded=by_confusion)


def _refitted_loss(estimator: Any, X: np.ndarray, y: np.ndarray, fold: Fold, scoring: Any) -> Loss:
    scorer = check_scoring(estimator, scoring)
    fit_rows, check_rows = fold

    def loss(columns: np.ndarray, hopeless: Hopeless) -> float:
        subset = X[:, columns]
        return 1 - scorer(clone(estimator).fit(subset[fit_rows], y[fit_rows]), subset[check_rows], y[check_rows])

    return loss


def _mean_loss(losses: list[Loss], bounded: bool) -> Loss:
    """Where a loss is `bounded`, and so cannot be negative, the folds so far bound the mean."""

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
