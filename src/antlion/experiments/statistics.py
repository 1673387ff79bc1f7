"""Intervals, tests and stability. Scores have a row for each split or table, and a column for each contender."""

from collections.abc import Sequence
from itertools import chain, combinations
from typing import Any

import numpy as np
from scipy import stats

LEVEL = 0.05


def mean_and_margin(values: Sequence[float | None]) -> tuple[float | None, float | None]:
    """The margin is half of Student's 95% interval. Missing values are left out."""
    known = np.array([value for value in values if value is not None], float)
    margin = float(stats.t.ppf(1 - LEVEL / 2, len(known) - 1) * stats.sem(known)) if len(known) > 1 else None
    return float(known.mean()) if len(known) else None, margin


def wilcoxon(first: np.ndarray, second: np.ndarray) -> float:
    """The two-sided p-value. Blocks that tie say nothing."""
    differences = np.round(first - second, 12)
    return float(stats.wilcoxon(differences[differences != 0]).pvalue) if differences.any() else 1.0


def holm(p_values: np.ndarray) -> np.ndarray:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def rank_tests(scores: np.ndarray, names: Sequence[str], splits: np.ndarray | None = None) -> dict[str, Any]:
    """Friedman's test of all, and Wilcoxon's of each pair with Holm's correction. Higher scores are better.

    `splits` numbers each row's test rows. The same scores on the same rows count once, however many seeds.
    """
    pairs, splits = list(combinations(range(len(names)), 2)), np.arange(len(scores)) if splits is None else splits

    def evidence(columns: Sequence[int]) -> np.ndarray:
        return np.unique(np.column_stack([splits, scores[:, list(columns)]]), axis=0)[:, 1:].T

    p_values, everyone = np.array([wilcoxon(*evidence(pair)) for pair in pairs]), evidence(range(len(names)))
    differ = np.ptp(scores, axis=1).any() and everyone.shape[1] > 1
    statistic, p = stats.friedmanchisquare(*everyone) if differ else (0.0, 1.0)
    means = scores.mean(axis=0)
    return {
        "blocks": len(scores),
        "splits": len(np.unique(splits)),
        "blocks_needed": int(np.log2(2 * len(pairs) / LEVEL)) + 1,  # Before even a clean sweep is significant.
        "friedman": {"statistic": float(statistic), "p": float(p)},
        "mean_ranks": dict(zip(names, stats.rankdata(-scores, axis=1).mean(axis=0).tolist(), strict=True)),
        "pairs": [
            {"first": names[a], "second": names[b], "difference": float(means[a] - means[b]), "p": p, "p_holm": held}
            for (a, b), p, held in zip(pairs, p_values.tolist(), holm(p_values).tolist(), strict=True)
        ],
    }


def stability(subsets: Sequence[Sequence[str]], n_features: int) -> float | None:
    """Nogueira, Sechidis and Brown's measure: 1 if every run chose alike, about 0 if by chance."""
    share = np.mean(list(map(len, subsets))) / n_features
    if len(subsets) < 2 or share == 1:
        return None
    chosen = np.unique(list(chain(*subsets)), return_counts=True)[1] / len(subsets)
    variance = (chosen * (1 - chosen)).sum() / n_features * len(subsets) / (len(subsets) - 1)
    return float(1 - variance / (share * (1 - share)))
