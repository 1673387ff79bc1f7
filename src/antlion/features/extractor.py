"""What every feature set offers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from antlion.errors import InputError, choose, listed
from antlion.features import FEATURE_SETS


@dataclass(frozen=True)
class Rows:
    packets: np.ndarray
    """The packet that each row describes; for a flow, its first, turned to face forward."""
    features: dict[str, Any]
    """Columns, as numpy arrays or polars series."""


class Extractor:
    """Keeps the state of one run over packets. Given `columns`, it works out only those."""

    NAME: ClassVar[str]
    VERSION: ClassVar[int]
    """It rises whenever the same packets would give other values."""
    COLUMNS: ClassVar[Sequence[str]]
    SETTINGS: ClassVar[Sequence[str]] = ()

    longest_row = 0
    """How long after its packet, on the clock, a row may come."""
    passed_over = 0
    """Packets that belong to no local device, where that matters."""

    def __init__(self, columns: Sequence[str] | None = None) -> None:
        if unknown := [name for name in columns or () if name not in self.COLUMNS]:
            raise InputError(f"{self.NAME} has no column {listed(unknown)}. It has {listed(self.COLUMNS)}.")
        self.columns = list(self.COLUMNS if columns is None else dict.fromkeys(columns))

    @classmethod
    def versioned_name(cls) -> str:
        return f"{cls.NAME}/{cls.VERSION}"

    @property
    def stamp(self) -> str:
        """What goes into the output, and into models trained on it."""
        return self.versioned_name()

    @property
    def evicted(self) -> int:
        """How often state was given up to stay within its cap."""
        return 0

    def add(self, packets: np.ndarray) -> Iterator[Rows]:
        raise NotImplementedError

    def until(self, clock: int) -> Iterator[Rows]:
        """The rows that are complete by then, if no packet comes."""
        return iter(())

    def finish(self) -> Iterator[Rows]:
        return self.until(1 << 62)

    def run(self, batches: Iterable[np.ndarray]) -> Iterator[Rows]:
        for packets in batches:
            yield from self.add(packets)
        yield from self.finish()

    def context(self, rows: Rows) -> dict[str, Any]:
        """Columns that say which traffic a row is about. They are not features."""
        from antlion.features.columns import address

        packets = rows.packets
        return {
            "time": packets["time"] // 1000 / 1e6,
            "src_ip": address(packets, "src"),
            "dst_ip": address(packets, "dst"),
        }


def places_of(wanted: Sequence[str], columns: Sequence[str]) -> np.ndarray:
    """For each column, its row in a kernel's output. Those that are not wanted share a spare row at the end."""
    rows = {name: row for row, name in enumerate(wanted)}
    return np.array([rows.get(name, len(rows)) for name in columns], np.uint32)


def output_for(wanted: Sequence[str], count: int) -> np.ndarray:
    """A row for each wanted column, and a spare. An odd number of cache lines apart, rows do not collide there."""
    return np.empty((len(wanted) + 1, (count + 31) // 32 * 32 + 16), np.float32)


def find_extractor(name: str) -> type[Extractor]:
    kind = choose("feature set", name, FEATURE_SETS)
    return getattr(import_module(f"antlion.features.{name}"), kind)
