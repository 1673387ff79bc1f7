"""The contract between an optimiser and the driver."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from antlion.swarm.features import Features


@dataclass
class Search:
    """What an optimiser may know. The driver keeps it current; the optimiser only reads it.

    Positions are rows in the unit cube, and lower fitness is better.
    """

    dimensions: int
    population: int
    rng: np.random.Generator
    progress: float = 0.0
    """The share of the budget spent. Schedules run on it."""
    best: np.ndarray = field(default_factory=lambda: np.empty(0))
    best_fitness: float = np.inf
    origin: np.ndarray | float = 0.0
    """Where the problem's own zero lies, for moves whose steps grow with the distance from it."""
    features: Features | None = None
    """Only where positions stand for subsets of features."""
    max_features: int | None = None

    def scatter(self, count: int) -> np.ndarray:
        """Fresh random positions. A problem that knows where to start overrides this."""
        return self.rng.random((count, self.dimensions))


class Ask(NamedTuple):
    """Positions to score, each with the fitness above which the optimiser no longer cares."""

    positions: np.ndarray
    cutoffs: np.ndarray | float = np.inf


Population = tuple[np.ndarray, np.ndarray]
"""Positions and their fitness."""

Steps = Generator[Ask, np.ndarray, None]
"""Yields an `Ask` and is sent its fitness: infinity for NaN, and for values above the cutoff."""

Optimizer = Callable[[Search], Steps]

Move = Callable[[np.ndarray, np.ndarray, float, np.random.Generator], np.ndarray]
"""(agents, the best so far, progress, rng) -> where the agents go."""


def follow_the_best(search: Search, move: Move) -> Steps:
    """The steps of a swarm that is steered by the best position alone, so that only a new best matters."""
    agents = search.scatter(search.population)
    while True:
        yield Ask(agents, search.best_fitness)
        agents = move(agents, search.best, search.progress, search.rng)


def clip(positions: np.ndarray) -> np.ndarray:
    return np.clip(positions, 0.0, 1.0)


def fittest(positions: np.ndarray, fitness: np.ndarray, count: int) -> Population:
    """The `count` best, best first; the earlier wins a tie."""
    order = np.argsort(fitness, kind="stable")[:count]
    return positions[order], fitness[order]


def keep_better(positions: np.ndarray, fitness: np.ndarray, moved: np.ndarray, found: np.ndarray) -> Population:
    """Each agent takes its move only if that is strictly fitter."""
    return np.where((found < fitness)[:, None], moved, positions), np.minimum(found, fitness)
