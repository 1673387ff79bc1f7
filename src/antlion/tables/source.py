"""What every kind of table offers: named columns, in blocks of rows."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import polars as pl

from antlion.tables.cells import NumberStyle


@dataclass(frozen=True)
class Origin:
    """Where the rows of a block stand in their file."""

    source: str
    unit: str
    numbers: Sequence[int]

    def __getitem__(self, row: int) -> str:
        return f"{self.source}, {self.unit} {self.numbers[row]}"


@dataclass(frozen=True)
class Block:
    """Columns are float32 or, if there is any doubt, the text as it stands."""

    frame: pl.DataFrame
    origin: Origin
    style: NumberStyle = NumberStyle()  # noqa: RUF009 (it is frozen)
    share_read: float = 1.0


class Source(Protocol):
    path: Path
    columns: list[str]

    def blocks(self, wanted: Sequence[str], text: Collection[str]) -> Iterator[Block]:
        """The `wanted` columns, with those in `text` left as text."""
        ...
