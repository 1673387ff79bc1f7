"""The k-nearest-neighbours classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from antlion.errors import require_count
from antlion.models.base import Classifier, query_rows
from antlion.models.neighbours import NeighbourIndex


class KNNClassifier(Classifier):
    """A vote among the nearest rows, by exact Euclidean distance in float32.

    Rows tied at the k-th distance share the remaining votes, so the order of the training rows never
    matters. Scale the features first: the widest column rules the distance.

    >>> KNNClassifier(n_neighbors=1).fit([[0], [1], [10]], ["quiet", "quiet", "flood"]).predict([[8]]).tolist()
    ['flood']
    """

    def __init__(self, n_neighbors: int = 5, n_jobs: int | None = -1) -> None:
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_count("n_neighbors", self.n_neighbors)
        self._rows, self._codes = self._training_rows(X, y)
        self.index_ = NeighbourIndex(self._rows, self._codes)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        rows = query_rows(self, X)
        votes = self.index_.votes(rows, self.n_neighbors, self.n_jobs)
        return votes / votes.sum(axis=1, keepdims=True)

    def state(self) -> dict[str, Any]:
        return {"n_neighbors": self.n_neighbors, "rows": self._rows, "labels": self.classes_[self._codes]}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(state["n_neighbors"]).fit(state["rows"], state["labels"])
