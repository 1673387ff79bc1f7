"""The files of a ledger."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from antlion.errors import InputError
from antlion.ledger.errors import TamperedError
from antlion.ledger.notes import PublicKey, SigningKey
from antlion.ledger.small_files import read_small

T = TypeVar("T")

SIGNING_KEY, PUBLIC_KEY, LOG = "signing.key", "public.key", "ledger.sqlite"
JOURNAL = f"{LOG}-wal"
ACCOUNT_KEY, MEMBERSHIP = "account.key", "chain.json"
DRAFT = ".antlion-draft"
PARTS = SIGNING_KEY, PUBLIC_KEY, LOG
"""In the order in which they leave the draft."""


def has_parts(folder: Path) -> bool:
    return any((folder / name).exists() for name in (*PARTS, JOURNAL))


def is_ledger(folder: Path) -> bool:
    """Any part counts: a ledger that lost its log is a damaged one, and must not start again under the same key."""
    return (folder / LOG).exists() or (has_parts(folder) and not (folder / DRAFT / LOG).exists())


def require_ledger(folder: Path) -> None:
    if not is_ledger(folder):
        raise InputError(f"There is no ledger in {folder}. Give its folder, or make one with `antlion ledger init`.")


def own_files(folder: Path) -> list[Path]:
    """What no output may replace."""
    return [folder / name for name in (*PARTS, JOURNAL, f"{LOG}-shm", ACCOUNT_KEY, MEMBERSHIP)]


def read_public_key(path: Path) -> PublicKey:
    return read_small(path, PublicKey.parse, f"a ledger's public key. Give a copy of its {PUBLIC_KEY}")


def public_key(folder: Path) -> PublicKey:
    return _own_key(folder, PUBLIC_KEY, PublicKey.parse)


def signing_key(folder: Path) -> SigningKey:
    key = _own_key(folder, SIGNING_KEY, SigningKey.parse)
    if key.public != public_key(folder):
        raise TamperedError(folder, f"{PUBLIC_KEY} does not belong to {SIGNING_KEY}")
    return key


def _own_key(folder: Path, name: str, parse: Callable[[bytes], T]) -> T:
    require_ledger(folder)
    if not (folder / name).is_file():
        raise TamperedError(folder, f"{name} is missing")
    try:
        return read_small(folder / name, parse, "a key")
    except InputError:
        raise TamperedError(folder, f"{name} holds no key") from None
