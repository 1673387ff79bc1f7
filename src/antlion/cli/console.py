"""Results go to standard output; progress and messages to standard error. Users' text stays text."""

import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Table

from antlion.errors import printable
from antlion.progress import listening

_PLAIN: dict[str, Any] = {"markup": False, "emoji": False, "highlight": False}
results = Console(**_PLAIN)
_messages = Console(stderr=True, **_PLAIN)
if not results.is_terminal:
    results.width = 200  # A file has no edge to wrap a table at.


def say(message: str) -> None:
    _messages.print(printable(message), soft_wrap=True)


def show(line: str = "", style: str | None = None) -> None:
    results.print(printable(line), style=style, soft_wrap=True)


def show_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def shows_on_terminal() -> bool:
    return results.is_terminal and not results.is_dumb_terminal


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int | None = None) -> None:
    show()
    results.print(table_of(header, rows, text_columns))


def table_of(header: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int | None = None) -> Table:
    """Numbers align right; None shows as a dash."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    rows = list(rows)
    for position, title in enumerate(header):
        is_text = position < text_columns if text_columns else any(isinstance(row[position], str) for row in rows)
        table.add_column(printable(title), justify="left" if is_text else "right", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    return table


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}"
    if isinstance(value, int):
        return f"{value:,}"
    return "-" if value is None else printable(value)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def working(bar: bool = True) -> Iterator[None]:
    """Show the library's notes and, on a terminal, a progress bar."""
    logger, handler = logging.getLogger("antlion"), _Notes()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    shown = Progress(*columns, console=_messages, transient=True, disable=not (bar and _messages.is_terminal))
    task = shown.add_task("Starting", total=1)
    try:
        with shown, listening(lambda name, share: shown.update(task, description=name, completed=min(share, 0.999))):
            yield
    finally:
        logger.removeHandler(handler)
