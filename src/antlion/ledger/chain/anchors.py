"""What the chain remembers of one gateway's ledger."""

from collections.abc import Callable
from typing import NamedTuple

from antlion.errors import InputError
from antlion.ledger.chain.membership import Membership
from antlion.ledger.errors import ChainError
from antlion.ledger.notes import Head


class Anchors(NamedTuple):
    source: str
    key: bytes
    latest: Head
    history: Callable[[], list[Head]]


def fetch_anchors(membership: Membership) -> Anchors:
    contract = membership.connect()
    gateway = contract.gateway(membership.account)
    if not gateway.size:
        raise InputError(f"Account {gateway.account} has anchored nothing yet; `antlion ledger publish` does that.")
    latest = Head(gateway.size, gateway.root)

    def history() -> list[Head]:
        try:
            return [latest, *(Head(one.size, one.root) for one in contract.publications(gateway))]
        except ChainError:  # The verdict stands without it, though it is less exact.
            return [latest]

    return Anchors(f"account {gateway.account} in contract {contract.address}", gateway.key, latest, history)
