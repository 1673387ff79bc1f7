"""The papers' metrics. A confusion matrix has a row for each true class and a column for each predicted."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_auc_score, roc_curve

_CURVE_POINTS = 120
_AVERAGED = "precision", "recall", "specificity", "npv", "fpr", "fnr", "fdr"


def confusion_matrix(truth: np.ndarray, predicted: np.ndarray, n_classes: int) -> np.ndarray:
    cells = truth.astype(np.int64) * n_classes + predicted
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def accuracy(confusion: np.ndarray) -> float:
    return float(confusion.trace() / confusion.sum())


def balanced_accuracy(confusion: np.ndarray) -> float:
    rows = confusion.sum(axis=1)
    return float((confusion.diagonal() / np.maximum(rows, 1)).sum() / np.count_nonzero(rows))


def macro_f1(confusion: np.ndarray) -> float:
    """The mean over the classes that occur or are predicted."""
    sizes = confusion.sum(axis=0) + confusion.sum(axis=1)
    return float((2 * confusion.diagonal() / np.maximum(sizes, 1)).sum() / np.count_nonzero(sizes))


def mcc(confusion: np.ndarray) -> float:
    true, predicted = confusion.sum(axis=1).astype(float), confusion.sum(axis=0).astype(float)
    total = true.sum()
    spread = (total**2 - true @ true) * (total**2 - predicted @ predicted)
    return float((confusion.trace() * total - true @ predicted) / np.sqrt(spread)) if spread > 0 else 0.0


CONFUSION_SCORES: dict[str, Callable[[np.ndarray], float]] = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "f1_macro": macro_f1,
}
"""By scikit-learn's names: the scores that no further mistake can raise, so a search may stop early."""


def class_metrics(truth: np.ndarray, predicted: np.ndarray, names: Sequence[str]) -> dict[str, Any]:
    """How well the classes are told apart."""
    confusion = confusion_matrix(truth, predicted, len(names))
    occurs = np.flatnonzero(confusion.sum(axis=0) + confusion.sum(axis=1)).tolist()
    per_class = {
        names[code]: {"rows": int(confusion[code].sum()), **_rates(confusion, np.arange(len(names)) == code)}
        for code in occurs
    }
    return {
        "rows": len(truth),
        "accuracy": accuracy(confusion),
        "balanced_accuracy": balanced_accuracy(confusion),
        "macro_f1": macro_f1(confusion),
        **{f"macro_{rate}": float(np.mean([of[rate] or 0 for of in per_class.values()])) for rate in _AVERAGED},
        "mcc": mcc(confusion),
        "per_class": per_class,
        "confusion": {"classes": list(per_class), "rows": confusion[np.ix_(occurs, occurs)].tolist()},
    }


def alarm_metrics(is_attack: np.ndarray, alarms: np.ndarray, scores: np.ndarray) -> dict[str, float | None]:
    """How well attacks are told from normal rows. A rate whose denominator is zero is None."""
    rates = _rates(confusion_matrix(is_attack, alarms, 2), np.array([False, True]))
    tpr, specificity = rates.pop("recall"), rates["specificity"]
    if tpr is None or specificity is None:
        return {"tpr": tpr, **rates, "g_mean": None, "auc": None}
    return {
        "tpr": tpr,
        **rates,
        "g_mean": float(np.sqrt(tpr * specificity)),
        "auc": float(roc_auc_score(is_attack, scores)),
    }


def alarm_curves(is_attack: np.ndarray, scores: np.ndarray) -> dict[str, list[list[float]]] | None:
    """ROC as (FPR, TPR) points, and (recall, precision) points."""
    if is_attack.all() or not is_attack.any():
        return None
    precision, recall, _ = precision_recall_curve(is_attack, scores)
    return {"roc": _thinned(*roc_curve(is_attack, scores)[:2]), "precision_recall": _thinned(recall, precision)}


def _thinned(x: np.ndarray, y: np.ndarray) -> list[list[float]]:
    """Points evenly spaced along the curve. Roots stretch it near 0 and 1, where good detectors differ."""
    points = np.column_stack([x, y])
    along = np.append(0, np.abs(np.diff(np.sqrt(points) - np.sqrt(1 - points), axis=0)).sum(axis=1).cumsum())
    after = along.searchsorted(np.linspace(0, along[-1], _CURVE_POINTS // 2))
    return points[np.unique([after, np.maximum(after - 1, 0)])].round(6).tolist()


def _rates(confusion: np.ndarray, positive: np.ndarray) -> dict[str, float | None]:
    tp = confusion[positive][:, positive].sum()
    fn, fp = confusion[positive].sum() - tp, confusion[:, positive].sum() - tp
    tn = confusion.sum() - tp - fn - fp
    fractions = {
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "f1": (2 * tp, 2 * tp + fp + fn),
        "specificity": (tn, tn + fp),
        "npv": (tn, tn + fn),
        "fpr": (fp, fp + tn),
        "fnr": (fn, fn + tp),
        "fdr": (fp, fp + tp),
    }
    return {name: float(part / whole) if whole else None for name, (part, whole) in fractions.items()}
