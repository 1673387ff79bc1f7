"""Keys, checkpoints, proofs and settings on disk."""

import codecs
import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from antlion.errors import InputError

T = TypeVar("T")

_LARGEST = 1 << 22


def read_small(path: Path, parse: Callable[[bytes], T], what: str) -> T:
    """Parse a text file, first undoing what mail, editors and shells do to its encoding and its line ends."""
    with path.open("rb") as stream:
        data = stream.read(_LARGEST)
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
        return parse(b"".join(line.strip() + b"\n" for line in text.encode().strip().splitlines()))
    except ValueError:
        raise InputError(f"{path} is not {what}.") from None


def write_private(path: Path, data: bytes) -> None:
    """Make a new file that, from its first moment, only its owner can read."""
    stream = os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb")
    try:
        with stream:
            stream.write(data)
        sync(path)
    except OSError as error:
        path.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from None
    sync(path.parent)


def sync(path: Path) -> None:
    with _opened(path) as descriptor:
        os.fsync(descriptor)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait for sole use of a file or folder. The lock dies with its process."""
    with _opened(path) as descriptor:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


@contextmanager
def _opened(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
