"""The command line. Commands import what they need when they run, so that `--help` is quick."""

import io
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from antlion import __version__
from antlion.cli import (
    chain,
    compare,
    demo,
    evaluate,
    extract,
    inspect,
    learn,
    ledger,
    predict,
    report,
    reproduce,
    simulate,
    train,
    watch,
)
from antlion.cli.console import say
from antlion.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
for command in (
    demo.demo,
    inspect.inspect,
    train.train,
    predict.predict,
    evaluate.evaluate,
    compare.compare,
    reproduce.reproduce,
    report.report,
    extract.extract,
    learn.learn,
    watch.watch,
    simulate.simulate,
):
    app.command()(command)

_ledger = typer.Typer(no_args_is_help=True, help="Keep, check and share the tamper-evident record of incidents.")
for local in (ledger.init, ledger.verify, ledger.show, ledger.checkpoint, ledger.prove, ledger.check):
    _ledger.command(rich_help_panel="On one gateway")(local)
for shared in (chain.account, chain.deploy, chain.admit, chain.revoke, chain.join, chain.publish, chain.peers):
    _ledger.command(rich_help_panel="Among gateways")(shared)
app.add_typer(_ledger, name="ledger")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"antlion {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find intrusions in IoT network traffic with small, swarm-selected feature sets."""


def main() -> None:
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # Spinning threads crawl on a busy machine.
    # Leave by an exception, so that a half-written output is removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="antlion")
    except InputError as error:
        _fail(str(error))
    except UnicodeEncodeError as error:
        _fail(f"{error.object[:80]!r} is not valid UTF-8. Check the encoding of the command line.")
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")


def _fail(message: str) -> NoReturn:
    say(f"Error: {message}")
    sys.exit(2)
