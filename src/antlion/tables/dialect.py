"""Work out from the start of a delimited file how it was saved: separator, header and decimal mark."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from antlion.errors import InputError
from antlion.tables.cells import NumberStyle, grouped
from antlion.tables.layouts import missing_header
from antlion.tables.lines import BOM
from antlion.tables.names import tidy_header

ZEEK_PADDING = b"   "
"""IoT-23 joins its labels to a tab-separated log with three spaces."""

NUMBER = re.compile(r"\s*[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?\s*")
_SAMPLE_ROWS = 50


@dataclass(frozen=True)
class Dialect:
    separator: str
    columns: list[str]
    header: list[str]
    """The header's cells as they stand, to know it if it comes again; empty if there is none."""
    first_row: list[str]
    data_offset: int
    data_line: int
    style: NumberStyle
    zeek: bool = False
    padded: bool = False


class _Row(NamedTuple):
    cells: list[str]
    end_line: int


def sniff(head: bytes, path: Path) -> Dialect:
    lines = head.removeprefix(BOM).splitlines(keepends=True)
    if head.startswith(b"#separator"):
        return _zeek(lines, path)
    text = [decode(line, f"{path}, line {number}") for number, line in enumerate(lines[: 4 * _SAMPLE_ROWS], 1)]
    separator = max(",;\t|", key=lambda mark: _regularity(text, mark))
    rows = _rows(text, separator)
    if not rows:
        raise InputError(f"{path} is empty.")
    width = _usual_width([len(row.cells) for row in rows])
    # A title above the header fills few of the columns, if any.
    top = next((i for i, row in enumerate(rows) if 2 * sum(map(bool, row.cells)) > width), 0)
    if top + 2 < len(rows) and _is_title(*(row.cells for row in rows[top : top + 3])):
        top += 1
    header, below = rows[top].cells, rows[top + 1 :]
    names, data_line = header, rows[top].end_line
    if _is_data(header):
        names, header, below, data_line = list(missing_header(header)), [], rows[top:], data_line - 1
        if not names:
            raise InputError(f"{path} has no header: its first row holds numbers. Add a row of column names.")
    offset = len(BOM) * head.startswith(BOM) + sum(map(len, lines[:data_line]))
    style = _number_style(head[offset:].decode(errors="replace"), separator)
    first_row = below[0].cells if below else []
    return Dialect(separator, tidy_header(names, path), header, first_row, offset, data_line + 1, style)


def decode(line: bytes, place: str) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        raise InputError(f"{place}: this is not UTF-8 text. Save the table as CSV in UTF-8.") from None


def _zeek(lines: list[bytes], path: Path) -> Dialect:
    fields = next((line for line in lines if line.startswith(b"#fields\t")), None)
    if fields is None:
        raise InputError(f"{path} starts as a Zeek log but has no tab-separated #fields line. Restore it.")
    names = decode(fields.replace(ZEEK_PADDING, b"\t"), str(path)).split("\t")[1:]
    comments = next((i for i, line in enumerate(lines) if not line.startswith(b"#")), len(lines))
    offset = sum(map(len, lines[:comments]))
    columns = tidy_header(names, path)
    return Dialect("\t", columns, [], [], offset, comments + 1, NumberStyle(), True, ZEEK_PADDING in fields)


def _rows(lines: list[str], separator: str) -> list[_Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = (_Row([cell.strip() for cell in cells], reader.line_num) for cells in reader)
    try:
        return list(islice((row for row in rows if any(row.cells)), _SAMPLE_ROWS))
    except csv.Error:
        return [_Row(line.strip().split(separator), number) for number, line in enumerate(lines, 1)]


def _usual_width(widths: list[int]) -> int:
    counts = Counter(widths)
    return max(counts, key=lambda width: (width > 1, counts[width], width), default=1)


def _regularity(lines: list[str], separator: str) -> tuple[float, int]:
    """The right separator cuts most lines into the same number of cells."""
    if not any(separator in line for line in lines):
        return 0, 1
    widths = [len(row.cells) for row in _rows(lines, separator)]
    width = _usual_width(widths)
    share = widths.count(width) / max(len(widths), 1)
    return (share, width) if width > 1 and (share > 0.3 or widths[0] > 1) else (-1, 1)


def _is_title(first: list[str], second: list[str], third: list[str]) -> bool:
    """Words with commas in them, above a full row of names, above a row with numbers."""
    names = all(second) and not any(map(NUMBER.fullmatch, second)) and len(second) == len(third)
    prose = len(first) != len(second) or (
        all(" " in cell for cell in first) and not any(" " in cell for cell in second)
    )
    return prose and names and any(map(NUMBER.fullmatch, third))


def _is_data(cells: list[str]) -> bool:
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
    # pandas names columns 0, 1, 2, ... when nobody else does.
    counting = any(numbers == [str(i + first) for i in range(len(numbers))] for first in (0, 1))
    return 2 * len(numbers) > len(cells) and not counting


def _number_style(data: str, separator: str) -> NumberStyle:
    if separator == "," and '"' not in data and "." in data:
        return NumberStyle(thousands=",")
    try:
        rows = list(csv.reader(io.StringIO(data), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        rows = []
    cells = "\n".join(map("\n".join, rows))

    def evidence(mark: str) -> int:
        """How many cells use `mark` in a way that only a decimal mark can be used."""
        other = ",.".replace(mark, "")
        decimal = rf"(?!{grouped(mark)} *$)([+-]?\d*|{grouped(other)})[{mark}]\d+([eE][+-]?\d+)?"
        return len(re.findall(rf"^{decimal} *$", cells, re.MULTILINE))

    points, commas = evidence("."), evidence(",")
    if commas > points:
        return NumberStyle(decimal_comma=True, thousands=".")
    if points:
        return NumberStyle(thousands=",")
    return NumberStyle(decimal_comma=separator != ",", unsure="." if separator == ";" else ",")
