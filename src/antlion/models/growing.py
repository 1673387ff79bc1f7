"""Grow an entropy tree exactly, from columns that are sorted once."""

from typing import NamedTuple, Self

import numpy as np

from antlion.compiled import kernel
from antlion.models.forest import Forest, Tree

_NO_GAIN = 1e-10
"""Gains below this share of a node's weight are rounding errors."""


class SortedColumns(NamedTuple):
    """For each column: its values in rising order, and the row of each."""

    values: np.ndarray
    rows: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray) -> Self:
        values = np.ascontiguousarray(rows.T, np.float32).copy()
        order = np.empty(values.shape, np.uint32)
        for column, places in zip(values, order, strict=True):
            places[:] = column.argsort()
            column[:] = column[places]
        return cls(values, order)

    def only(self, columns: np.ndarray) -> "SortedColumns":
        return SortedColumns(self.values[columns], self.rows[columns])


def grow(
    columns: SortedColumns,
    codes: np.ndarray,
    weights: np.ndarray,
    n_classes: int,
    favour: np.ndarray,
    max_depth: int | None,
    min_gain: float,
) -> Forest:
    """A tree whose leaves hold class shares. It uses up `columns`.

    A split's gain is multiplied by favour[its parent's feature, its feature], except at the root.
    `min_gain` is in bits for each unit of the whole table's weight.
    """
    n_features, n_rows = columns.values.shape
    nodes, thresholds = np.empty((2 * n_rows, 6), np.int64), np.zeros(2 * n_rows)
    nodes[0] = 0, n_rows, 0, -1, -1, -1
    scratch = (
        np.empty((2, n_classes)),
        np.empty(n_rows, np.uint8),
        SortedColumns(*(np.empty_like(part[0]) for part in columns)),
    )
    limits = max_depth or n_rows, min_gain * np.log(2) * weights.sum()
    count = _grow(columns, codes.astype(np.uint32), weights, favour, limits, nodes, thresholds, scratch)

    starts, ends, _, _, feature, left = nodes[:count].T
    leaves = np.flatnonzero(left < 0)
    leaves = leaves[np.argsort(starts[leaves])]
    rows = columns.rows[0]
    cells = leaves.repeat((ends - starts)[leaves]) * n_classes + codes[rows]
    totals = np.bincount(cells, weights[rows], count * n_classes).reshape(count, n_classes)
    shares = totals / np.where(left < 0, totals.sum(axis=1), 1)[:, None]
    return Forest.of([Tree(feature, thresholds[:count], left, left + 1, shares)], n_features, np.zeros(n_classes))


@kernel
def _grow(
    columns: SortedColumns,
    codes: np.ndarray,
    weights: np.ndarray,
    favour: np.ndarray,
    limits: tuple[int, float],
    nodes: np.ndarray,
    thresholds: np.ndarray,
    scratch: tuple[np.ndarray, np.ndarray, SortedColumns],
) -> int:
    """A node is: the start and end of its rows, depth, its parent's feature, its own, and its left child."""
    (max_depth, min_gain), (tallies, goes_left, spare) = limits, scratch
    whole, left = tallies[0], tallies[1]
    count, node = 1, -1
    while node + 1 < count:
        node += 1
        start, end, depth, parent_feature = nodes[node, 0], nodes[node, 1], nodes[node, 2], nodes[node, 3]
        whole[:], left[:] = 0, 0
        for row in columns.rows[0, start:end]:
            whole[codes[row]] += weights[row]
        before, least = _disorder(whole, left), max(min_gain, _NO_GAIN * whole.sum())
        if depth == max_depth or before < least:
            continue
        best, feature, size = 0.0, -1, 0
        for column in range(len(columns.values)):
            after, cut = _best_cut(
                columns.values[column, start:end], columns.rows[column, start:end], codes, weights, whole, left
            )
            merit = (before - after) * (favour[parent_feature, column] if depth else 1)
            if before - after >= least and merit > best:
                best, feature, size = merit, column, cut
        if feature < 0:
            continue
        middle = start + size
        thresholds[node] = (np.float64(columns.values[feature, middle - 1]) + columns.values[feature, middle]) / 2
        nodes[node, 4], nodes[node, 5] = feature, count
        for first, last in ((start, middle), (middle, end)):
            for field, value in enumerate((first, last, depth + 1, feature, -1, -1)):
                nodes[count, field] = value
            count += 1
        for place in range(start, end):
            goes_left[columns.rows[feature, place]] = place < middle
        for column in range(len(columns.values)):
            _partition(columns.values[column, start:end], columns.rows[column, start:end], goes_left, spare)
    return count


@kernel
def _disorder(whole: np.ndarray, left: np.ndarray) -> float:
    """Weight x entropy, in nats, summed over `left` and the rest of `whole`."""
    total, left_weight, right_weight = 0.0, 0.0, 0.0
    for label in range(len(whole)):
        right = whole[label] - left[label]
        total -= _x_log_x(left[label]) + _x_log_x(right)
        left_weight += left[label]
        right_weight += right
    return total + _x_log_x(left_weight) + _x_log_x(right_weight)


@kernel
def _x_log_x(x: float) -> float:
    return x * np.log(x) if x > 0 else 0.0


@kernel
def _best_cut(
    values: np.ndarray, rows: np.ndarray, codes: np.ndarray, weights: np.ndarray, whole: np.ndarray, left: np.ndarray
) -> tuple[float, int]:
    """The least disorder, and how many rows then go left."""
    least, size, last = np.inf, 0, len(rows) - 1
    left[:] = 0
    for place in range(last):
        if values[place] == values[last]:
            break
        code = codes[rows[place]]
        left[code] += weights[rows[place]]
        if values[place] == values[place + 1]:
            continue
        # The best cut never lies inside a run of one class (Fayyad and Irani, 1992). A tie may hide a change.
        lone = (place == 0 or values[place - 1] < values[place]) and (
            place + 1 == last or values[place + 1] < values[place + 2]
        )
        if not lone or code != codes[rows[place + 1]]:
            disorder = _disorder(whole, left)
            if disorder < least:
                least, size = disorder, place + 1
    return least, size


@kernel
def _partition(values: np.ndarray, rows: np.ndarray, goes_left: np.ndarray, spare: SortedColumns) -> None:
    """Both sides stay sorted. Writing to both, and counting one, needs no branch."""
    kept, moved = np.uint32(0), np.uint32(0)
    for place in range(len(rows)):
        value, row = values[place], rows[place]
        values[kept], rows[kept], spare.values[moved], spare.rows[moved] = value, row, value, row
        kept, moved = np.uint32(kept + goes_left[row]), np.uint32(moved + 1 - goes_left[row])
    for place in range(moved):
        values[kept + place], rows[kept + place] = spare.values[place], spare.rows[place]
