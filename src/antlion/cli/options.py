"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]
