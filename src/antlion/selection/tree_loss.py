"""The loss of a subset for the distance tree, from columns that are sorted once."""

from collections.abc import Callable

import numpy as np

from antlion.models.distance_tree import DistanceTreeClassifier
from antlion.models.growing import SortedColumns
from antlion.models.metrics import confusion_matrix
from antlion.selection.objective import Hopeless
from antlion.swarm.features import Features


class TreeLoss:
    """1 - score on the checking rows. Labels are codes from 0."""

    def __init__(
        self,
        fit: tuple[np.ndarray, np.ndarray],
        check: tuple[np.ndarray, np.ndarray],
        score: Callable[[np.ndarray], float],
        model: DistanceTreeClassifier,
    ) -> None:
        self._sorted, self._codes, self._distances = SortedColumns.of(fit[0]), fit[1], Features(fit[0]).distances
        self._queries, self._truth = np.asfortranarray(check[0], np.float32), check[1]
        self._n_classes = int(max(fit[1].max(), check[1].max())) + 1
        self._score, self._model = score, model

    def __call__(self, columns: np.ndarray, hopeless: Hopeless) -> float:
        if hopeless(0.0):
            return 0.0
        weights, distances = np.ones(len(self._codes)), self._distances[np.ix_(columns, columns)]
        tree = self._model.grow(self._sorted.only(columns), self._codes, weights, self._n_classes, distances)
        predicted = tree(self._queries[:, columns]).argmax(axis=1)
        return 1 - self._score(confusion_matrix(self._truth, predicted, self._n_classes))
