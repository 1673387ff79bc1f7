"""Whether a ledger is as its key left it: one pass, in constant memory."""

from itertools import islice, zip_longest
from pathlib import Path

from antlion.errors import InputError
from antlion.ledger.errors import TamperedError
from antlion.ledger.merkle import Frontier
from antlion.ledger.notes import Checkpoint, Head
from antlion.ledger.small_files import read_small
from antlion.ledger.store import Store


def replay(store: Store, tree: Frontier) -> Checkpoint:
    """Add to `tree` the entries that follow it, and return the latest checkpoint, which must vouch for the result.

    Every stored hash and root on the way must agree. Only the last signature is checked: it covers every entry.
    """
    head = store.head()
    rows = zip_longest(store.entries(tree.size), store.nodes(tree.size))
    for size, note in store.notes(tree.size):
        for row, node in islice(rows, max(size - tree.size, 0)):
            if not row or row[0] != tree.size or node != (row[0], tree.add(row[1].hash)):
                raise TamperedError(store.folder)
        if size != tree.size or not note.startswith(store.key.checkpoint_text(size, tree.root())):
            raise TamperedError(store.folder)
    if head.size < tree.size:
        raise TamperedError(store.folder, f"it had {tree.size:,} entries, and was cut to {head.size:,}")
    if head.root != tree.root() or any(rows):
        raise TamperedError(store.folder)
    return head


def extends(store: Store, head: Head, earlier: Head) -> bool:
    return earlier.size <= head.size and store.tree.root(earlier.size) == earlier.root


def check_may_replace(store: Store, head: Checkpoint, path: Path) -> None:
    """A regular export must not overwrite the one checkpoint that would show a cut or a rewrite."""
    try:
        kept = read_small(path, Checkpoint.parse, "") if path.is_file() else None
    except InputError:
        return
    if kept and not store.key.open(kept.note):
        raise TamperedError(store.folder, f"its key did not sign {path}, unless that is of another ledger")
    if kept and not extends(store, head, kept):
        raise TamperedError(store.folder, f"it does not extend the {kept.size:,} entries of {path}, which is kept")
