"""What Antlion's classifiers share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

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


def query_rows(estimator: BaseEstimator, X: ArrayLike, dtype: Any = FLOATS) -> np.ndarray:
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=dtype, reset=False)
