"""What `cv` means to the selector and the tuner."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils.multiclass import check_classification_targets

from antlion.errors import InputError, require_count
from antlion.tables.split import assign_folds, group_equal_rows, hold_out

Fold = tuple[np.ndarray, np.ndarray]
"""The rows to fit on, and the rows to check on."""


def make_folds(
    cv: Any, estimator: Any, rows: Any, labels: np.ndarray, groups: Any, rng: np.random.Generator
) -> list[Fold]:
    codes = np.zeros(len(labels), int)
    if is_classifier(estimator):
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError("y holds one class only, so no candidate is better than another.")
    cv = 0.2 if cv is None else cv
    if not isinstance(cv, Real):
        return list(check_cv(cv).split(rows, labels, groups))
    if groups is not None:
        raise InputError("groups needs a splitter that uses them, such as cv=GroupKFold().")
    if isinstance(cv, Integral):
        require_count("cv, as a number of folds,", cv, least=2)
        fold = assign_folds(_equal_rows(rows), codes, int(cv), rng)
        masks = [fold == number for number in np.unique(fold)]
    elif 0 < float(cv) < 1:
        masks = [hold_out(_equal_rows(rows), codes, float(cv), rng)]
    else:
        raise InputError(f"cv, as a share of rows, must be between 0 and 1, not {cv!r}.")
    if any(mask.all() or not mask.any() for mask in masks):
        raise InputError("There are too few distinct rows to hold any out.")
    return [(np.flatnonzero(~mask), np.flatnonzero(mask)) for mask in masks]


def _equal_rows(rows: Any) -> np.ndarray:
    cells = rows if issparse(rows) else np.asarray(rows)
    if issparse(cells) or not cells.size:
        return np.arange(cells.shape[0])
    if cells.dtype.kind not in "biuf":
        cells = np.unique(cells.astype(str), return_inverse=True)[1]
    return group_equal_rows(cells.reshape(len(cells), -1))
