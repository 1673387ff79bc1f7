"""Anchoring checkpoints and sharing summaries.

The contract is the only record of how far a gateway has got, so no crash or retry can skip an entry or repeat one.
"""

from itertools import islice
from pathlib import Path
from typing import NamedTuple

from antlion.ledger.audit import extends, replay
from antlion.ledger.chain.accounts import read_account
from antlion.ledger.chain.contract import Gateway, Shared
from antlion.ledger.chain.membership import own_membership
from antlion.ledger.errors import ChainError, TamperedError
from antlion.ledger.folder import ACCOUNT_KEY
from antlion.ledger.notes import Checkpoint, Head
from antlion.ledger.proofs import Proof
from antlion.ledger.small_files import locked
from antlion.ledger.store import Store, reading


class Published(NamedTuple):
    anchored: int
    """The entries that the chain now covers."""
    shared: int
    """The summaries that this call added."""


def publish(folder: Path) -> Published:
    """Bring the chain up to date with the ledger."""
    contract = own_membership(folder).connect()
    account, most, total = read_account(folder / ACCOUNT_KEY), contract.most_shared(), 0
    # Two publishers would race for the account's next nonce.
    with locked(folder / ACCOUNT_KEY):
        while True:
            gateway = contract.gateway(account.address)
            if not gateway.admitted:
                raise ChainError(f"Account {account.address} is not a member. Ask the contract's owner to admit it.")
            with reading(folder) as store:
                head = store.head()
                _check_extends(store, head, gateway)
                if not total:
                    # Once for the whole backlog: an alert whose summary was blanked must not pass as nothing to share.
                    replay(store, store.tree.frontier(gateway.shared))
                consistency = store.tree.consistency(gateway.size, head.size)
                shared = _unshared(store, head, gateway.shared, most)
            if shared or head.size > gateway.size:
                contract.publish(account, store.key, head, consistency, shared)
            total += len(shared)
            if len(shared) < most:
                return Published(head.size, total)


def _check_extends(store: Store, head: Checkpoint, gateway: Gateway) -> None:
    """The contract would refuse too, but could not say why."""
    if gateway.size and (gateway.key != store.key.text or not extends(store, head, Head(gateway.size, gateway.root))):
        raise TamperedError(store.folder, f"it does not extend the {gateway.size:,} entries that the chain has")


def _unshared(store: Store, head: Checkpoint, start: int, most: int) -> list[Shared]:
    alerts = ((position, entry) for position, entry in store.entries(start) if entry.summary)
    proofs = (Proof.of(store, head, position, entry) for position, entry in islice(alerts, most))
    return [Shared(proof.position, proof.entry.leaf, proof.path) for proof in proofs]
