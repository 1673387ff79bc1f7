"""Column names, as people spell them."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

from antlion.errors import InputError, listed
from antlion.tables.limits import MAX_COLUMNS


@lru_cache(maxsize=4 * MAX_COLUMNS)
def key(name: str) -> str:
    """What two spellings of one name share: letter case, spaces and underscores do not count."""
    return re.sub(r"[\s_\ufeff]+", "_", name.casefold()).strip("_")


def tidy_header(cells: Iterable[str], source: object) -> list[str]:
    """Strip the names, name the blank ones, and number repeats as pandas does: `x`, `x.1`, `x.2`."""
    names: dict[str, str] = {}
    repeats: dict[str, int] = {}
    for position, cell in enumerate(cells):
        if position == MAX_COLUMNS:
            raise InputError(f"{source} has more than {MAX_COLUMNS:,} columns, the limit. Remove some.")
        name = base = cell.strip() or f"Unnamed: {position}"
        while key(name) in names:
            repeats[key(base)] = repeats.get(key(base), 0) + 1
            name = f"{base}.{repeats[key(base)]}"
        names[key(name)] = name
    return list(names.values())


def find(name: str, columns: Iterable[str], source: object, option: str) -> str:
    """The table's own spelling of a column that the user named."""
    spellings = {key(column): column for column in columns}
    if key(name) in spellings:
        return spellings[key(name)]
    close = [spellings[match] for match in get_close_matches(key(name), spellings)]
    hint = f"Did you mean {listed(close)}?" if close else f"It has {listed(spellings.values())}."
    raise InputError(f"{source} has no column {name!r} for {option}. {hint}")
