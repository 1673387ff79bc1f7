"""A text file, gzipped or not, in pieces that end where lines do."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import IO

from antlion.errors import InputError
from antlion.tables.limits import MAX_LINE_BYTES

PIECE_BYTES = 1 << 24
BOM = b"\xef\xbb\xbf"


def pieces(path: Path, size: int, skip: int = 0, quoted: bool = False) -> Iterator[tuple[bytes, float]]:
    """Yield pieces of about `size` bytes after the first `skip`, each with the share of the file read.

    With `quoted`, a line break inside quotes does not end a piece.
    """
    total = path.stat().st_size
    with path.open("rb") as raw:
        zipped = raw.peek(2)[:2] == b"\x1f\x8b"
        try:
            with gzip.GzipFile(fileobj=raw) if zipped else nullcontext(raw) as stream:
                start = stream.read(4096)
                # A spreadsheet's "Macintosh" CSV ends its lines in a bare carriage return.
                returns_only = b"\n" not in start and b"\r" in start[:-1]
                stream.seek(skip)
                rest = b""
                while piece := rest + (fresh := stream.read(size if zipped else _to_line_end(raw, size))):
                    piece = piece.replace(b"\r", b"\n") if returns_only else piece
                    _check_line_lengths(piece, path)
                    end = len(piece) if len(fresh) < size else _last_row_end(piece, quoted)
                    rest = piece[end:]
                    if end:
                        yield piece[:end], raw.tell() / total
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path} is a damaged gzip file ({error}). Fetch or pack it again.") from error


def _to_line_end(file: IO[bytes], size: int) -> int:
    """A little more than `size`, so that a piece usually needs no cutting and joining."""
    start = file.tell()
    file.seek(start + size)
    more = len(file.readline(MAX_LINE_BYTES))
    file.seek(start)
    return size + more


def _last_row_end(piece: bytes, quoted: bool) -> int:
    end = piece.rfind(b"\n") + 1
    if quoted and b'"' in piece and piece.count(b'"', 0, end) % 2:
        # Step back to the line that opened the quote. A lone quote long before is only a stray.
        start = end
        while start and end - start < MAX_LINE_BYTES:
            line_end, start = start, piece.rfind(b"\n", 0, start - 1) + 1
            if piece.count(b'"', start, line_end) % 2:
                return start
    return end


def _check_line_lengths(piece: bytes, path: Path) -> None:
    start = 0
    while len(piece) - start > MAX_LINE_BYTES:
        start = piece.rfind(b"\n", start, start + MAX_LINE_BYTES + 1) + 1
        if not start:
            raise InputError(
                f"{path} has a line longer than {MAX_LINE_BYTES:,} bytes, the limit. Is it a table, a row to a line?"
            )
