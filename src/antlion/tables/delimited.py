"""CSV, TSV and Zeek logs, a piece at a time.

polars parses every piece. A piece with blank lines, a repeated header or ragged rows is first put in order
line by line, so that only untidy parts of a file pay for it.
"""

import csv
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, compress
from pathlib import Path

import numpy as np
import polars as pl

from antlion.errors import InputError
from antlion.progress import note
from antlion.tables import lines
from antlion.tables.dialect import NUMBER, ZEEK_PADDING, decode, sniff
from antlion.tables.names import key
from antlion.tables.source import Block, Origin


class DelimitedSource:
    def __init__(self, path: Path, head: bytes) -> None:
        self.path = path
        self._dialect = sniff(head, path)
        self.columns = self._dialect.columns
        self._separator = self._dialect.separator.encode()
        header = pl.Series(self._dialect.header, dtype=pl.String)
        is_word = (header != "") & header.str.replace(",", ".").cast(pl.Float32, strict=False).is_null()
        self._named_by_words = set(compress(self.columns, is_word))

    def blocks(self, wanted: Sequence[str], text: Collection[str]) -> Iterator[Block]:
        dialect = self._dialect
        first_row = zip(self.columns, dialect.first_row, strict=False)
        wordy = {*text, *(name for name, cell in first_row if cell and not NUMBER.fullmatch(cell))}
        line, self._empty_rows = dialect.data_line, 0
        for data, share in lines.pieces(self.path, lines.PIECE_BYTES, dialect.data_offset, not dialect.zeek):
            if dialect.padded:
                data = data.replace(ZEEK_PADDING, b"\t")
            frame = self._parse_if_tidy(data, wanted, wordy)
            numbers: Sequence[int]
            if frame is None:
                tidied, numbers = self._put_in_order(data, line)
                line += data.count(b"\n")
                if not numbers:
                    continue
                frame = self._as_numbers(tidied, wanted, wordy)
                if frame is None:
                    frame = self._as_text(tidied, wanted, wordy)
            else:
                numbers = range(line, line + frame.height)
                line += frame.height
            yield Block(frame, Origin(str(self.path), "line", numbers), dialect.style, share)
        if self._empty_rows:
            note(f"{self.path}: passed over {self._empty_rows:,} row(s) in which every cell is empty.")

    def _as_numbers(self, data: bytes, wanted: Sequence[str], wordy: set[str]) -> pl.DataFrame | None:
        """Parse all but the `wordy` columns as numbers, if they are."""
        # polars would take the point in 1.234 for a decimal mark, whatever the file means by it.
        if not (self._dialect.style.decimal_comma and b"." in data):
            with suppress(pl.exceptions.ComputeError):
                return self._read(data, wanted, wordy)
        return None

    def _as_text(self, data: bytes, wanted: Sequence[str], wordy: set[str]) -> pl.DataFrame:
        """Also add to `wordy` the columns that need this."""
        frame = self._read(data, wanted, self.columns)
        unparsed = frame.select(pl.all().cast(pl.Float32, strict=False).null_count() > pl.all().null_count())
        wordy.update(name for name in wanted if unparsed[name][0])
        return frame

    def _read(self, data: bytes, wanted: Sequence[str], text: Collection[str]) -> pl.DataFrame:
        text = set(text)
        positions = {name: position for position, name in enumerate(self.columns)}
        return pl.read_csv(
            data,
            has_header=False,
            separator=self._dialect.separator,
            quote_char=None if self._dialect.zeek else '"',
            schema={name: pl.String if name in text else pl.Float32 for name in self.columns},
            columns=[positions[name] for name in wanted],
            decimal_comma=self._dialect.style.decimal_comma,
        )

    def _parse_if_tidy(self, data: bytes, wanted: Sequence[str], wordy: set[str]) -> pl.DataFrame | None:
        if self._has_odd_lines(data):
            return None
        try:
            frame = self._as_numbers(data, wanted, wordy)
            if self._may_repeat_header(data, frame):
                return None
            if frame is None:
                frame = self._as_text(data, wanted, wordy)
        except pl.exceptions.PolarsError:
            return None
        quoted = b'"' in data and not self._dialect.zeek
        if quoted and frame.height != data.count(b"\n", 0, len(data) - 1) + 1:
            return None
        # polars pads short rows, and overlooks long ones when it skips columns, so count the cells.
        if _count_separators(data, self._separator, quoted) != frame.height * (len(self.columns) - 1):
            return None
        may_have_blank_rows = all(
            column.has_nulls() or (column.dtype == pl.String and (column.str.strip_chars() == "").any())
            for column in frame
        )
        return None if may_have_blank_rows else frame

    def _has_odd_lines(self, data: bytes) -> bool:
        if self._dialect.zeek:
            return data.startswith(b"#") or b"\n#" in data
        return b'"' in data and self._separator + b' "' in data

    def _may_repeat_header(self, data: bytes, parsed: pl.DataFrame | None) -> bool:
        if parsed is not None and any(c.dtype != pl.String and c.name in self._named_by_words for c in parsed):
            return False  # That column's name would not have passed for a number.
        longest_name = max(self._dialect.header, key=len, default="").encode()
        return bool(longest_name) and longest_name.lower() in data.lower()

    def _put_in_order(self, data: bytes, first_line: int) -> tuple[bytes, list[int]]:
        """The rows that hold data, and their line numbers. A row of the wrong width is an error."""
        separator, width = self._separator, len(self.columns)
        header = [key(cell) for cell in self._dialect.header]
        numbered = enumerate(data.split(b"\n"), first_line)
        rows, numbers = [], []
        for number, line in numbered:
            line = line.removeprefix(lines.BOM).rstrip(b"\r")
            if self._dialect.zeek and line.startswith(b"#"):
                continue
            # With one column, "" is how a missing value is written.
            if not line.strip(b' \t"' + separator) and not (width == 1 and line == b'""'):
                self._empty_rows += separator in line
                continue
            place = f"{self.path}, line {number}"
            if b'"' in line and not self._dialect.zeek:
                cells = self._quoted_cells(chain([line], (more for _, more in numbered)), place)
                line = separator.join(b'"%s"' % cell.replace('"', '""').encode() for cell in cells[:width])
            else:
                cells = decode(line, place).split(self._dialect.separator)
                line = line.rsplit(separator, len(cells) - width)[0] if len(cells) > width else line
            if header and all(key(cell) == name for cell, name in zip(cells, header, strict=False)):
                continue
            if len(cells) < width or any(cell.strip() for cell in cells[width:]):
                raise InputError(
                    f"{place}: {len(cells)} cells, where the table has {width} columns. Mend or remove that line."
                )
            rows.append(line)
            numbers.append(number)
        return b"\n".join(rows), numbers

    def _quoted_cells(self, following: Iterator[bytes], place: str) -> list[str]:
        text = (decode(line, place) + "\n" for line in following)
        try:
            return next(csv.reader(text, delimiter=self._dialect.separator, skipinitialspace=True, strict=True))
        except csv.Error as error:
            raise InputError(f"{place}: a quoted cell is not closed properly ({error}). Mend it.") from None


def _count_separators(data: bytes, separator: bytes, quoted: bool) -> int:
    array = np.frombuffer(data, np.uint8)
    if quoted:
        return int(np.count_nonzero((array == ord(separator)) & ~np.logical_xor.accumulate(array == ord('"'))))
    # In parts that fit the processor's cache.
    return sum(int(np.count_nonzero(part == ord(separator))) for part in np.array_split(array, 1 + (len(array) >> 18)))
