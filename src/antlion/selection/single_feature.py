"""How far one feature alone gets. A score near 1 is either a leak or an easy problem."""

import numpy as np
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab

from antlion.models.metrics import confusion_matrix, macro_f1

_MOST_BINS = 128


def is_informative(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the class depends on this column alone, by a chi-squared test of its deciles."""
    if (testable := np.bincount(labels)[labels] >= 10).any():
        values, labels = values[testable], labels[testable]
    edges = np.unique(np.quantile(values, np.linspace(0, 1, 11)))
    # A value on an edge gets a bin of its own, since one value may fill most rows.
    counts = crosstab(edges.searchsorted(values) + edges.searchsorted(values, side="right"), labels).count
    return bool(chi2_contingency(counts).pvalue < 1e-4)


def single_feature_scores(
    fit: tuple[np.ndarray, np.ndarray], check: tuple[np.ndarray, np.ndarray], n_classes: int
) -> np.ndarray:
    """For each column, the macro-F1 on `check` of naming the commonest class in each quantile bin of `fit`."""
    (fit_rows, fit_labels), (check_rows, check_labels) = fit, check
    scores = np.empty(fit_rows.shape[1])
    for column, values in enumerate(fit_rows.T):
        order = np.argsort(values)
        ordered = values[order]
        # Edges sit where the class changes, thinned to quantiles if that is too often.
        changes = np.flatnonzero(np.diff(fit_labels[order])) + 1
        most = min(_MOST_BINS + n_classes, max(len(values) // 8, n_classes))
        changes = changes[:: len(changes) // most + 1]
        starts = np.unique([np.searchsorted(ordered, ordered[changes], side) for side in ("left", "right")])
        starts = starts[(starts > 0) & (starts < len(values))]
        edges = (ordered[starts - 1].astype(float) + ordered[starts]) / 2
        cells = np.searchsorted(edges, values) * n_classes + fit_labels
        votes = np.bincount(cells, minlength=(len(edges) + 1) * n_classes).reshape(-1, n_classes)
        predicted = votes.argmax(axis=1)[np.searchsorted(edges, check_rows[:, column])]
        scores[column] = macro_f1(confusion_matrix(check_labels, predicted, n_classes))
    return scores
