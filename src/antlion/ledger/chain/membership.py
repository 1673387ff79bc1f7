"""Which chain a ledger has joined, and as whom."""

import json
import os
from dataclasses import asdict, astuple, dataclass
from pathlib import Path

from antlion.errors import InputError
from antlion.files import written_whole
from antlion.ledger.chain.accounts import ensure_account, read_account, write_account
from antlion.ledger.chain.contract import Contract, Gateway
from antlion.ledger.folder import ACCOUNT_KEY, MEMBERSHIP, public_key, require_ledger
from antlion.ledger.small_files import read_small


@dataclass(frozen=True)
class Membership:
    rpc: str
    contract: str
    account: str

    def connect(self) -> Contract:
        return Contract(self.rpc, self.contract)


def join(folder: Path, rpc: str, address: str, key_file: Path | None = None) -> Gateway:
    """Store the settings, and an account's key: the one in `key_file`, the one already there, or a new one."""
    key, contract, own = public_key(folder), Contract(rpc, address), folder / ACCOUNT_KEY
    if folder.stat().st_uid != os.geteuid():
        raise InputError(
            f"The sensor could not read files of yours in {folder}. Run this with: sudo -u {folder.owner()}"
        )
    account = read_account(key_file) if key_file else ensure_account(own)
    if account.address == contract.owner():
        raise InputError("That is the key of the contract's owner, which must stay off the gateways. Leave out --key.")
    gateway = contract.gateway(account.address)
    if gateway.size and gateway.key != key.text:
        raise InputError(f"Account {account.address} has anchored another ledger. Each ledger needs its own account.")
    if not own.exists():
        write_account(own, account)
    elif read_account(own).address != account.address:
        raise InputError(f"{own} holds the key of another account. Move it away first, or leave out --key.")
    with written_whole(folder / MEMBERSHIP) as stream:
        # The URL may hold a password.
        os.fchmod(stream.fileno(), 0o600)
        stream.write(json.dumps(asdict(Membership(rpc, contract.address, account.address)), indent=2).encode() + b"\n")
    return gateway


def own_membership(folder: Path) -> Membership:
    require_ledger(folder)
    if not (folder / MEMBERSHIP).is_file():
        raise InputError(f"{folder} has joined no chain; `antlion ledger join` does that.")
    return read_membership(folder / MEMBERSHIP)


def read_membership(path: Path) -> Membership:
    return read_small(path, _parse, f"the {MEMBERSHIP} that `antlion ledger join` writes")


def _parse(text: bytes) -> Membership:
    try:
        membership = Membership(**json.loads(text))
    except (TypeError, RecursionError):
        raise ValueError("not the settings") from None
    if not all(isinstance(value, str) for value in astuple(membership)):
        raise ValueError("not text")
    return membership
