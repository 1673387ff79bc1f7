"""What a method is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from antlion.errors import choose
from antlion.methods import METHODS
from antlion.methods.task import Task
from antlion.tables.preprocess import Scaling

SPECIAL_OPTIONS = "classifier", "candidates", "population", "iterations", "optimizer", "fpr", "time_limit"
SWARM_OPTIONS = "population", "iterations", "optimizer"


@dataclass(frozen=True)
class Decisions:
    """For each row: its class, from 0 to 1 how likely it is an attack, and whatever else the model knows."""

    codes: np.ndarray
    score: np.ndarray
    extras: dict[str, np.ndarray] = field(default_factory=dict)
    """Further columns for `predict`."""
    members: dict[str, np.ndarray] = field(default_factory=dict)
    """In an ensemble, the class that each member chose."""


class Model(Protocol):
    def decide(self, rows: np.ndarray) -> Decisions: ...


@dataclass(frozen=True)
class Fitted:
    columns: np.ndarray
    model: Model
    details: dict[str, Any]
    """For the report, as JSON."""


@dataclass(frozen=True)
class Paper:
    """What `--as-published` changes before the method runs. It also lets equal rows cross the split."""

    scaling: Scaling
    spared: str = ""
    """A pattern of the columns that the paper uses although the audit would drop them."""
    split: str = "stratified"
    test_share: float | tuple[float, float] = 0.2
    balanced: bool = False
    """Whether the classes are drawn to one size before the split."""


@dataclass(frozen=True)
class Method:
    fit: Callable[[Task], Fitted]
    paper: Paper | None
    one_class: bool = False
    """Whether the model's classes are just normal and attack."""
    options: tuple[str, ...] = SWARM_OPTIONS
    """Those of `SPECIAL_OPTIONS` that it takes."""


def find_method(name: str) -> Method:
    return import_module(f"antlion.methods.{choose('method', name, METHODS)}").METHOD
