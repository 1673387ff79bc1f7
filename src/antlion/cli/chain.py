"""The commands that share ledgers over a chain."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from antlion.cli import options
from antlion.cli.console import say, show, show_json, show_table
from antlion.cli.ledger import Folder, Last, checking

Rpc = Annotated[str, Option(metavar="URL", help="A node's JSON-RPC address.")]
ContractAddress = Annotated[str, Option(metavar="ADDRESS", help="What `deploy` printed.")]
OwnerKey = Annotated[Path, Option(metavar="FILE", help="The file with the owner's account key.")]
Account = Annotated[str, Argument(metavar="ACCOUNT", help="What `join` printed on the gateway.")]


def account(key: Annotated[Path, Argument(metavar="FILE", help="The file for the key.")]) -> None:
    """Print an account's address, after making its key if there is none."""
    from antlion.ledger.chain.accounts import ensure_account

    print(ensure_account(key).address)


def deploy(rpc: Rpc, key: OwnerKey) -> None:
    """Create the contract, and print its address."""
    from antlion.ledger.chain.accounts import read_account
    from antlion.ledger.chain.contract import Contract

    print(Contract.deploy(rpc, read_account(key)).address)


def admit(
    gateway: Account,
    rpc: Rpc,
    contract: ContractAddress,
    key: OwnerKey,
    name: Annotated[str, Option(metavar="TEXT", help="What peers call it. The chain keeps this for good.")] = "",
) -> None:
    """Let a gateway publish."""
    from antlion.ledger.chain.accounts import read_account
    from antlion.ledger.chain.contract import Contract

    Contract(rpc, contract).admit(read_account(key), gateway, name)
    say(f"Admitted {gateway}.")


def revoke(gateway: Account, rpc: Rpc, contract: ContractAddress, key: OwnerKey) -> None:
    """Stop a gateway from publishing. What it has published stays."""
    from antlion.ledger.chain.accounts import read_account
    from antlion.ledger.chain.contract import Contract

    Contract(rpc, contract).revoke(read_account(key), gateway)
    say(f"Revoked {gateway}.")


def join(
    folder: Folder,
    rpc: Rpc,
    contract: ContractAddress,
    key: Annotated[Path | None, Option(metavar="FILE", help="An account's key.", show_default="a new one")] = None,
) -> None:
    """Set the chain that a ledger publishes to, and print the gateway's account."""
    from antlion.ledger.chain import membership

    with checking():
        gateway = membership.join(folder, rpc, contract, key)
    print(gateway.account)
    say(f"{folder} has joined." + " The contract's owner has yet to admit this account." * (not gateway.admitted))


def publish(folder: Folder) -> None:
    """Anchor the latest checkpoint, and share the summaries that the chain lacks."""
    from antlion.ledger.chain import publishing

    with checking():
        done = publishing.publish(folder)
    show(f"The chain has anchored all {done.anchored:,} entries. {done.shared:,} new incident(s) shared.")


def peers(folder: Folder, last: Last = None, as_json: options.Json = False) -> None:
    """Show what each other member saw. Exits 1 if any of it fails its check."""
    from antlion.ledger.chain import peers as others

    gateways = others.peers(folder, last)
    if as_json:
        show_json({"gateways": gateways})
    elif not gateways:
        show("No other gateway has been admitted.")
    else:
        for gateway in gateways:
            _show_gateway(gateway)
    raise Exit(int(any("problem" in one for gateway in gateways for one in gateway["incidents"])))


def _show_gateway(gateway: dict) -> None:
    title = " ".join(filter(None, (gateway["account"], gateway["name"], "(revoked)" * (not gateway["admitted"]))))
    show(f"{title}: {gateway['anchored']:,} entries anchored", "bold")
    if proved := [one for one in gateway["incidents"] if "problem" not in one]:
        # As text, since a port takes no thousands separator.
        show_table(list(proved[0]), ([None if fact is None else str(fact) for fact in one.values()] for one in proved))
    for one in gateway["incidents"]:
        if "problem" in one:
            show(f"Entry {one['entry']} FAILED its check: {one['problem']}.")
    show()
