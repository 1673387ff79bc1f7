"""The keys that sign transactions. They live only in files."""

import re
from pathlib import Path
from typing import Any

from antlion.errors import InputError
from antlion.ledger.chain.contract import require_chain
from antlion.ledger.small_files import read_small, write_private

_KEY = "(0x)?[0-9a-fA-F]{64}"


def read_account(path: Path) -> Any:
    _check_is_a_path(path)
    return read_small(path, _parse, "an account's key, which is 64 hexadecimal digits. `ledger account` makes one")


def ensure_account(path: Path) -> Any:
    """The account whose key is in `path`, which is made first if there is none."""
    _check_is_a_path(path)
    if not path.exists():
        write_account(path, _accounts().create())
    return read_account(path)


def write_account(path: Path, account: Any) -> None:
    write_private(path, f"{account.key.to_0x_hex()}\n".encode())


def _check_is_a_path(path: Path) -> None:
    if re.fullmatch(_KEY, str(path)):
        raise InputError("Give the name of a file that holds the key. Others can see a key on the command line.")


def _parse(text: bytes) -> Any:
    if not re.fullmatch(_KEY, key := text.decode().strip()) or not int(key, 16):
        raise ValueError("not a key")
    return _accounts().from_key(key)


def _accounts() -> Any:
    require_chain()
    from eth_account import Account

    return Account
