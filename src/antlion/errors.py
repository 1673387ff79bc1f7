"""The error that users can put right themselves."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from numbers import Integral
from typing import TypeVar

T = TypeVar("T")


class InputError(ValueError):
    """Bad input or usage. The message names the file, the cause and the way out."""


class UnsupportedError(InputError):
    """The input may well be sound, but this installation cannot use it."""


def require_extra(extra: str, needed_for: str, *modules: str) -> None:
    if not all(map(find_spec, modules)):
        raise UnsupportedError(
            f'{needed_for} needs antlion[{extra}]. In a clone of Antlion, run: pip install ".[{extra}]"'
        )


def printable(text: object) -> str:
    """Escape control characters, which a terminal would obey and a page would hide."""
    whole = str(text)
    return whole if whole.isprintable() else "".join(one if one.isprintable() else ascii(one)[1:-1] for one in whole)


def listed(names: Iterable[object], most: int = 12) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [repr(str(name)[:60]) for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def choose(kind: str, name: str, choices: Mapping[str, T]) -> T:
    if name not in choices:
        raise InputError(f"There is no {kind} {name!r}. Choose from {listed(choices, len(choices))}.")
    return choices[name]


def require_count(name: str, value: object, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
