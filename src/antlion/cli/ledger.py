"""The commands on one gateway's own ledger."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from antlion.cli import console, options
from antlion.cli.console import printable, say, show_json, working
from antlion.errors import InputError
from antlion.files import check_output, written_whole

Folder = Annotated[Path, Argument(metavar="DIR", help="The ledger's folder.", show_default=False)]
Last = Annotated[int | None, Option(min=1, metavar="N", help="Only the latest N.")]
Output = Annotated[
    Path | None, Option("--output", "-o", metavar="FILE", help="Where to write.", show_default="standard output")
]


@contextmanager
def checking() -> Iterator[None]:
    """A ledger that was tampered with is a failed check, not bad input."""
    from antlion.ledger.errors import TamperedError

    try:
        yield
    except TamperedError as error:
        say(f"Error: {error}")
        raise Exit(1) from None


def init(folder: Folder) -> None:
    """Make an empty ledger and its signing key."""
    from antlion.ledger.folder import public_key
    from antlion.ledger.writer import create

    with working():
        made = create(folder)
    if not made:
        raise InputError(f"{folder} has a ledger already. Give another folder for a new one.")
    print(public_key(folder).text.decode())


def verify(
    folder: Folder,
    key: Annotated[Path | None, Option(metavar="FILE", help="The public key, kept elsewhere.")] = None,
    checkpoint: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A checkpoint kept elsewhere. Repeatable.")
    ] = None,
    chain: Annotated[Path | None, Option(metavar="FILE", help="The ledger's chain.json, kept elsewhere.")] = None,
    as_json: options.Json = False,
) -> None:
    """Look for tampering, and say where it is. Exits 1 if there is any."""
    from antlion.ledger import verification

    report = verification.verify(folder, key, checkpoint or (), chain)
    if as_json:
        show_json({"intact": not report.problems, **asdict(report)})
    else:
        verdict = "TAMPERED WITH OR DAMAGED" if report.problems else f"{report.entries:,} entries, no tampering found"
        console.show(f"{folder}: {verdict}", "bold")
        for problem in report.problems:
            console.show(f"  {problem}")
        for title, checks in (("Checked", report.checked), ("NOT checked", report.unchecked)):
            for name, detail in checks.items():
                console.show(f"{title}, {name}: {detail}.")
        if not report.problems:
            later = f" after the first {report.witnessed:,} entries" if report.witnessed else ""
            console.show(f"A log that was cut short, or rewritten and signed again,{later} would not show.")
    if report.problems:
        raise Exit(1)


def show(folder: Folder, last: Last = None, as_json: options.Json = False) -> None:
    """List the entries. Exits 1 afterwards if they are not as they were signed."""
    from antlion.ledger.audit import replay
    from antlion.ledger.store import reading

    with checking(), reading(folder) as store:
        start = max(store.size() - last, 0) if last else 0
        records = ((position, entry.record) for position, entry in store.entries(start))
        # Each is printed as it is read: a ledger may be larger than memory.
        if as_json:
            print('{"entries": [', end="")
            for count, (position, record) in enumerate(records):
                print(", " * bool(count) + json.dumps({"entry": position, "record": record}), end="")
            print("]}")
        else:
            for position, record in records:
                print(_line(position, record))
        replay(store, store.tree.frontier(start))


def checkpoint(folder: Folder, output: Output = None) -> None:
    """Export the latest signed checkpoint, to keep away from the gateway."""
    from antlion.ledger.audit import check_may_replace, replay
    from antlion.ledger.merkle import Frontier
    from antlion.ledger.store import reading

    with checking(), reading(folder) as store:
        head = replay(store, Frontier())
        if output:
            check_may_replace(store, head, output)
    _export(head.note, output, folder)


def prove(
    folder: Folder,
    entry: Annotated[str, Argument(metavar="ENTRY", help="An entry's number, or an incident's id.")],
    output: Output = None,
) -> None:
    """Export one entry with a proof that needs only the public key."""
    from antlion.ledger import proofs

    with checking():
        _export(proofs.prove(folder, entry).text, output, folder)


def check(
    proof_file: Annotated[Path, Argument(metavar="PROOF", help="A file that `prove` wrote.")],
    key: Annotated[Path, Option(metavar="FILE", help="The ledger's public key.")],
    as_json: options.Json = False,
) -> None:
    """Check an exported proof, and show its entry. Exits 1 if it fails."""
    from antlion.ledger.folder import read_public_key
    from antlion.ledger.proofs import read_proof

    proof, public = read_proof(proof_file), read_public_key(key)
    if problem := proof.problem(public):
        result: dict[str, Any] = {"valid": False, "problem": problem}
        lines = [f"{proof_file} is NOT valid: {problem}."]
    else:
        name, size, record = public.name.decode(), proof.checkpoint.size, proof.entry.record
        result = {"valid": True, "ledger": name, "size": size, "entry": proof.position, "record": record}
        lines = [f"Valid: ledger {name} signed this as one of {size:,} entries.", _line(proof.position, record)]
    if as_json:
        show_json(result)
    else:
        for line in lines:
            console.show(line)
    raise Exit(1 if problem else 0)


def _line(position: int, record: dict[str, Any]) -> str:
    from antlion.ledger.entries import details

    facts = " | ".join(f"{name}: {value}" for name, value in details(record).items())
    return printable(f"{position:>5} {record.get('timestamp', '-')} {record.get('event_type', 'unreadable')} {facts}")


def _export(text: bytes, output: Path | None, folder: Path) -> None:
    from antlion.ledger.folder import own_files

    if output is None:
        # Signed text has to stay UTF-8, whatever the locale.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        print(text.decode(errors="replace"), end="")
        return
    check_output(output, own_files(folder))
    with written_whole(output) as stream:
        stream.write(text)
    say(f"Wrote {output}.")
