"""Hyperparameters as coordinates in the unit cube. A list is a choice among its items."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from antlion.errors import InputError


@dataclass(frozen=True)
class Range:
    """From `low` to `high`, both included; with `log`, evenly on a logarithmic scale."""

    low: float
    high: float
    log: bool = False
    integer: bool = False

    def __post_init__(self) -> None:
        if not (0 if self.log else -math.inf) < self.low < self.high < math.inf:
            raise InputError(f"{self} needs finite ends with low below high, and above 0 on a logarithmic scale.")
        if self.integer and math.ceil(self.low) > self.high:
            raise InputError(f"{self} holds no whole number.")

    def value(self, place: float) -> float:
        low, high = self._ends
        scaled = low + place * (high - low)
        value = math.exp(scaled) if self.log else scaled
        if self.integer:
            return min(max(round(value), math.ceil(self.low)), math.floor(self.high))
        # Rounding lets a value make the trip to its place and back unchanged.
        return min(max(float(f"{value:.12g}"), self.low), self.high)

    def place(self, value: Any) -> float | None:
        if not isinstance(value, int | float) or not self.low <= value <= self.high:
            return None
        low, high = self._ends
        return ((math.log(value) if self.log else value) - low) / (high - low)

    @property
    def _ends(self) -> tuple[float, float]:
        # The first and last whole numbers get as wide a share as the others.
        low, high = (math.ceil(self.low) - 0.5, math.floor(self.high) + 0.5) if self.integer else (self.low, self.high)
        return (math.log(low), math.log(high)) if self.log else (low, high)


@dataclass(frozen=True)
class Choice:
    items: Sequence[Any]

    def value(self, place: float) -> Any:
        return self.items[min(int(place * len(self.items)), len(self.items) - 1)]

    def place(self, value: Any) -> float | None:
        spelled = list(map(repr, self.items))  # Arrays cannot be compared with ==.
        return (spelled.index(repr(value)) + 0.5) / len(spelled) if repr(value) in spelled else None


def dimensions(space: Mapping[str, Any]) -> dict[str, Range | Choice]:
    for name, given in space.items():
        if not (isinstance(given, Range) or (isinstance(given, list) and given)):
            raise InputError(f"space[{name!r}] must be a Range or a list of choices, not {given!r}.")
    if not space:
        raise InputError("space names no hyperparameter.")
    return {name: given if isinstance(given, Range) else Choice(given) for name, given in space.items()}
