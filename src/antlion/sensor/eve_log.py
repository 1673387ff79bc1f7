"""The EVE file, which only ever grows by whole lines."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from antlion.errors import InputError
from antlion.progress import note


class EveLog:
    def __init__(self, path: Path) -> None:
        self.path, self._file = path, _opened(path)

    def append(self, records: Sequence[dict[str, Any]]) -> None:
        for record in records:
            line, written = (json.dumps(record) + "\n").encode(), 0
            try:
                while written < len(line):
                    written += self._file.write(line[written:])
            except OSError as error:
                with suppress(OSError):
                    self._file.truncate(self._file.seek(0, os.SEEK_END) - written)
                raise InputError(
                    f"{self.path} cannot be written: {error.strerror}. Make room, or choose another --eve."
                ) from None

    def reopen(self) -> None:
        """After the file was rotated."""
        try:
            reopened = _opened(self.path)
        except OSError as error:
            note(f"{self.path} cannot be opened again ({error.strerror}), so records go on to the old file.")
        else:
            self._file.close()
            self._file = reopened

    def close(self) -> None:
        self._file.close()


def _opened(path: Path) -> Any:
    if not path.is_file():
        return path.open("ab", buffering=0)
    file = path.open("a+b", buffering=0)
    # A power cut may have left half a line, which must not spoil the next.
    if (size := file.seek(0, os.SEEK_END)) and os.pread(file.fileno(), 1, size - 1) != b"\n":
        file.write(b"\n")
    return file
