"""Splits that never put equal rows on both sides.

`groups` gives each row a number that equal rows share. Shares count distinct rows, class by class.
"""

import numpy as np


def group_equal_rows(rows: np.ndarray) -> np.ndarray:
    """Number each row by the position of the first row equal to it."""
    return first_equal(row_keys(rows))


def row_keys(rows: np.ndarray) -> np.ndarray:
    """Each row as one value that can be sorted and compared."""
    table = np.ascontiguousarray(rows + 0)  # + 0 turns -0.0 into 0.0
    return table.view(f"V{table.itemsize * table.shape[1]}").ravel()


def first_equal(keys: np.ndarray) -> np.ndarray:
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first[inverse]


def distinct_rows(groups: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row, in order, of each set that is equal in values and label, and the size of each set."""
    pairs = groups.astype(np.int64) * (int(labels.max(initial=0)) + 1) + labels
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    order = np.argsort(first)
    return first[order], counts[order]


def hold_out(
    groups: np.ndarray, strata: np.ndarray, share: float | np.ndarray, rng: np.random.Generator | None
) -> np.ndarray:
    """Mark a share of each stratum, but never all of it: its last rows or, given `rng`, random ones.

    `share` may be given for each row. Equal rows follow the first of them.
    """
    rank, size = _rank_in_stratum(groups, strata, rng)
    held = np.minimum(np.ceil(share * size - 1e-9), size - 1)
    return (rank >= size - held)[groups]


def assign_folds(groups: np.ndarray, strata: np.ndarray, folds: int, rng: np.random.Generator | None) -> np.ndarray:
    """The fold of each row: random ones or, without `rng`, stretches of each stratum, the last one first."""
    rank, size = _rank_in_stratum(groups, strata, rng)
    if rng is None:
        return ((size - 1 - rank) * folds // np.maximum(size, 1))[groups]
    # Each stratum starts at another fold, so that small ones spread out.
    return ((rank + strata) % folds)[groups]


def stratified_sample(labels: np.ndarray, limit: int, rng: np.random.Generator) -> np.ndarray:
    """The positions, in order, of at most `limit` rows. Rare classes are thinned last."""
    if len(labels) <= limit:
        return np.arange(len(labels))
    sizes = np.bincount(labels)
    assured = np.minimum(sizes, limit // (4 * np.count_nonzero(sizes)))
    quotas = assured + (sizes - assured) * (limit - assured.sum()) // (sizes - assured).sum()
    members = np.split(np.argsort(labels, kind="stable"), np.cumsum(sizes)[:-1])
    chosen = [rng.choice(rows, quota, replace=False) for rows, quota in zip(members, quotas, strict=True)]
    return np.sort(np.concatenate(chosen))


def balanced_sample(labels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Positions, in order, that draw every class to the median class's size, repeating rows of smaller ones."""
    size = int(np.median(np.bincount(labels)))
    drawn = [np.resize(rng.permutation(np.flatnonzero(labels == label)), size) for label in np.unique(labels)]
    return np.sort(np.concatenate(drawn))


def _rank_in_stratum(
    groups: np.ndarray, strata: np.ndarray, rng: np.random.Generator | None
) -> tuple[np.ndarray, np.ndarray]:
    """For each row that is the first of its group: its rank in its stratum, and that stratum's size."""
    firsts = np.flatnonzero(groups == np.arange(len(groups)))
    if rng is not None:
        rng.shuffle(firsts)
    firsts = firsts[np.argsort(strata[firsts], kind="stable")]
    sizes = np.bincount(strata[firsts], minlength=strata.max() + 1)
    rank = np.zeros(len(groups), np.int64)
    rank[firsts] = np.arange(len(firsts)) - (np.cumsum(sizes) - sizes)[strata[firsts]]
    return rank, sizes[strata]
