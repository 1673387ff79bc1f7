"""The loss of a subset for boosted trees, from rows that are binned once."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from antlion.models.boosting import BoostedClassifier
from antlion.models.metrics import confusion_matrix
from antlion.selection.objective import Hopeless

_MOST_BINS = 256


def quick_booster() -> BoostedClassifier:
    """Ranks subsets much as the full model does, in a small part of its time."""
    return BoostedClassifier(n_estimators=8, learning_rate=0.7, max_depth=7, min_child_weight=0.2, max_bin=128)


class BinnedBoosting:
    """Boosts on any subset of the columns. Threads share subsets, so XGBoost gets one each."""

    def __init__(
        self, fit: tuple[np.ndarray, np.ndarray], check: np.ndarray, n_classes: int, model: BoostedClassifier
    ) -> None:
        edges = [_edges(values, min(model.max_bin, _MOST_BINS)) for values in fit[0].T]
        self._fit_bins, self._check_bins = _binned(fit[0], edges), _binned(check, edges)
        self._labels, self._n_classes, self._model = fit[1], n_classes, model

    def booster(self, columns: np.ndarray, weights: np.ndarray | None = None, workers: int = 1) -> Any:
        from xgboost import QuantileDMatrix

        max_bin = self._model.max_bin
        bins, rows = _whole_number_bins(len(columns), max_bin), self._fit_bins[:, columns]
        matrix = QuantileDMatrix(rows, self._labels, weight=weights, ref=bins, max_bin=max_bin, nthread=workers)
        return self._model.boost(matrix, self._n_classes, workers)

    def margins(self, columns: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """For each checking row, a column for each class."""
        margins = self.booster(columns, weights).inplace_predict(self._check_bins[:, columns], predict_type="margin")
        return margins if self._n_classes > 2 else np.column_stack([np.zeros_like(margins), margins])


class BoostedLoss:
    """1 - score on the checking rows. Labels are codes from 0."""

    def __init__(
        self,
        fit: tuple[np.ndarray, np.ndarray],
        check: tuple[np.ndarray, np.ndarray],
        score: Callable[[np.ndarray], float],
        model: BoostedClassifier,
    ) -> None:
        self._truth, self._score = check[1], score
        self._n_classes = max(int(fit[1].max()), int(self._truth.max()), 1) + 1
        self._boosting = BinnedBoosting(fit, check[0], self._n_classes, model)

    def __call__(self, columns: np.ndarray, hopeless: Hopeless) -> float:
        if hopeless(0.0):
            return 0.0
        predicted = self._boosting.margins(columns).argmax(axis=1)
        return 1 - self._score(confusion_matrix(self._truth, predicted, self._n_classes))


def _edges(values: np.ndarray, bins: int) -> np.ndarray:
    """Half of the edges part the rows evenly and half the distinct values, as one value may fill most rows."""
    distinct = np.unique(values)
    if len(distinct) <= bins:
        return distinct[1:]
    shares = np.linspace(0, 1, bins // 2 + 1)[1:-1]
    return np.unique([np.quantile(of, shares, method="higher") for of in (values, distinct)])


def _binned(rows: np.ndarray, edges: list[np.ndarray]) -> np.ndarray:
    columns = [cuts.searchsorted(values, side="right") for cuts, values in zip(edges, rows.T, strict=True)]
    return np.array(columns, np.uint8).T


@cache
def _whole_number_bins(n_columns: int, max_bin: int) -> Any:
    """Given this as its reference, XGBoost takes bin numbers as they are, and looks for no quantiles."""
    from xgboost import QuantileDMatrix

    grid = np.tile(np.arange(min(max_bin, _MOST_BINS), dtype=np.uint8)[:, None], n_columns)
    return QuantileDMatrix(grid, max_bin=max_bin, nthread=1)
