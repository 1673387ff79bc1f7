"""How far one feature alone gets. A score near 1 is either a leak or an easy problem."""

import numpy as np
from scipy.special import entr
from scipy.stats import chi2_contingency
from scipy.stats.contingency import crosstab

from antlion.models.metrics import confusion_matrix, macro_f1

_MOST_BINS = 128


def is_informative(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the class depends on this column alone, by a chi-squared test."""
    if (testable := np.bincount(labels)[labels] >= 10).any():
        values, labels = values[testable], labels[testable]
    return bool(chi2_contingency(_by_quantile(values, labels, 10)).pvalue < 1e-4)


def mutual_information(values: np.ndarray, labels: np.ndarray) -> float:
    """Between the class and the column's quantile, in nats, less what chance alone would give (Miller and Madow)."""
    counts = _by_quantile(values, labels, int(np.clip(len(values) ** 0.5 / 2, 2, 32)))
    shares = counts / len(values)
    shared = entr(shares.sum(axis=0)).sum() + entr(shares.sum(axis=1)).sum() - entr(shares).sum()
    return float(shared - (np.count_nonzero(counts) - sum(counts.shape) + 1) / (2 * len(values)))


def _by_quantile(values: np.ndarray, labels: np.ndarray, bins: int) -> np.ndarray:
    """Rows counted by bin and class. A value on an edge gets a bin of its own, since one may fill most rows."""
    edges = np.unique(np.quantile(values, np.linspace(0, 1, bins + 1)))
    return crosstab(edges.searchsorted(values) + edges.searchsorted(values, side="right"), labels).count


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
