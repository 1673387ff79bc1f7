"""Where a ledger that failed its audit was changed.

The stored hashes name the very entries, if the last signed root vouches for them. Where an intruder rewrote them too,
the signed checkpoints still bracket the first change.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby

from antlion.ledger.merkle import HASH_SIZE, Frontier, Tree
from antlion.ledger.notes import Checkpoint, Head
from antlion.ledger.store import Store

_MOST_RUNS = 10


class Evidence:
    """The entries as they now are, hashed afresh."""

    def __init__(self, store: Store) -> None:
        self.leaves = {position: entry.hash for position, entry in store.entries()}
        self.tree = Tree.of(self.leaves.values())


def locate(store: Store, found: Evidence) -> list[str]:
    signed: list[Checkpoint] = []
    forged = []
    for size, note in store.notes():
        if (checkpoint := store.key.open(note)) and checkpoint.size == size:
            signed.append(checkpoint)
        else:
            forged.append(size)
    problems = [f"the key did not sign the checkpoint at size {_runs(forged)}"] if forged else []
    size = signed[-1].size if signed else 0
    nodes = dict(store.nodes())
    stored = [hashes[:HASH_SIZE] for hashes in nodes.values()]

    if (span := first_difference(found.tree, len(found.leaves), signed)) is None:
        positions = list(found.leaves)
        problems += _told(positions[size:], "under no signed checkpoint: inserted, or the checkpoint is gone")
        problems += _told([at for at, position in enumerate(positions[:size]) if at != position], "renumbered")
        right = map(Frontier().add, list(found.leaves.values())[:size])
        wrong = [at for at, hashes in enumerate(right) if nodes.get(at) != hashes]
        problems += _told(wrong, "intact, but the hashes stored for proofs are not")
        lost = [at for at in nodes if at not in found.leaves and not 0 <= at < size]
        problems += _told(lost, "removed; only the hashes are left")
    elif len(stored) >= size and Tree.of(stored).root(size) == signed[-1].root:
        resigned = f"{among(span)}: rewritten and signed again, since an earlier checkpoint disagrees"
        problems += _differences(stored[:size], found.leaves) or [resigned]
    else:
        problems.append(f"{among(span)}: changed, removed, inserted or reordered")
        problems.append("the stored hashes were altered too, so later entries cannot be checked")
    return problems or ["no checkpoint is left"]


def first_difference(tree: Tree, size: int, checkpoints: Iterable[Head]) -> range | None:
    """The entries between the first checkpoint that a tree of `size` leaves contradicts, and the one before it."""
    agreed = 0
    for checkpoint in sorted(checkpoints, key=lambda checkpoint: checkpoint.size):
        if checkpoint.size > size or tree.root(checkpoint.size) != checkpoint.root:
            return range(min(agreed, checkpoint.size - 1), checkpoint.size)
        agreed = checkpoint.size
    return None


def among(span: range) -> str:
    return f"entry {span[0]}" if span[0] == span[-1] else f"one or more of entries {span[0]} to {span[-1]}"


def _differences(signed: list[bytes], leaves: dict[int, bytes]) -> list[str]:
    """Salts make every leaf unique, so a hash tells which entry a row is, whatever number it now has."""
    unmet = {leaf: position for position, leaf in enumerate(signed)}
    identities = {position: unmet.pop(leaf, None) for position, leaf in leaves.items()}
    removed, changed, inserted, expected = set(unmet.values()), [], [], 0
    for position, identity in identities.items():
        if identity is None and (identity := next((at for at in (position, expected) if at in removed), None)) is None:
            inserted.append(position)
            continue
        if identity in removed:
            removed.remove(identity)
            changed.append(identity)
        expected = identity + 1
    order = [identity for identity in identities.values() if identity is not None]
    moved = [due for identity, due in zip(order, sorted(order), strict=True) if identity != due]
    kinds = {"changed": changed, "removed": removed, "inserted": inserted, "reordered": moved}
    return [problem for what, positions in kinds.items() for problem in _told(sorted(positions), what)]


def _told(positions: Sequence[int], what: str) -> list[str]:
    return [f"{'entry' if len(positions) == 1 else 'entries'} {_runs(positions)}: {what}"] if positions else []


def _runs(numbers: Sequence[int]) -> str:
    """
    >>> _runs([1, 2, 3, 7])
    '1 to 3, 7'
    """
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    text = ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs[:_MOST_RUNS])
    return f"{text} and {sum(map(len, runs[_MOST_RUNS:])):,} more" if runs[_MOST_RUNS:] else text
