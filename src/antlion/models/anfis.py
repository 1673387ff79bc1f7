"""The adaptive neuro-fuzzy classifier of the MLEID paper."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.cluster import KMeans

from antlion.errors import require_count
from antlion.models.base import Classifier, query_rows, repeatable, seeded, standardised
from antlion.models.sugeno import Sugeno
from antlion.swarm.features import covariance

_CLUSTERED_ROWS = 10_000
_MOST_TERMS = 2000


class ANFISClassifier(Classifier):
    """A Sugeno system with an output for each class, fitted to 1 for a row's class and 0 for the others.

    k-means places the rules, since a grid of them explodes. A wide table gets fewer, so that the least
    squares has at most 2,000 unknowns; `ridge` keeps it solvable when columns are collinear.

    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> ANFISClassifier(4, random_state=0).fit(X, X[:, 0] * X[:, 1] > 0).predict([[1, 1], [-1, 1]]).tolist()
    [True, False]
    """

    STORED = ("classes_", "n_features_in_", "means_", "deviations_", "system_")

    def __init__(
        self,
        n_rules: int = 24,
        epochs: int = 10,
        ridge: float = 1e-6,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_rules = n_rules
        self.epochs = epochs
        self.ridge = ridge
        self.random_state = random_state

    @repeatable
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        require_count("n_rules", self.n_rules)
        require_count("epochs", self.epochs, least=0)
        rows, codes, weights = self._weighted_rows(X, y, sample_weight)
        self.means_, self.deviations_, _ = covariance(rows, weights)
        rows = standardised(rows, self.means_, self.deviations_)
        centres = self._centres(rows, weights)
        # Every rule starts as wide as the data, so that none is dead.
        untrained = Sugeno(
            centres, np.zeros_like(centres), np.zeros((len(centres), rows.shape[1] + 1, len(self.classes_)))
        )
        examples = rows, np.eye(len(self.classes_), dtype=bool)[codes], weights / weights.sum()
        self.system_ = untrained.trained(examples, self.epochs, self.ridge)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        rows = query_rows(self, X)
        shares = np.maximum(self.system_(standardised(rows, self.means_, self.deviations_)), 1e-9)
        return shares / shares.sum(axis=1, keepdims=True)

    def _centres(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        rng = seeded(self.random_state)
        sample = rng.permutation(len(rows))[:_CLUSTERED_ROWS]
        count = min(self.n_rules, max(_MOST_TERMS // (rows.shape[1] + 1), 1), len(np.unique(rows[sample], axis=0)))
        clusters = KMeans(count, max_iter=30, random_state=int(rng.integers(2**31)))
        return clusters.fit(rows[sample], sample_weight=weights[sample]).cluster_centers_
