"""What `compare` and `reproduce` share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from antlion.cli.console import show, show_json, show_table
from antlion.cli.report import report


def conclude(results: dict[str, Any], tables: Iterable[Any], folder: Path, as_json: bool) -> None:
    from antlion.reports.page import remove_figures

    if as_json:
        show_json({name: part for name, part in results.items() if name != "runs"})
    else:
        for table in tables:
            show(table.caption, "bold")
            show_table(table.header, table.rows, table.text_columns)
            show()
        for note in results.get("notes", ()):
            show(note)
    remove_figures(folder / "figures")
    report(folder, folder / "report.html", folder / "figures")
