"""What Antlion's classifiers share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from antlion.errors import InputError
from antlion.tables.split import row_keys
from antlion.threads import one_native_thread

FLOATS = [np.float64, np.float32]
P = ParamSpec("P")
T = TypeVar("T")


class Classifier(ClassifierMixin, BaseEstimator):
    """A subclass gives `fit` and `predict_proba`."""

    STORED: tuple[str, ...] = ()
    """The attributes that prediction needs, and so a model file keeps."""

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.STORED}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        model = cls()
        for name in cls.STORED:
            setattr(model, name, state[name])
        return model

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


def seeded(random_state: int | np.random.RandomState | None) -> np.random.Generator:
    return np.random.default_rng(check_random_state(random_state).randint(2**31))


def with_seed(estimator: Any, seed: int) -> Any:
    """A copy in which every `random_state` that was None is `seed`."""
    settings = estimator.get_params()
    unseeded = [name for name, value in settings.items() if name.endswith("random_state") and value is None]
    return clone(estimator).set_params(**dict.fromkeys(unseeded, seed))


def repeatable(fit: Callable[P, T]) -> Callable[P, T]:
    """Run on one thread of BLAS and OpenMP. How they split a sum depends on the cores, and training magnifies it."""

    @wraps(fit)
    def on_one_thread(*arguments: P.args, **settings: P.kwargs) -> T:
        with one_native_thread():
            return fit(*arguments, **settings)

    return on_one_thread


def standardised(rows: np.ndarray, means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        scaled = (rows - means) / deviations
    return scaled.clip(-1e12, 1e12, out=scaled)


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
