"""The SQLite file. An intruder may have written any of it, so nothing in it counts until a signature agrees."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from antlion.errors import InputError, listed
from antlion.ledger.entries import Entry
from antlion.ledger.errors import TamperedError
from antlion.ledger.folder import JOURNAL, LOG, public_key
from antlion.ledger.formats import check_format
from antlion.ledger.merkle import Tree
from antlion.ledger.notes import Checkpoint, PublicKey

_TABLES = (
    "CREATE TABLE entries (position INTEGER PRIMARY KEY, summary TEXT NOT NULL, body TEXT NOT NULL)",
    "CREATE TABLE nodes (position INTEGER PRIMARY KEY, hashes BLOB NOT NULL)",
    "CREATE TABLE checkpoints (size INTEGER PRIMARY KEY, note TEXT NOT NULL)",
)
# SQLite lets any column hold any type.
_SUMMARY, _BODY, _HASHES, _NOTE = (
    f"ifnull(CAST({name} AS BLOB), x'')" for name in ("summary", "body", "hashes", "note")
)
_DAMAGE = sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CONSTRAINT
_PATIENCE = 30


class Store:
    def __init__(self, folder: Path, key: PublicKey, *, writable: bool = False) -> None:
        check_format(key)
        if not (folder / LOG).is_file():
            raise TamperedError(folder, f"{LOG} is missing")
        self.folder, self.key, self._begin = folder, key, "BEGIN IMMEDIATE" if writable else "BEGIN"
        self.tree = Tree(self._completed_by)
        # On a read-only disk SQLite cannot make its journal, and has to be told that it needs none.
        frozen = not os.access(folder, os.W_OK) and not (folder / JOURNAL).exists()
        mode = "mode=rw" if writable else "immutable=1" if frozen else "mode=ro"
        with _explained(folder):
            self._db = _connect(f"{(folder / LOG).absolute().as_uri()}?{mode}")

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One view of the file. A writer's also keeps other writers out, and is on disk when the block ends."""
        with _explained(self.folder), self._db:
            self._db.execute(self._begin)
            yield

    def version(self) -> int:
        """Changes whenever another connection writes."""
        return self._db.execute("PRAGMA data_version").fetchone()[0]

    def check_tables(self) -> None:
        """A view in place of a table could show each reader something else, or never end."""
        if not set(_TABLES) <= self._schema():
            raise TamperedError(self.folder, f"the tables of {LOG} were altered or removed")

    def check_additions(self) -> None:
        """A trigger could drop entries as they are written. ANALYZE's tables do no harm."""
        added = [sql for sql in self._schema() - set(_TABLES) if not sql.startswith("CREATE TABLE sqlite_stat")]
        if added:
            raise TamperedError(self.folder, f"the schema of {LOG} was added to: {listed(sorted(added), 3)}")

    def check_pages(self) -> None:
        """Pages out of order could hide a row from a search that a scan still finds."""
        if self._db.execute("PRAGMA integrity_check(1)").fetchone()[0] != b"ok":
            raise TamperedError(self.folder, f"{LOG} fails SQLite's own integrity check")

    def size(self) -> int:
        """How many entries the table claims to have."""
        return self._db.execute("SELECT ifnull(max(position), -1) FROM entries").fetchone()[0] + 1

    def head(self) -> Checkpoint:
        """The latest checkpoint, which the key must have signed."""
        row = self._db.execute(f"SELECT size, {_NOTE} FROM checkpoints ORDER BY size DESC LIMIT 1").fetchone()
        if not row or not (head := self.key.open(row[1])) or head.size != row[0]:
            raise TamperedError(self.folder)
        return head

    def notes(self, start: int = 0) -> Iterator[tuple[int, bytes]]:
        """Each checkpoint's size and note."""
        return self._from(start, f"SELECT size, {_NOTE} FROM checkpoints", "size")

    def nodes(self, start: int = 0) -> Iterator[tuple[int, bytes]]:
        """Each position, and the hashes that its leaf completed."""
        return self._from(start, f"SELECT position, {_HASHES} FROM nodes", "position")

    def entries(self, start: int = 0) -> Iterator[tuple[int, Entry]]:
        rows = self._from(start, f"SELECT position, {_SUMMARY}, {_BODY} FROM entries", "position")
        return ((position, Entry(summary, body)) for position, summary, body in rows)

    def containing(self, text: bytes) -> Iterator[tuple[int, Entry]]:
        query = f"SELECT position, {_SUMMARY}, {_BODY} FROM entries WHERE instr({_BODY}, ?) ORDER BY position"
        return ((position, Entry(summary, body)) for position, summary, body in self._db.execute(query, [text]))

    def insert(self, start: int, entries: list[Entry], nodes: Iterable[bytes], note: bytes) -> None:
        rows = [(position, *entry) for position, entry in enumerate(entries, start)]
        self._db.executemany("INSERT INTO entries VALUES (?, CAST(? AS TEXT), CAST(? AS TEXT))", rows)
        self._db.executemany("INSERT INTO nodes VALUES (?, ?)", enumerate(nodes, start))
        self._db.execute("INSERT INTO checkpoints VALUES (?, ?)", (start + len(entries), note.decode()))

    def _from(self, start: int, query: str, column: str) -> sqlite3.Cursor:
        # From the beginning means every row, even one that was slipped in below zero.
        return self._db.execute(f"{query} WHERE {column} >= ? ORDER BY {column}", [start or -(1 << 63)])

    def _completed_by(self, position: int) -> bytes:
        row = self._db.execute(f"SELECT {_HASHES} FROM nodes WHERE position = ?", [position]).fetchone()
        return row[0] if row else b""

    def _schema(self) -> set[str]:
        rows = self._db.execute("SELECT CAST(sql AS TEXT) FROM sqlite_master WHERE sql NOT NULL")
        return {sql.decode(errors="replace") for (sql,) in rows}


@contextmanager
def reading(folder: Path, key: PublicKey | None = None) -> Iterator[Store]:
    """The ledger as it is now, whatever is appended meanwhile. Readers never hold up a writer."""
    with closing(Store(folder, key or public_key(folder))) as store, store.transaction():
        store.check_tables()
        yield store


def create_log(folder: Path, note: bytes) -> None:
    """Write the tables, and the checkpoint of no entries."""
    (folder / LOG).touch(0o600)
    with _explained(folder), closing(_connect((folder / LOG).absolute().as_uri())) as db:
        with db:
            for statement in ("BEGIN", *_TABLES):
                db.execute(statement)
            db.execute("INSERT INTO checkpoints VALUES (0, ?)", [note.decode()])
        # Last, so that all of it is in the one file.
        db.execute("PRAGMA journal_mode = WAL")


def _connect(uri: str) -> sqlite3.Connection:
    db = sqlite3.connect(uri, uri=True, timeout=_PATIENCE, isolation_level=None)
    db.text_factory = bytes
    db.executescript("PRAGMA trusted_schema = OFF; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON")
    return db


@contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        # SQLite quotes a broken schema in its message, which Python then fails to decode.
        raise TamperedError(folder, f"the schema of {LOG} cannot be read") from None
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DAMAGE:
            raise TamperedError(folder, f"{LOG} cannot be read ({error})") from None
        advice = (
            f"Another program has held it for {_PATIENCE} seconds; stop that one"
            if code == sqlite3.SQLITE_BUSY
            else "Check that the disk has room, and that you may write to the folder and its files"
        )
        raise InputError(f"{folder / LOG} cannot be used: {error}. {advice}.") from None
