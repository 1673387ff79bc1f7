"""The k-nearest-neighbours novelty detector."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.utils.validation import validate_data

from antlion.errors import InputError, require_count
from antlion.models.base import FLOATS, query_rows
from antlion.models.neighbours import NeighbourIndex


class KNNNoveltyDetector(OutlierMixin, BaseEstimator):
    """Learns normal rows only, and flags a row whose mean distance to the nearest of them is too large.

    The limit is `threshold` or, without one, the distance that a `contamination` share of the training
    rows exceed. Scores follow scikit-learn: lower is more novel, and `predict` gives -1 for a novelty.
    An attack that looks like normal traffic in the given columns goes unseen.

    >>> normal = [[0.0], [0.1], [0.2], [0.3]]
    >>> KNNNoveltyDetector(n_neighbors=2, threshold=1).fit(normal).predict([[0.25], [7]]).tolist()
    [1, -1]
    """

    def __init__(
        self, n_neighbors: int = 5, threshold: float | None = None, contamination: float = 0.01, n_jobs: int | None = -1
    ) -> None:
        self.n_neighbors = n_neighbors
        self.threshold = threshold
        self.contamination = contamination
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        require_count("n_neighbors", self.n_neighbors)
        if not 0 < self.contamination <= 0.5:
            raise InputError(f"contamination must be above 0 and at most 0.5, not {self.contamination!r}.")
        self._rows = validate_data(self, X, dtype=FLOATS)
        self.index_ = NeighbourIndex(self._rows)
        if self.threshold is None:
            self.offset_ = -float(np.quantile(self._distances(self._rows), 1 - self.contamination))
        else:
            self.offset_ = -self.threshold
        return self

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        return -self._distances(query_rows(self, X))

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self.score_samples(X) - self.offset_

    def predict(self, X: ArrayLike) -> np.ndarray:
        return np.where(self.decision_function(X) < 0, -1, 1)

    def state(self) -> dict[str, Any]:
        return {"n_neighbors": self.n_neighbors, "threshold": -self.offset_, "rows": self._rows}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(state["n_neighbors"], float(state["threshold"])).fit(state["rows"])

    def _distances(self, rows: np.ndarray) -> np.ndarray:
        return self.index_.distances(rows, self.n_neighbors, self.n_jobs).mean(axis=1)
