from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import antlion
from antlion.cli.console import say, working


def report(
    path: Annotated[
        Path, Argument(metavar="PATH", help="A model, the folder of `compare` or `reproduce`, or an EVE file.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE.html", help="Where to write the page.")],
    figures: Annotated[Path | None, Option(metavar="DIR", help="Also save each figure there, as PDF.")] = None,
) -> None:
    """Write one page that opens offline."""
    with working():
        antlion.report(path, output, figures)
    say(f"Wrote {output}.")
