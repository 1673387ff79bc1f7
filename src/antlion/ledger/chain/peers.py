"""What the other members saw. Any of them may be in an intruder's hands."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from antlion.ledger.chain.contract import Contract, Gateway, Publication
from antlion.ledger.chain.membership import own_membership
from antlion.ledger.entries import summary_in
from antlion.ledger.merkle import includes, leaf_hash
from antlion.ledger.notes import PublicKey
from antlion.ledger.summaries import read_summary


def peers(folder: Path, last: int | None = None) -> list[dict[str, Any]]:
    """Each other gateway, with its incidents, oldest first. One that fails a check has only a `problem`."""
    membership = own_membership(folder)
    contract = membership.connect()
    return [
        {
            "account": gateway.account,
            "name": gateway.name.decode(errors="replace"),
            "admitted": gateway.admitted,
            "anchored": gateway.size,
            "incidents": list(islice(_incidents(contract, gateway), last))[::-1],
        }
        for gateway in contract.gateways()
        if gateway.account.lower() != membership.account.lower()
    ]


def _incidents(contract: Contract, gateway: Gateway) -> Iterator[dict[str, Any]]:
    for publication in contract.publications(gateway):
        signed = _is_signed(publication, gateway.key)
        for position, leaf, path in reversed(publication.shared):
            if not signed:
                facts = {"problem": "the gateway's key did not sign the anchored root"}
            elif not includes(publication.root, publication.size, position, leaf_hash(leaf), path):
                facts = {"problem": "the anchored root does not hold it"}
            else:
                facts = read_summary(summary_in(leaf)) or {"problem": "it is not a summary"}
            yield {"entry": position, **facts}


def _is_signed(publication: Publication, key: bytes) -> bool:
    try:
        checkpoint = PublicKey.parse(key).open(publication.note)
    except ValueError:
        return False
    return checkpoint is not None and (checkpoint.size, checkpoint.root) == (publication.size, publication.root)
