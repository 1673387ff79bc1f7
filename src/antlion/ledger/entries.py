"""An entry: a private body, and a summary that can be proved without it."""

import json
import os
from hashlib import sha256
from typing import Any, NamedTuple, Self

from antlion.ledger.merkle import HASH_SIZE, leaf_hash
from antlion.ledger.summaries import summarise

_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


class Entry(NamedTuple):
    summary: bytes
    body: bytes
    """JSON: the record, and a random salt without which its hash cannot be guessed."""

    @classmethod
    def of(cls, record: dict[str, Any]) -> Self:
        return cls(summarise(record), f'{{"salt":"{os.urandom(16).hex()}","record":{_encode(record)}}}'.encode())

    @property
    def leaf(self) -> bytes:
        """The data of its leaf in the tree, which is safe to publish."""
        return sha256(self.body).digest() + self.summary

    @property
    def hash(self) -> bytes:
        return leaf_hash(self.leaf)

    @property
    def record(self) -> dict[str, Any]:
        """Empty, if the body was tampered with beyond reading."""
        try:
            record = json.loads(self.body)["record"]
            _encode(record)
        except (ValueError, KeyError, TypeError, RecursionError):
            return {}
        return record if isinstance(record, dict) else {}


def summary_in(leaf: bytes) -> bytes:
    return leaf[HASH_SIZE:]


def details(record: dict[str, Any]) -> dict[str, str]:
    """A record's own facts as text, from wherever EVE has them for its type."""
    try:
        if "alert" in record:
            return {name: ", ".join(map(str, values)) for name, values in record["alert"]["metadata"].items()}
        return {str(one["key"]): str(one["value"]) for one in record["metadata"]["flowvars"]}
    except (AttributeError, KeyError, TypeError):
        return {}
