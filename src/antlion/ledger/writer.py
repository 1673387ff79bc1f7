"""Making a ledger, and appending to it."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from antlion.errors import InputError
from antlion.ledger.audit import replay
from antlion.ledger.entries import Entry
from antlion.ledger.errors import TamperedError
from antlion.ledger.folder import DRAFT, JOURNAL, LOG, PARTS, PUBLIC_KEY, SIGNING_KEY, has_parts, is_ledger, signing_key
from antlion.ledger.formats import new_key
from antlion.ledger.merkle import Frontier
from antlion.ledger.notes import SigningKey
from antlion.ledger.small_files import locked, sync, write_private
from antlion.ledger.store import Store, create_log
from antlion.progress import note


def create(folder: Path) -> bool:
    """Make a ledger unless there is one, and say whether it did. What a kill interrupts, the next call finishes."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. A ledger needs a folder.")
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with locked(folder):
        if is_ledger(folder):
            return False
        draft = folder / DRAFT
        if not has_parts(folder):
            _draft(draft)
        for name in PARTS:
            if (draft / name).exists():
                (draft / name).rename(folder / name)
        draft.rmdir()
        sync(folder)
        sync(folder.absolute().parent)
    note(f"Made a ledger in {folder}. Keep a copy of its {PUBLIC_KEY} away from this machine.")
    return True


def _draft(draft: Path) -> None:
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(0o700)
    key = new_key()
    write_private(draft / SIGNING_KEY, key.text + b"\n")
    write_private(draft / PUBLIC_KEY, key.public.text + b"\n")
    (draft / PUBLIC_KEY).chmod(0o644)
    create_log(draft, key.checkpoint(0, Frontier().root()))


class Writer:
    """Signs only a tree that it has hashed itself, from the first entry on, so it never vouches for an edit."""

    def __init__(self, store: Store, key: SigningKey, tree: Frontier) -> None:
        self._store, self._key, self._tree = store, key, tree
        self._version: int | None = None
        self._paths = [store.folder.absolute() / name for name in (LOG, JOURNAL)]
        with store.transaction():
            self._files = self._identify()

    def append(self, records: Sequence[dict[str, Any]]) -> None:
        """Add all the records or none, under a new checkpoint. They are on disk when this returns."""
        if not records:
            return
        entries = [Entry.of(record) for record in records]
        # Forgotten until the end, so that after any failure the file is read again.
        seen, self._version = self._version, None
        tree = self._tree.copy()
        with self._store.transaction():
            if (version := self._store.version()) != seen:
                _catch_up(self._store, tree)
            start, nodes = tree.size, [tree.add(entry.hash) for entry in entries]
            self._store.insert(start, entries, nodes, self._key.checkpoint(tree.size, tree.root()))
        # SQLite would go on writing to a file that has lost its name.
        if self._identify() != self._files:
            raise TamperedError(self._store.folder, f"{LOG} was removed or replaced while in use")
        self._tree, self._version = tree, version

    def _identify(self) -> list[int | None]:
        return list(map(_inode, self._paths))


@contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    key, tree = signing_key(folder), Frontier()
    # The long pass is a reader's, so that it holds up no other writer.
    with closing(Store(folder, key.public)) as store, store.transaction():
        _catch_up(store, tree)
        store.check_pages()
    with closing(Store(folder, key.public, writable=True)) as store:
        yield Writer(store, key, tree)


def _catch_up(store: Store, tree: Frontier) -> None:
    store.check_tables()
    store.check_additions()
    replay(store, tree)


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except FileNotFoundError:
        return None
