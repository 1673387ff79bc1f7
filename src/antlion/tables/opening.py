"""From what the user named to tables that can be read. A format is known by its content."""

import os
import re
from pathlib import Path
from typing import Any

import polars as pl

from antlion.errors import InputError
from antlion.files import visible_files
from antlion.progress import note
from antlion.tables import lines
from antlion.tables.delimited import DelimitedSource
from antlion.tables.layouts import SIDE_FILES
from antlion.tables.source import Source
from antlion.tables.structured import FrameSource, JsonLinesSource, ParquetSource

_HEAD_BYTES = 1 << 16
_TABLE_NAME = re.compile(r"(.*\.(csv|tsv|parquet|pq|jsonl|ndjson)|.*conn\.(.*\.)?log(\.labeled)?)(\.gz)?", re.I)
_OTHER_FORMATS = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a zip file or a workbook. Unpack it, or save the sheet as CSV in UTF-8",
    (b"\xff\xfe", b"\xfe\xff"): "UTF-16 text. Save it as CSV in UTF-8",
    (
        b"\xd4\xc3\xb2\xa1",
        b"\xa1\xb2",
        b"\x4d\x3c\xb2\xa1",
        b"\n\r\r\n",
    ): "a packet capture. Turn it into a table with `antlion extract`",
    (b"[{", b"[\n", b"[\r", b"[ {"): "a JSON array. Save it as JSON Lines, one object to a line",
}


def open_sources(data: Any) -> list[Source]:
    """`data` is a path, several paths, or a data frame. A folder stands for the tables under it."""
    if isinstance(data, str | os.PathLike):
        data = [data]
    if not isinstance(data, list | tuple):
        return [FrameSource(data.collect() if isinstance(data, pl.LazyFrame) else data)]
    if not data or not all(isinstance(path, str | os.PathLike) for path in data):
        raise InputError("Expected one or more paths, or a polars or pandas data frame.")
    files = []
    for path in map(Path, data):
        files += table_files(path)
        if path.is_dir() and (others := sorted(set(visible_files(path)) - set(files))):
            note(f"Passed over {len(others)} file(s) in {path} that are not tables of data, such as {others[0].name}.")
    return list(map(_open, files))


def table_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"{path} is a pipe or a device, and a table is read more than once. Save it to a file.")
    files = visible_files(path)
    tables = [file for file in files if _TABLE_NAME.fullmatch(file.name)]
    if any("benign" in file.name for file in tables):
        tables = [file for file in tables if file.name not in SIDE_FILES]
    if not tables:
        raise InputError(f"{path} holds no .csv, .tsv, .parquet, .jsonl or conn.log file. Name the files.")
    return tables


def _open(path: Path) -> Source:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"PAR1":
        return ParquetSource(path)
    for starts, what in _OTHER_FORMATS.items():
        if magic.startswith(starts):
            raise InputError(f"{path} is {what}.")
    head = b""
    for piece, _ in lines.pieces(path, _HEAD_BYTES):
        head += piece
        if head.count(b"\n") > 20:
            break
    if head.removeprefix(lines.BOM).lstrip().startswith(b"{"):
        return JsonLinesSource(path)
    return DelimitedSource(path, head)
