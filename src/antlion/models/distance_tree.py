"""The distance decision tree of the MLEID paper."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from antlion.errors import InputError, require_count
from antlion.models.base import Classifier, query_rows
from antlion.models.forest import Forest
from antlion.models.growing import SortedColumns, grow
from antlion.swarm.features import Features


class DistanceTreeClassifier(Classifier):
    """An entropy tree that prefers, for a split, a feature unlike the one that its parent split on.

    A split's merit is gain x (1 + distance_bonus x distance / sqrt(2)), where the distance between two
    features is sqrt(2 (1 - |r|)). So the bonus never outweighs the gain, and no gain means no split.
    `min_gain` is scikit-learn's `min_impurity_decrease`.

    >>> DistanceTreeClassifier().fit([[0], [1], [10]], ["quiet", "quiet", "flood"]).predict([[8]]).tolist()
    ['flood']
    """

    STORED = ("classes_", "n_features_in_", "tree_")

    def __init__(self, distance_bonus: float = 0.25, max_depth: int | None = None, min_gain: float = 0.0) -> None:
        self.distance_bonus = distance_bonus
        self.max_depth = max_depth
        self.min_gain = min_gain

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, codes, weights = self._weighted_rows(X, y, sample_weight, np.float32)
        distances = Features(rows, weights).distances
        self.tree_ = self.grow(SortedColumns.of(rows), codes, weights, len(self.classes_), distances)
        return self

    def grow(
        self, columns: SortedColumns, codes: np.ndarray, weights: np.ndarray, n_classes: int, distances: np.ndarray
    ) -> Forest:
        """The tree for columns that are sorted already."""
        if not 0 <= self.distance_bonus <= 1:
            raise InputError(f"distance_bonus must be from 0 to 1, not {self.distance_bonus!r}.")
        if self.max_depth is not None:
            require_count("max_depth", self.max_depth)
        favour = 1 + self.distance_bonus * distances / np.sqrt(2)
        return grow(columns, codes, weights, n_classes, favour, self.max_depth, self.min_gain)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        rows = query_rows(self, X, np.float32)
        shares = self.tree_(rows).astype(float)
        return shares / shares.sum(axis=1, keepdims=True)
