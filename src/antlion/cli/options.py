"""Arguments and options that several commands share."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from antlion.errors import InputError

Data = Annotated[list[Path], Argument(metavar="DATA...", help="Tables, or folders of them.", show_default=False)]
Captures = Annotated[
    list[Path],
    Argument(metavar="CAPTURE...", help="Captures, or folders of them; - is standard input.", show_default=False),
]
TableOutput = Annotated[Path, Option("--output", "-o", metavar="OUT", help="CSV, or Parquet by its suffix.")]
HomeNet = Annotated[
    list[str] | None, Option(metavar="CIDR", help="A local network, if not the private ranges. Repeatable.")
]
ModelPath = Annotated[Path, Argument(metavar="MODEL", help="A model that `train` wrote.", show_default=False)]
Label = Annotated[str | None, Option(metavar="COL", help="The column that holds the class.")]
Normal = Annotated[list[str] | None, Option(metavar="NAME", help="A class that is normal traffic. Repeatable.")]
Drop = Annotated[list[str] | None, Option(metavar="COL", help="Leave this column out. Repeatable.")]
Keep = Annotated[list[str] | None, Option(metavar="COL", help="Keep a column that the audit drops. Repeatable.")]
Text = Annotated[list[str] | None, Option(metavar="COL", help="Read this column as categories. Repeatable.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same result.")]
Jobs = Annotated[int | None, Option(min=1, metavar="N", help="Threads.", show_default="every core")]
Cluster = Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler, such as tcp://HOST:8786.")]
Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where to write. Give it again to resume.")]
Split = Annotated[
    str | None,
    Option(
        metavar="HOW",
        help="stratified, ordered, group:COL or group:COL=VALUE.",
        show_default="stratified; ordered for N-BaIoT",
    ),
]
Population = Annotated[int | None, Option(min=2, metavar="N", help="Agents in the swarm.", show_default="the method's")]
Iterations = Annotated[
    int | None, Option(min=0, metavar="N", help="Length of the search.", show_default="the method's")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}
_NUMBER = r"\d+(?:\.\d+)?"


def columns(label: str | None, *names: list[str] | None) -> dict[str, Any]:
    """What --label, --normal, --drop, --keep and --text said, as keywords."""
    return {"label": label} | {
        key: given or () for key, given in zip(("normal", "drop", "keep", "text"), names, strict=True)
    }


def duration(text: str, option: str) -> float:
    """Seconds, from such as 90, 90s, 1h30m or 3d."""
    parts = re.findall(f"({_NUMBER})([smhdw]?)", text) if re.fullmatch(f"{_NUMBER}|({_NUMBER}[smhdw])+", text) else []
    if not (seconds := sum(float(number) * _SECONDS[unit] for number, unit in parts)):
        raise InputError(f"{option} takes a time such as 30s, 10m, 12h or 3d, not {text!r}.")
    return seconds
