"""Exact nearest neighbours in any subset of the columns, from one index.

Rows are sorted into leaves of 64 near rows, and leaves into branches of 64, each with a bounding box. A
box bounds the distance in every subset of the columns, so feature selection builds the index only once.
Equal rows are stored once, with a count.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from antlion.compiled import kernel
from antlion.models.lanes import WIDTH, at_most, into_lanes, squared_gaps
from antlion.tables.split import distinct_rows, group_equal_rows
from antlion.threads import in_pieces

# Squares of float32 overflow at 2^64. Stored rows are scaled to 2^40 and queries are capped well above.
_STORED_EXPONENT = 40
_QUERY_LIMIT = 2.0**55
_NO_LIMIT = np.finfo(np.float32).max


class _Tree(NamedTuple):
    """The last axis is always the 64 lanes. Unused lanes hold infinity, so nothing is near them."""

    points: np.ndarray  # leaf, column, lane
    leaf_lows: np.ndarray  # branch, column, lane
    leaf_highs: np.ndarray
    branch_lows: np.ndarray  # group of branches, column, lane
    branch_highs: np.ndarray
    counts: np.ndarray  # point: how many equal rows it stands for
    labels: np.ndarray  # point


class NeighbourIndex:
    """Euclidean neighbours among `rows`, computed in float32. `labels` are class codes from 0."""

    def __init__(self, rows: np.ndarray, labels: np.ndarray | None = None) -> None:
        lows, highs = rows.min(axis=0).astype(float), rows.max(axis=0).astype(float)
        # A column far from zero, such as a clock, would lose its differences in float32.
        self._origin = np.clip(0, lows, highs)
        largest = np.maximum(highs - self._origin, self._origin - lows).max()
        self._scale = 2.0 ** min(_STORED_EXPONENT - int(np.frexp(largest or 1)[1]), 1000)
        labels = np.zeros(len(rows), np.int32) if labels is None else labels.astype(np.int32)
        self.n_classes = int(labels.max()) + 1
        self.n_rows = len(rows)
        self._all_columns = np.arange(rows.shape[1])

        points = self.prepare(rows)
        first, counts = distinct_rows(group_equal_rows(points), labels)
        order = _sort_into_leaves(points[first])
        first, counts = first[order], counts[order]
        points = points[first]
        leaf_boxes = _boxes(points, points)
        blocks = (into_lanes(part, np.inf) for part in (points, *leaf_boxes, *_boxes(*leaf_boxes)))
        self._tree = _Tree._make([*blocks, counts, labels[first]])

    def prepare(self, rows: np.ndarray) -> np.ndarray:
        """Put rows into the index's coordinates, which `query` needs."""
        with np.errstate(over="ignore"):
            scaled = (rows - self._origin) * self._scale
        return np.clip(scaled, -_QUERY_LIMIT, _QUERY_LIMIT, out=scaled).astype(np.float32, order="C")

    def distances(self, rows: np.ndarray, k: int, n_jobs: int | None) -> np.ndarray:
        """The first half of `query`, for rows as the user has them."""
        return in_pieces(lambda piece: self.query(self.prepare(piece), k)[0], rows, n_jobs)

    def votes(self, rows: np.ndarray, k: int, n_jobs: int | None) -> np.ndarray:
        """The second half."""
        return in_pieces(lambda piece: self.query(self.prepare(piece), k)[1], rows, n_jobs)

    def query(
        self, prepared: np.ndarray, k: int, columns: np.ndarray | None = None, rows: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The distances to the k nearest rows, nearest first, and the k votes that those rows cast.

        Rows tied at the k-th distance share the remaining votes, so the order of rows never matters.
        `columns` and `rows` restrict the query to those parts of `prepared`.
        """
        columns = self._all_columns if columns is None else columns
        rows = np.arange(len(prepared)) if rows is None else rows
        squares = np.empty((len(rows), min(k, self.n_rows)), np.float32)
        votes = np.zeros((len(rows), self.n_classes))
        _query(self._tree, prepared, rows, columns, squares, votes, _scratch(self._tree, len(columns)))
        return np.sqrt(squares, dtype=float) / self._scale, votes


def _scratch(tree: _Tree, n_columns: int) -> tuple[np.ndarray, ...]:
    floats = [n_columns, (len(tree.branch_lows), WIDTH), WIDTH, WIDTH, len(tree.counts)]
    return *(np.empty(shape, np.float32) for shape in floats), np.empty(len(tree.counts), np.int64)


def _boxes(lows: np.ndarray, highs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The box around each run of 64 boxes."""
    starts = np.arange(0, len(lows), WIDTH)
    return np.minimum.reduceat(lows, starts), np.maximum.reduceat(highs, starts)


def _sort_into_leaves(points: np.ndarray) -> np.ndarray:
    """k-d order: halve along the column of most variance, always between whole leaves or branches."""
    order = np.arange(len(points))
    pending = [order]
    while pending:
        part = pending.pop()
        if len(part) <= WIDTH:
            continue
        unit = WIDTH if len(part) <= WIDTH**2 else WIDTH**2
        half = -(-len(part) // (2 * unit)) * unit
        widest = np.argmax(points[part[:: 1 + len(part) // 256]].var(axis=0, dtype=float))
        part[:] = part[np.argpartition(points[part, widest], half)]
        pending += [part[:half], part[half:]]
    return order


@kernel
def _take_nearest(bounds: np.ndarray) -> int:
    """Strike out and return the lane with the least bound."""
    # Non-negative floats sort as their bits do, and a minimum of integers vectorises.
    bits = bounds.view(np.int32)
    least = bits[0]
    for lane in range(WIDTH):
        least = min(least, bits[lane])
    lane = trailing_zeros(at_most(bounds, np.int32(least).view(np.float32)))
    bounds[lane] = np.inf
    return lane


@kernel
def _query(
    tree: _Tree,
    prepared: np.ndarray,
    rows: np.ndarray,
    columns: np.ndarray,
    squares: np.ndarray,
    votes: np.ndarray,
    scratch: tuple[np.ndarray, ...],
) -> None:
    k = squares.shape[1]
    groups = len(tree.branch_lows)
    query, branch_bounds, leaf_bounds, distances, met_squares, met_points = scratch
    for number, row in enumerate(rows):
        for i, column in enumerate(columns):
            query[i] = prepared[row, column]
        nearest = squares[number]
        nearest[:] = _NO_LIMIT
        met = 0
        for group in range(groups):
            squared_gaps(tree.branch_lows[group], tree.branch_highs[group], columns, query, branch_bounds[group])
        first_group = int(np.argmin(branch_bounds)) // WIDTH if groups > 1 else 0
        for turn in range(groups):
            group = (first_group + turn) % groups
            while at_most(branch_bounds[group], nearest[k - 1]):
                branch = group * WIDTH + _take_nearest(branch_bounds[group])
                squared_gaps(tree.leaf_lows[branch], tree.leaf_highs[branch], columns, query, leaf_bounds)
                while at_most(leaf_bounds, nearest[k - 1]):
                    leaf = branch * WIDTH + _take_nearest(leaf_bounds)
                    squared_gaps(tree.points[leaf], None, columns, query, distances)
                    within = at_most(distances, nearest[k - 1])
                    while within:
                        lane = trailing_zeros(within)
                        within &= within - 1
                        point, square = leaf * WIDTH + lane, distances[lane]
                        met_points[met], met_squares[met] = point, square
                        met += 1
                        if square < nearest[k - 1]:
                            _insert(nearest, square, tree.counts[point])
                            within &= at_most(distances, nearest[k - 1])
        _vote(tree, met_points[:met], met_squares[:met], nearest, votes[number])


@kernel
def _insert(nearest: np.ndarray, square: np.float32, copies: int) -> None:
    """Put `copies` of a value into a sorted array, pushing the largest out."""
    place = len(nearest) - 1
    while place >= 0 and nearest[place] > square:
        nearest[place] = max(nearest[place - copies], square) if place >= copies else square
        place -= 1


@kernel
def _vote(tree: _Tree, points: np.ndarray, squares: np.ndarray, nearest: np.ndarray, votes: np.ndarray) -> None:
    radius = nearest[-1]
    tied = 0
    for i, point in enumerate(points):
        if squares[i] == radius:
            tied += tree.counts[point]
            votes[tree.labels[point]] += tree.counts[point]
    left = 0
    for square in nearest:
        left += square == radius
    # Whole numbers until the last step, so that equal votes stay exactly equal.
    for label in range(len(votes)):
        votes[label] *= left
    for i, point in enumerate(points):
        if squares[i] < radius:
            votes[tree.labels[point]] += tree.counts[point] * tied
    for label in range(len(votes)):
        votes[label] /= tied
