"""One entry with the proof that a ledger holds it, in the form of c2sp.org/tlog-proof."""

import json
import re
from base64 import b64encode
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from antlion.errors import InputError
from antlion.ledger.entries import Entry, details
from antlion.ledger.errors import TamperedError
from antlion.ledger.formats import check_format
from antlion.ledger.merkle import includes
from antlion.ledger.notes import BASE64_HASH, NUMBER, Checkpoint, PublicKey, decoded
from antlion.ledger.small_files import read_small
from antlion.ledger.store import Store, reading

_HEADER = b"c2sp.org/tlog-proof@v1"
_PROOF = re.compile(
    rb"%b\nextra ([A-Za-z0-9+/]+=*)\nindex (%b)\n((?:%b\n)*)\n(.*)" % (re.escape(_HEADER), NUMBER, BASE64_HASH), re.S
)


@dataclass(frozen=True)
class Proof:
    entry: Entry
    position: int
    path: list[bytes]
    checkpoint: Checkpoint

    @classmethod
    def of(cls, store: Store, head: Checkpoint, position: int, entry: Entry) -> Self:
        """Raises, rather than hand out a proof that would fail."""
        proof = cls(entry, position, store.tree.inclusion(position, head.size), head)
        if not proof._leads_to_root():
            raise TamperedError(store.folder)
        return proof

    @classmethod
    def parse(cls, text: bytes) -> Self:
        if not (parts := _PROOF.fullmatch(text)):
            raise ValueError("not a proof")
        summary, _, body = decoded(parts[1]).partition(b"\n")
        path = [decoded(line) for line in parts[3].split()]
        return cls(Entry(summary, body), int(parts[2]), path, Checkpoint.parse(parts[4]))

    @property
    def text(self) -> bytes:
        extra = b"extra " + b64encode(b"\n".join(self.entry))
        lines = _HEADER, extra, b"index %d" % self.position, *map(b64encode, self.path), b"", self.checkpoint.note
        return b"\n".join(lines)

    def problem(self, key: PublicKey) -> str | None:
        """Why someone who trusts only `key` should not believe it."""
        check_format(key)
        if not key.open(self.checkpoint.note):
            return "this key did not sign its checkpoint"
        return None if self._leads_to_root() else "the signed checkpoint does not hold this entry"

    def _leads_to_root(self) -> bool:
        return includes(self.checkpoint.root, self.checkpoint.size, self.position, self.entry.hash, self.path)


def prove(folder: Path, wanted: str) -> Proof:
    """Prove the entry with this number, or the alert with this incident id."""
    with reading(folder) as store:
        head = store.head()
        if not re.fullmatch("[0-9]{1,18}", wanted):
            for position, entry in store.containing(json.dumps(wanted).encode()):
                if details(entry.record).get("incident") == wanted:
                    return Proof.of(store, head, position, entry)
        elif int(wanted) < head.size:
            _, entry = next(store.entries(int(wanted)), (0, Entry(b"", b"")))
            return Proof.of(store, head, int(wanted), entry)
    raise InputError(f"{folder} has no entry or incident {wanted!r}. `antlion ledger show {folder}` lists them.")


def read_proof(path: Path) -> Proof:
    return read_small(path, Proof.parse, "a proof. Give a file that `antlion ledger prove` wrote")
