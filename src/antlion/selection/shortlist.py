"""A filter: rank features by how much boosted trees gain from them."""

import numpy as np
from joblib import effective_n_jobs

from antlion.models.boosting import BoostedClassifier
from antlion.selection.boosted_loss import BinnedBoosting

_KEPT_EACH_ROUND = 0.7
_MOST_AFTER_A_ROUND = 150


def shortlist(rows: np.ndarray, labels: np.ndarray, weights: np.ndarray, size: int, n_jobs: int | None) -> np.ndarray:
    """The best `size` columns, best first. The weakest go in rounds, so that one of several twins can rise."""
    classes, codes = np.unique(labels, return_inverse=True)
    model = BoostedClassifier(n_estimators=20, min_child_weight=0.2, max_bin=128)
    boosting = BinnedBoosting((rows, codes), rows[:0], len(classes), model)
    columns = np.arange(rows.shape[1])
    while True:
        gains = boosting.booster(columns, weights, effective_n_jobs(n_jobs)).get_score(importance_type="total_gain")
        columns = columns[np.argsort([-gains.get(f"f{place}", 0) for place in range(len(columns))], kind="stable")]
        if len(columns) <= size:
            return columns
        columns = columns[: max(size, min(int(_KEPT_EACH_ROUND * len(columns)), _MOST_AFTER_A_ROUND))]
