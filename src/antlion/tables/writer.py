"""Write a table block by block, as CSV or Parquet by the file's suffix."""

import gzip
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl
from polars.io.plugins import register_io_source

from antlion.files import written_whole

_FORMULA = r"^[\t\r\n]|^\s*[=+\-@\uff1d\uff0b\uff0d\uff20]"
_PLAIN_NUMBER = r"^[+-]?\d+(\.\d+)?$"


def write_table(frames: Iterator[pl.DataFrame], path: Path) -> int:
    """Returns the number of rows."""
    rows = 0

    def counted() -> Iterator[pl.DataFrame]:
        nonlocal rows
        for frame in frames:
            rows += frame.height
            yield frame

    name = path.name.lower()
    with written_whole(path) as stream:
        if name.endswith((".parquet", ".pq")):
            _write_parquet(counted(), stream)
        else:
            separator = "\t" if name.removesuffix(".gz").endswith(".tsv") else ","
            packer = gzip.GzipFile("", "wb", 6, stream, mtime=0) if name.endswith(".gz") else nullcontext(stream)
            with packer as out:
                for number, frame in enumerate(counted()):
                    out.write(_as_csv(frame, separator, header=number == 0).encode())
    return rows


def _as_csv(frame: pl.DataFrame, separator: str, header: bool) -> str:
    """A leading apostrophe keeps a spreadsheet from running a cell as a formula."""
    text = pl.col(pl.String)
    # A spreadsheet set to semicolons starts a new cell at one, whatever the quotes say.
    inner = text.str.replace_all(r"([;\t\r\n])(\s*[=+\-@])", "$1'$2")
    is_formula = text.str.contains(_FORMULA) & ~text.str.contains(_PLAIN_NUMBER)
    safe = frame.with_columns(pl.when(is_formula).then("'" + inner).otherwise(inner).name.keep())
    return safe.write_csv(separator=separator, include_header=header)


def _write_parquet(frames: Iterator[pl.DataFrame], stream: IO[bytes]) -> None:
    first = next(frames)
    failures: list[BaseException] = []

    def source(*_: Any) -> Iterator[pl.DataFrame]:
        # polars would wrap an error from here in one of its own.
        try:
            yield from chain([first], frames)
        except Exception as error:
            failures.append(error)

    register_io_source(source, schema=first.schema).sink_parquet(stream)
    if failures:
        raise failures[0]
