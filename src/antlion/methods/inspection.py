"""What the audit found in a table."""

from typing import Any

import numpy as np

from antlion.selection.single_feature import single_feature_scores
from antlion.tables.audit import Dataset
from antlion.tables.preprocess import Preprocessor
from antlion.tables.split import distinct_rows, first_equal, hold_out, stratified_sample

SMALL_CLASS = 50
"""Fewer distinct rows than this leave under ten to test on."""

_SAMPLE_ROWS = 10_000


def describe(dataset: Dataset) -> dict[str, Any]:
    labels = dataset.labels
    rows, copies = distinct_rows(dataset.equal_to, labels.codes)
    labels_of_row = np.bincount(dataset.equal_to[rows])
    classes = labels.classes if dataset.label else []
    distinct = dict(zip(classes, np.bincount(labels.codes[rows]).tolist(), strict=False))
    return {
        "layout": dataset.layout.name,
        "rows": len(labels.codes),
        "label": dataset.label,
        "classes": dict(zip(classes, np.bincount(labels.codes).tolist(), strict=False)),
        "normal": dataset.normal,
        "features": dataset.features.columns,
        "dropped": dataset.dropped,
        "duplicates": len(labels.codes) - int(np.count_nonzero(labels_of_row)),
        "conflicts": int(copies[labels_of_row[dataset.equal_to[rows]] > 1].sum()),
        "small_classes": {name: size for name, size in distinct.items() if size < SMALL_CLASS},
        "best_single_feature": _best_single_feature(dataset, rows) if dataset.features.width else None,
    }


def _best_single_feature(dataset: Dataset, rows: np.ndarray) -> dict[str, Any] | None:
    """For the report only: nothing is chosen by it."""
    rng = np.random.default_rng(0)
    rows = rows[stratified_sample(dataset.labels.codes[rows], _SAMPLE_ROWS, rng)]
    codes, frame = dataset.labels.codes[rows], dataset.features[rows]
    held = hold_out(first_equal(dataset.equal_to[rows]), codes, 0.3, rng)
    if len(np.unique(codes[held])) < 2:
        return None
    values = Preprocessor.fit(frame.filter(~held)).transform(frame)
    best = {}
    for question, labels in (("classes", codes), ("attack_or_normal", dataset.is_normal[codes].astype(int))):
        if len(np.unique(labels)) > 1:
            parts = ((values[part], labels[part]) for part in (~held, held))
            scores = single_feature_scores(next(parts), next(parts), int(labels.max()) + 1)
            best[question] = {"feature": frame.columns[scores.argmax()], "macro_f1": float(scores.max())}
    return best
