"""Tables whose cells already have types: Parquet, JSON Lines and data frames."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs

from antlion.errors import InputError
from antlion.tables import lines
from antlion.tables.names import tidy_header
from antlion.tables.source import Block, Origin

_BLOCK_CELLS = 1 << 22


class ParquetSource:
    def __init__(self, path: Path) -> None:
        self.path = path
        with _explained(path, "Parquet"):
            self._table = _flatten(pl.scan_parquet(path, glob=False, hive_partitioning=False))
            self._names = self._table.collect_schema().names()
        self.columns = tidy_header(self._names, path)

    def blocks(self, wanted: Sequence[str], text: Collection[str]) -> Iterator[Block]:
        renames = dict(zip(self._names, self.columns, strict=True))
        table = self._table.rename(renames).select(cs.by_name(wanted))
        size = max(_BLOCK_CELLS // len(wanted), 1)
        with _explained(self.path, "Parquet"):
            height = table.select(pl.len()).collect().item()
            frames = table.collect_batches(chunk_size=size) if height > size else [table.collect()]
            done = 0
            for frame in frames:
                origin = Origin(str(self.path), "row", range(done + 1, done + frame.height + 1))
                done += frame.height
                if frame.height:
                    yield Block(_plain(frame, text), origin, share_read=done / height)


class JsonLinesSource:
    """A key that a row lacks is a missing value, so only the whole file tells what columns there are."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._schemas = []
        names: dict[str, None] = {}
        with _explained(path, "JSON Lines, one object to a line"):
            for data, _ in self._pieces():
                self._schemas.append(pl.scan_ndjson(data, infer_schema_length=None).collect_schema())
                names |= dict.fromkeys(_flatten(pl.LazyFrame(schema=self._schemas[-1])).collect_schema())
                self.columns = tidy_header(names, path)
        self._renames = dict(zip(names, self.columns, strict=True))

    def blocks(self, wanted: Sequence[str], text: Collection[str]) -> Iterator[Block]:
        done = 0
        with _explained(self.path, "JSON Lines, one object to a line"):
            for (data, share), schema in zip(self._pieces(), self._schemas, strict=True):
                table = _flatten(pl.read_ndjson(data, schema=schema).lazy())
                frame = table.rename(self._renames, strict=False).collect()
                frame = frame.with_columns(pl.lit(None).alias(name) for name in wanted if name not in frame)
                origin = Origin(str(self.path), "record", range(done + 1, done + frame.height + 1))
                done += frame.height
                yield Block(_plain(frame.select(cs.by_name(wanted)), text), origin, share_read=share)

    def _pieces(self) -> Iterator[tuple[bytes, float]]:
        for data, share in lines.pieces(self.path, lines.PIECE_BYTES // 2):
            if not data.isspace():
                yield _as_strict_json(data.removeprefix(lines.BOM)), share


class FrameSource:
    """A polars or pandas data frame. Only the wanted columns are converted."""

    path = Path("the data frame")

    def __init__(self, frame: Any) -> None:
        if not isinstance(frame, pl.DataFrame) and not (hasattr(frame, "iloc") and hasattr(frame, "columns")):
            raise InputError(f"Expected paths, or a polars or pandas data frame, not {type(frame).__name__}.")
        self._frame = frame
        self.columns = tidy_header(map(str, frame.columns), self.path)

    def blocks(self, wanted: Sequence[str], text: Collection[str]) -> Iterator[Block]:
        positions = {name: position for position, name in enumerate(self.columns)}
        frame = pl.DataFrame(
            [_plain_column(self._column(positions[name]).alias(name), name in text) for name in wanted]
        )
        if frame.height:
            yield Block(frame, Origin(str(self.path), "row", range(frame.height)))

    def _column(self, position: int) -> pl.Series:
        if isinstance(self._frame, pl.DataFrame):
            return self._frame.to_series(position)
        return _from_pandas(self._frame.iloc[:, position])


def _as_strict_json(data: bytes) -> bytes:
    """Python writes NaN and Infinity, which JSON lacks."""
    if b"NaN" not in data and b"Infinity" not in data:
        return data
    stand_ins = {b"NaN": b"null", b"Infinity": b"1e300"}
    return re.sub(rb'"(?:[^"\\]|\\.)*"|NaN|Infinity', lambda found: stand_ins.get(found[0], found[0]), data)


def _from_pandas(column: Any) -> pl.Series:
    """polars' own conversion needs pyarrow."""
    values = column.to_numpy()
    if values.dtype.kind in "Mm":
        return pl.Series(values.astype(f"{values.dtype.kind}8[us]"))
    if values.dtype.kind in "biuf":
        return pl.Series(values, nan_to_null=True)
    return pl.Series(column.astype("string").to_numpy(dtype=object, na_value=None).tolist(), dtype=pl.String)


def _flatten(table: pl.LazyFrame) -> pl.LazyFrame:
    while nested := [name for name, dtype in table.collect_schema().items() if dtype == pl.Struct]:
        table = table.unnest(cs.by_name(nested), separator=".")
    return table


def _plain(frame: pl.DataFrame, text: Collection[str]) -> pl.DataFrame:
    return pl.DataFrame([_plain_column(column, column.name in text) for column in frame])


def _plain_column(column: pl.Series, as_text: bool) -> pl.Series:
    if column.dtype == pl.Duration:
        column = column.dt.total_nanoseconds() / 1e9
    if (column.dtype.is_numeric() or column.dtype == pl.Boolean) and not as_text:
        return column if column.dtype == pl.Float32 else column.cast(pl.Float32)
    if column.dtype.is_float():
        column = column.fill_nan(None)
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
        return pl.Series(column.name, [None if cell is None else str(cell) for cell in column.to_list()], pl.String)
    return column.cast(pl.String)


@contextmanager
def _explained(path: Path, form: str) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0][:200]
        raise InputError(f"{path} cannot be read as {form} ({cause}). Mend it or export it again.") from error
