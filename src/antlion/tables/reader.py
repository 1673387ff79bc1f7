"""Several sources as one table, with columns found by name and cells settled as numbers or categories."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.progress import advance
from antlion.tables import cells
from antlion.tables.layouts import recognise
from antlion.tables.names import key
from antlion.tables.opening import open_sources
from antlion.tables.source import Block, Origin, Source


@dataclass(frozen=True)
class Wanted:
    """The columns to read, and as what."""

    numbers: Sequence[str] = ()
    categories: Sequence[str] = ()
    either: Sequence[str] = ()
    verbatim: Sequence[str] = ()


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame
    origins: list[Origin]

    def place(self, row: int) -> str:
        for origin in self.origins:
            if row < len(origin.numbers):
                return origin[row]
            row -= len(origin.numbers)
        raise IndexError(row)

    def file_numbers(self) -> np.ndarray:
        numbers: dict[str, int] = {}
        of_blocks = [numbers.setdefault(origin.source, len(numbers)) for origin in self.origins]
        return np.repeat(np.array(of_blocks, np.int32), [len(origin.numbers) for origin in self.origins])


class Reader:
    def __init__(self, data: Any) -> None:
        self._sources = open_sources(data)
        self.name = str(self._sources[0].path)
        self.layout = recognise(self._sources[0].columns)
        spellings: dict[str, str] = {}
        for source in self._sources:
            for name in (*source.columns, *self._from_path(source)):
                spellings.setdefault(key(name), name)
        self.columns = list(spellings.values())

    def lacking(self, names: Sequence[str]) -> list[str]:
        """Those of `names` that some source does not have."""
        return [name for source in self._sources for name in self._lacking(source, names)]

    def blocks(self, wanted: Wanted) -> Iterator[Block]:
        """Blocks with the columns under the names asked for. Memory does not grow with the table."""
        names = [*wanted.numbers, *wanted.categories, *wanted.either, *wanted.verbatim]
        for source in self._sources:
            if lacking := self._lacking(source, names):
                raise InputError(
                    f"{source.path} lacks the column(s) {listed(lacking)}. Add them, or leave that file out."
                )
        text = {key(name) for name in (*wanted.categories, *wanted.verbatim)}
        spelled = {key(name): name for name in names}
        empty = True
        for number, source in enumerate(self._sources):
            own = [name for name in source.columns if key(name) in spelled]
            from_path = {key(name): value for name, value in self._from_path(source).items()}
            absent = spelled.keys() - map(key, own)
            for block in source.blocks(own or source.columns[:1], {name for name in own if key(name) in text}):
                found = {spelled[key(column.name)]: column for column in block.frame if own}
                for name in absent:
                    value = pl.Series([from_path.get(name)], dtype=pl.String)
                    found[spelled[name]] = value.new_from_index(0, block.frame.height)
                empty = False
                yield replace(block, frame=_settle(found, wanted, block))
                advance("Reading", (number + block.share_read) / len(self._sources))
        if empty:
            raise InputError(f"{self.name} has a header but no rows.")

    def read(self, wanted: Wanted) -> Table:
        """The whole table. An `either` column is numeric unless it has words."""
        blocks = list(self.blocks(wanted))
        mixed = {name for block in blocks for name, dtype in block.frame.schema.items() if dtype == pl.String}
        frames = [
            block.frame.with_columns(
                cells.as_category(column)
                for column in block.frame
                if column.name in mixed and column.dtype != pl.String
            )
            for block in blocks
        ]
        table = Table(pl.concat(frames, rechunk=False), [block.origin for block in blocks])
        for name in filter(mixed.__contains__, wanted.either):
            column = table.frame[name]
            numbers = column.cast(pl.Float64, strict=False)
            if cells.is_numeric(column, numbers):
                row = int((column.is_not_null() & numbers.is_null()).arg_true()[0])
                _stray(table.place(row), name, column[row], f"pass --drop {name!r} or --text {name!r}")
        return table

    def _from_path(self, source: Source) -> dict[str, str]:
        return self.layout.from_path(source.path) if self.layout.from_path else {}

    def _lacking(self, source: Source, names: Collection[str]) -> list[str]:
        present = {key(name) for name in (*source.columns, *self._from_path(source), *self.layout.optional)}
        return [name for name in names if key(name) not in present]


def _settle(found: dict[str, pl.Series], wanted: Wanted, block: Block) -> pl.DataFrame:
    settled = {name: found[name] for name in wanted.verbatim}
    for names, as_numbers in ((wanted.numbers, True), (wanted.categories, False), (wanted.either, None)):
        for name in names:
            column = found[name]
            settled[name] = _settle_text(column, as_numbers, block) if column.dtype == pl.String else column
    return pl.DataFrame([column.alias(name) if column.name != name else column for name, column in settled.items()])


def _settle_text(column: pl.Series, as_numbers: bool | None, block: Block) -> pl.Series:
    style = block.style
    may_be_plain = as_numbers is not False and not style.decimal_comma and _all_numbers(column.head(16)) is not None
    if may_be_plain and (numbers := _all_numbers(column)) is not None:
        return numbers
    # Each spelling is worked out once.
    spellings = column.unique().drop_nulls()
    text = cells.tidy(spellings)
    if as_numbers is not False and text.is_in([*cells.BOOLEANS, "0", "1"]).all():
        text = text.replace(cells.BOOLEANS)
    numbers = cells.to_numbers(text, style)
    words = text.is_not_null() & numbers.is_null()

    def first(among: pl.Series) -> tuple[str, str, str]:
        row = int(column.is_in(spellings.filter(among).implode()).arg_true()[0])
        return block.origin[row], column.name, column[row]

    if style.unsure and as_numbers is not False:
        unsure = text.str.contains(f"^{cells.grouped(style.unsure)}$")
        if unsure.any():
            place, name, cell = first(unsure)
            raise InputError(
                f"{place}, column {name!r}: the {style.unsure!r} in {cell!r} could mark decimals or thousands. "
                "Save the table with commas between cells, decimal points and no thousands marks."
            )
    if as_numbers and words.any():
        _stray(*first(words), "leave it empty")
    if as_numbers is False or words.any():
        values = text.zip_with(words, cells.as_category(numbers))
    else:
        values = numbers.cast(pl.Float32)
    if spellings.is_empty():
        return column.cast(values.dtype)
    if values.equals(spellings, check_dtypes=True):
        return column
    return column.replace_strict(spellings, values, default=None, return_dtype=values.dtype)


def _all_numbers(column: pl.Series) -> pl.Series | None:
    numbers = column.cast(pl.Float32, strict=False)
    return numbers if numbers.null_count() == column.null_count() else None


def _stray(place: str, name: str, cell: str, way_out: str) -> NoReturn:
    raise InputError(
        f"{place}, column {name!r}: {cell[:60]!r} is not a number, as the rest of that column is. "
        f"Correct the cell, or {way_out}."
    )
