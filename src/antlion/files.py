"""Finding inputs in folders, and writing outputs whole or not at all."""

import os
import re
import secrets
import shutil
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from antlion.errors import InputError


def visible_files(folder: Path) -> list[Path]:
    """Every file under `folder` that is not hidden, in natural order: part2 comes before part10."""
    seen: set[Path] = set()

    def under(path: Path) -> list[Path]:
        if not path.is_dir():
            return [path]
        if path.resolve() in seen:
            return []
        seen.add(path.resolve())
        return [file for entry in sorted(path.iterdir()) if not entry.name.startswith(".") for file in under(entry)]

    return sorted(under(folder), key=lambda path: [re.sub(r"\d+", lambda n: n[0].zfill(20), p) for p in path.parts])


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from None


def check_output(path: Path, inputs: Iterable[Path] = (), appending: bool = False) -> None:
    """Refuse, before any work is done, an output that cannot be written or would replace an input."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give a file name for the output.")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}. Create it first.")
    if any(_is_same(path, source) for source in inputs):
        raise InputError(f"{path} is also an input. Give another name for the output.")
    if not (is_stream(path) or (appending and path.exists())) and not os.access(path.resolve().parent, os.W_OK):
        raise InputError(f"{path} cannot be written: no permission in that folder. Choose another place.")


@contextmanager
def written_whole(path: Path) -> Iterator[IO[bytes]]:
    """Open a draft beside `path` that takes its place only if the block finishes."""
    check_output(path)
    if is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    draft = target.with_name(f".antlion-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_same(path: Path, other: Path) -> bool:
    return path.samefile(other) if path.exists() and other.exists() else path.resolve() == other.resolve()


def is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, must be written to, never replaced."""
    return path.exists() and not path.is_file()
