"""What Antlion's classifiers share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from antlion.errors import InputError
from antlion.tables.split import row_keys

FLOATS = [np.float64, np.float32]


class Classifier(ClassifierMixin, BaseEstimator):
    """A subclass gives `fit` and `predict_proba`."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _training_rows(self, X: ArrayLike, y: ArrayLike, dtype: Any = FLOATS) -> tuple[np.ndarray, np.ndarray]:
        """Validate, learn `classes_`, and return the rows with their labels as codes from 0."""
        rows, labels = validate_data(self, X, y, dtype=dtype)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        return rows, codes

    def _weighted_rows(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, dtype: Any = FLOATS
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Also merge equal rows and sort them, so that a weight of 2 is exactly a repeated row, in any order."""
        rows, codes = self._training_rows(X, y, dtype)
        weights = checked_weights(sample_weight, len(rows))
        rows, codes, weights = rows[weights > 0], codes[weights > 0], weights[weights > 0]
        keys = row_keys(np.column_stack([rows, codes.astype(rows.dtype)]))
        _, first, sets = np.unique(keys, return_index=True, return_inverse=True)
        return rows[first], codes[first], np.bincount(sets, weights)


def checked_weights(sample_weight: ArrayLike | None, n_rows: int) -> np.ndarray:
    weights = np.ones(n_rows) if sample_weight is None else np.asarray(sample_weight, float)
    if weights.shape != (n_rows,) or not np.isfinite(weights).all() or (weights < 0).any() or not weights.any():
        raise InputError("sample_weight needs a finite weight for each row: none negative, and not all zero.")
    return weights


def softmax(scores: np.ndarray, axis: int) -> np.ndarray:
    """In place."""
    scores -= scores.max(axis=axis, keepdims=True)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=axis, keepdims=True)
    return scores


def query_rows(estimator: BaseEstimator, X: ArrayLike, dtype: Any = FLOATS) -> np.ndarray:
    # scikit-learn's checks take longer than a small prediction, and rows like these would pass them unchanged.
    if (
        type(X) is np.ndarray
        and X.dtype == np.float32
        and X.shape[1:] == (getattr(estimator, "n_features_in_", None),)
        and not hasattr(estimator, "feature_names_in_")
        and len(X)
        and np.isfinite(X).all()
    ):
        return X
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=dtype, reset=False)
