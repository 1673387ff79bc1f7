"""The Merkle tree of RFC 6962.

Each leaf completes one or more perfect subtrees: itself, perhaps a pair, perhaps four, and so on. Their hashes never
change, and every root and proof is made of a logarithmic number of them.
"""

from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from typing import Self

HASH_SIZE = 32


def leaf_hash(data: bytes) -> bytes:
    return sha256(b"\0" + data).digest()


def _parent(left: bytes, right: bytes) -> bytes:
    return sha256(b"\1" + left + right).digest()


class Frontier:
    """All that it takes to extend a tree: the hashes of its largest perfect subtrees, from the left.

    >>> Frontier().root().hex()[:8]
    'e3b0c442'
    """

    def __init__(self, size: int = 0, peaks: Iterable[bytes] = ()) -> None:
        self.size, self.peaks = size, list(peaks)

    def copy(self) -> "Frontier":
        return Frontier(self.size, self.peaks)

    def add(self, leaf: bytes) -> bytes:
        """Add a leaf's hash, and return the hashes that it completes, from its own upwards."""
        completed, carry = leaf, self.size
        while carry & 1:
            leaf = _parent(self.peaks.pop(), leaf)
            completed += leaf
            carry >>= 1
        self.peaks.append(leaf)
        self.size += 1
        return completed

    def root(self) -> bytes:
        root = self.peaks[-1] if self.peaks else sha256().digest()
        for peak in self.peaks[-2::-1]:
            root = _parent(peak, root)
        return root


class Tree:
    """Roots and proofs at any size. `completed_by(index)` gives what `Frontier.add` returned for that leaf."""

    def __init__(self, completed_by: Callable[[int], bytes]) -> None:
        self._completed_by = completed_by

    @classmethod
    def of(cls, leaves: Iterable[bytes]) -> Self:
        return cls(list(map(Frontier().add, leaves)).__getitem__)

    def frontier(self, end: int, start: int = 0) -> Frontier:
        size, peaks = end - start, []
        while start < end:
            level = (end - start).bit_length() - 1
            start += 1 << level
            peaks.append(self._completed_by(start - 1)[level * HASH_SIZE : (level + 1) * HASH_SIZE])
        return Frontier(size, peaks)

    def root(self, end: int, start: int = 0) -> bytes:
        return self.frontier(end, start).root()

    def inclusion(self, index: int, size: int) -> list[bytes]:
        return [self.root(end, start) for start, end in _siblings(index, size)]

    def consistency(self, old: int, size: int) -> list[bytes]:
        """The path from the old tree's last peak, after that peak itself unless it is the old root."""
        if old in (0, size):
            return []
        peak = old - (old & -old)
        above = [(start, end) for start, end in _siblings(old - 1, size) if not peak <= start < old]
        return [self.root(end, start) for start, end in ([(peak, old)] if peak else []) + above]


def includes(root: bytes, size: int, index: int, leaf: bytes, path: Sequence[bytes]) -> bool:
    """Whether `path` proves that the tree with this root and size has the leaf hash `leaf` at `index`."""
    if not 0 <= index < size or len(path) != len(siblings := _siblings(index, size)):
        return False
    for (start, _), sibling in zip(siblings, path, strict=True):
        leaf = _parent(sibling, leaf) if start < index else _parent(leaf, sibling)
    return leaf == root and all(len(sibling) == HASH_SIZE for sibling in path)


def _siblings(index: int, size: int) -> list[tuple[int, int]]:
    """The spans of leaves beside the way from a leaf up to the root."""
    start, end, spans = 0, size, []
    while end - start > 1:
        middle = start + (1 << (end - start - 1).bit_length() - 1)
        if index < middle:
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    return spans[::-1]
