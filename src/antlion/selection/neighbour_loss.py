"""The loss of a subset for nearest neighbours, from one index, giving up once the subset cannot win."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from antlion.errors import require_count
from antlion.models.knn import KNNClassifier
from antlion.models.metrics import confusion_matrix
from antlion.models.neighbours import NeighbourIndex
from antlion.models.threshold import Cut, Cuts
from antlion.selection.objective import Hopeless
from antlion.tables.split import distinct_rows, group_equal_rows


class _HardRowsFirst:
    """Deals out rows in growing pieces, those that other subsets got wrong first.

    Threads share it without a lock: the order only decides how soon a subset is given up.
    """

    def __init__(self, n_rows: int) -> None:
        self._asked = np.ones(n_rows, np.float32)
        self._missed = np.random.default_rng(0).uniform(0.1, 0.11, n_rows).astype(np.float32)

    def pieces(self) -> Iterator[np.ndarray]:
        order = np.argsort(self._asked / self._missed)
        start = 0
        while start < len(order):
            end = start + max(64, len(order) // 24, start // 2)
            yield order[start:end]
            start = end

    def record(self, rows: np.ndarray, missed: np.ndarray) -> None:
        self._asked[rows] += 1
        self._missed[rows] += missed


class VoteLoss:
    """1 - score of a k-nearest-neighbours vote on the checking rows. Labels are codes from 0."""

    def __init__(
        self,
        fit: tuple[np.ndarray, np.ndarray],
        check: tuple[np.ndarray, np.ndarray],
        score: Callable[[np.ndarray], float],
        model: KNNClassifier,
    ) -> None:
        require_count("n_neighbors", model.n_neighbors)
        self._index = NeighbourIndex(*fit)
        queries = self._index.prepare(check[0])
        first, self._copies = distinct_rows(group_equal_rows(queries), check[1])
        self._queries, self._truth = queries[first], check[1][first]
        self._n_classes = max(self._index.n_classes, int(self._truth.max()) + 1)
        self._flawless = confusion_matrix(check[1], check[1], self._n_classes)
        self._order = _HardRowsFirst(len(first))
        self._score, self._k = score, model.n_neighbors

    def __call__(self, columns: np.ndarray, hopeless: Hopeless) -> float:
        # Rows not yet asked count as right, so the loss so far is a lower bound.
        confusion = self._flawless.copy()
        for rows in self._order.pieces():
            if hopeless(1 - self._score(confusion)):
                break
            predicted = self._index.query(self._queries, self._k, columns, rows)[1].argmax(axis=1)
            truth, copies = self._truth[rows], self._copies[rows]
            np.subtract.at(confusion, (truth, truth), copies)
            np.add.at(confusion, (truth, predicted), copies)
            self._order.record(rows, predicted != truth)
        return 1 - self._score(confusion)


class NoveltyLoss:
    """1 - G-mean of the distance to the nearest normal rows, at the best threshold for the checking rows.

    Normal rows count as `margin` times further than they are. Many subsets part the checking rows
    perfectly, and those that do so by a hair raise false alarms on the next day's traffic.
    """

    def __init__(
        self, fit: np.ndarray, normal: np.ndarray, attack: np.ndarray, attack_weights: np.ndarray, k: int, margin: float
    ) -> None:
        self._index = NeighbourIndex(fit)
        self._normal, self._attack = self._index.prepare(normal), self._index.prepare(attack)
        self._order = _HardRowsFirst(len(attack))
        self._weights, self._k, self._margin = attack_weights, k, margin

    def __call__(self, columns: np.ndarray, hopeless: Hopeless) -> float:
        return 0.0 if hopeless(0.0) else _g_mean_loss(self.cut(columns, hopeless))

    def cut(self, columns: np.ndarray, hopeless: Hopeless | None = None) -> Cut:
        cuts = Cuts(self._margin * self._distances(self._normal, columns), self._weights.sum())
        cut = cuts.best()
        for rows in self._order.pieces():
            if hopeless and hopeless(_g_mean_loss(cut)):
                break
            distances = self._distances(self._attack, columns, rows)
            cuts.add(distances, self._weights[rows])
            cut = cuts.best()
            self._order.record(rows, distances <= cut.highest_passed)
        return cut

    def _distances(self, queries: np.ndarray, columns: np.ndarray, rows: np.ndarray | None = None) -> np.ndarray:
        return self._index.query(queries, self._k, columns, rows)[0].mean(axis=1)


def _g_mean_loss(cut: Cut) -> float:
    return 1 - math.sqrt(cut.tpr * (1 - cut.fpr))
