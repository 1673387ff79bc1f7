"""Gradient-boosted trees. XGBoost grows them; they are kept, stored and walked as a `Forest`."""

import json
import time
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike

from antlion.errors import require_count
from antlion.models.base import Classifier, query_rows, seeded, softmax
from antlion.models.forest import Forest, Tree

_FEWEST_ROUNDS = 10
_ROWS_FOR_A_THREAD = 15_000


class BoostedClassifier(Classifier):
    """XGBoost's histogram method with its usual defaults. A fitted model predicts without importing XGBoost.

    With `max_seconds`, it stops adding trees after that long, once it has ten rounds. `n_rounds_` says how many.

    >>> X = np.arange(40).reshape(-1, 1)
    >>> BoostedClassifier().fit(X, np.where(X[:, 0] < 25, "quiet", "flood")).predict([[3], [33]]).tolist()
    ['quiet', 'flood']
    """

    STORED = ("classes_", "n_features_in_", "forest_")

    def __init__(
        self,
        n_estimators: int = 100,
        learning_rate: float = 0.3,
        max_depth: int = 6,
        min_child_weight: float = 1.0,
        max_bin: int = 256,
        subsample: float = 1.0,
        colsample_bynode: float = 1.0,
        max_seconds: float | None = None,
        n_jobs: int | None = -1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.min_child_weight = min_child_weight
        self.max_bin = max_bin
        self.subsample = subsample
        self.colsample_bynode = colsample_bynode
        self.max_seconds = max_seconds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        from xgboost import QuantileDMatrix

        rows, codes, weights = self._weighted_rows(X, y, sample_weight, np.float32)
        workers = effective_n_jobs(self.n_jobs)
        matrix = QuantileDMatrix(rows, codes, weight=weights, max_bin=self.max_bin, nthread=workers)
        booster = self.boost(matrix, len(self.classes_), workers)
        self.forest_, self.n_rounds_ = as_forest(booster, len(self.classes_)), booster.num_boosted_rounds()
        return self

    def boost(self, matrix: Any, n_classes: int, workers: int) -> Any:
        """The `xgboost.Booster` for rows that are binned already. Every margin starts at 0."""
        from xgboost import Booster

        require_count("n_estimators", self.n_estimators)
        task: dict[str, Any] = {"objective": "binary:logistic", "base_score": 0.5}
        if n_classes > 2:
            task = {"objective": "multi:softprob", "num_class": n_classes, "base_score": 0}
        # Its threads spin while they wait for one another. On few rows and a busy machine, that costs tenfold.
        workers = min(workers, 1 + matrix.num_row() // _ROWS_FOR_A_THREAD)
        names = "learning_rate", "max_depth", "min_child_weight", "max_bin", "subsample", "colsample_bynode"
        if min(self.subsample, self.colsample_bynode) < 1:
            # XGBoost's generator belongs to the thread, and would otherwise go on from its last use.
            task |= {"seed": int(seeded(self.random_state).integers(2**31)), "seed_per_iteration": True}
        booster = Booster(task | {name: getattr(self, name) for name in names} | {"nthread": workers}, [matrix])
        deadline = time.monotonic() + (np.inf if self.max_seconds is None else self.max_seconds)
        for number in range(self.n_estimators):
            if number >= _FEWEST_ROUNDS and time.monotonic() > deadline:
                break
            booster.update(matrix, number)
        return booster

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        rows = query_rows(self, X, np.float32)
        margins = self.forest_(rows, self.n_jobs)[:, : len(self.classes_)]
        return softmax(margins.T.astype(float, order="C"), axis=0).T


def as_forest(booster: Any, n_classes: int) -> Forest:
    """With two classes the trees give the second one's margin, and the first stays at 0."""
    model = json.loads(booster.save_raw("json"))["learner"]["gradient_booster"]["model"]
    trees = []
    for tree, output in zip(model["trees"], model["tree_info"], strict=True):
        # This holds a split's threshold, or a leaf's value. XGBoost goes left only below the threshold.
        numbers = np.array(tree["split_conditions"], np.float32)
        feature, left, right = (np.array(tree[name]) for name in ("split_indices", "left_children", "right_children"))
        below = np.nextafter(numbers, np.float32(-np.inf))
        trees.append(Tree(feature, below, left, right, numbers[:, None], output if n_classes > 2 else 1))
    return Forest.of(trees, booster.num_features(), np.zeros(max(n_classes, 2)))
