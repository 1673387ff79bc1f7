"""Decision trees as plain arrays, whoever grew them, and the one loop that walks them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from antlion.compiled import kernel
from antlion.models.lanes import WIDTH, add_where, at_most, into_lanes
from antlion.threads import in_pieces

_WALKS_IN_A_PIECE = 1 << 18


class Tree(NamedTuple):
    """A row goes left where row[feature] <= threshold. A leaf's `left` is -1."""

    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray
    right: np.ndarray
    values: np.ndarray
    """A row for each node."""
    first_output: int = 0


@dataclass(frozen=True)
class Forest:
    """Sums what the trees' leaves hold. A leaf is its own child; other children come after their parent."""

    n_features: int
    start: np.ndarray
    """The outputs before any tree."""
    roots: np.ndarray
    first_outputs: np.ndarray
    features: np.ndarray
    thresholds: np.ndarray
    children: np.ndarray
    """Left and right, for each node."""
    values: np.ndarray

    def __post_init__(self) -> None:
        # The arrays may come from a stranger's file, and the compiled loop checks no index.
        nodes, width = self.values.shape
        own = np.arange(nodes)[:, None]
        indices = self.roots, self.first_outputs, self.features, self.children
        limits = nodes, len(self.start) - width + 1, self.n_features, nodes
        sound = (
            all(array.dtype == np.uint32 for array in indices)
            and all((array < limit).all() for array, limit in zip(indices, limits, strict=True))
            and self.features.shape == self.thresholds.shape == (nodes,)
            and self.roots.shape == self.first_outputs.shape == (len(self.roots),)
            and self.children.shape == (nodes, 2)
            and ((self.children > own).all(axis=1) | (self.children == own).all(axis=1)).all()
            and self.thresholds.dtype == self.values.dtype == np.float32
        )
        if not sound:
            raise ValueError("its trees do not hold together")

    @classmethod
    def of(cls, trees: Iterable[Tree], n_features: int, start: np.ndarray) -> Self:
        *per_node, first_outputs = zip(*trees, strict=True)
        sizes = list(map(len, per_node[0]))
        roots = np.cumsum(sizes) - sizes
        features, thresholds, left, right, values = map(np.concatenate, per_node)
        children = np.where(left < 0, np.arange(len(left)), np.stack([left, right]) + roots.repeat(sizes))
        # Round down, so that comparing in float32 sends every row the way that the exact threshold does.
        rounded = thresholds.astype(np.float32)
        rounded = np.where(rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded)
        return cls(
            n_features,
            start.astype(np.float32),
            roots.astype(np.uint32),
            np.array(first_outputs, np.uint32),
            np.where(left < 0, 0, features).astype(np.uint32),
            rounded,
            children.T.astype(np.uint32, order="C"),
            values.astype(np.float32),
        )

    def __call__(self, rows: np.ndarray, n_jobs: int | None = 1) -> np.ndarray:
        if rows.shape[1] != self.n_features:
            raise ValueError(f"the trees take {self.n_features} features, not {rows.shape[1]}")
        return in_pieces(
            self._sums, rows, n_jobs, size=WIDTH * -(-_WALKS_IN_A_PIECE // (WIDTH * (len(self.roots) + 50)))
        )

    def _sums(self, rows: np.ndarray) -> np.ndarray:
        blocks = into_lanes(rows.astype(np.float32, copy=False), 0)
        sums = np.tile(self.start[:, None], (len(blocks), 1, WIDTH))
        nodes = self.features, self.thresholds, self.children, self.values
        _walk(self.roots, self.first_outputs, nodes, blocks, len(rows), sums, np.empty((WIDTH, 2), np.int64))
        return sums.transpose(0, 2, 1).reshape(-1, len(self.start))[: len(rows)]


@kernel
def _walk(
    roots: np.ndarray,
    first_outputs: np.ndarray,
    nodes: tuple[np.ndarray, ...],
    blocks: np.ndarray,
    n_rows: int,
    sums: np.ndarray,
    waiting: np.ndarray,
) -> None:
    """Takes 64 rows down a tree together, as the bits of one number that each split divides."""
    features, thresholds, children, values = nodes
    for number in range(len(blocks)):
        block, totals = blocks[number], sums[number]
        used = n_rows - number * WIDTH
        everyone = -1 if used >= WIDTH else (1 << used) - 1
        for tree, root in enumerate(roots):
            waiting[0, 0], waiting[0, 1] = root, everyone
            count = 1
            while count:
                count -= 1
                node, rows = np.uint32(waiting[count, 0]), waiting[count, 1]
                while children[node, 0] != node:
                    left = rows & at_most(block[features[node]], thresholds[node])
                    if left and left != rows:
                        waiting[count, 0], waiting[count, 1] = children[node, 1], rows ^ left
                        count += 1
                    node, rows = (children[node, 0], left) if left else (children[node, 1], rows)
                for output in range(values.shape[1]):
                    add_where(totals[np.uint32(first_outputs[tree] + output)], rows, values[node, output])
