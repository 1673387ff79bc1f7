"""Ant lion optimiser (Mirjalili, 2015), as equations 5 to 14 of the SSA–ALO paper give it."""

from collections.abc import Generator

import numpy as np

from antlion.swarm.search import Ask, Population, Search, Steps, clip, fittest

WALK_STEPS = 96
"""The paper's walks have a step for each iteration. Scaled to its own range, a walk of any length has
much the same distribution, so a fixed length keeps the cost of an iteration independent of the budget."""

_SHRINK_EXPONENTS = ((0.95, 6), (0.9, 5), (0.75, 4), (0.5, 3), (0.1, 2))

# For every byte read as eight steps of ±1: where the walk stands after 0 to 8 of them.
_BYTE_WALKS = np.cumsum(
    np.insert(2 * np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1).astype(int) - 1, 0, 0, axis=1),
    axis=1,
    dtype=np.int8,
)
_BYTE_LOWS, _BYTE_HIGHS, _BYTE_ENDS = _BYTE_WALKS.min(axis=1), _BYTE_WALKS.max(axis=1), _BYTE_WALKS[:, 8]


def alo(search: Search) -> Steps:
    antlions = search.scatter(search.population)
    fitness = yield Ask(antlions)
    while True:
        antlions, fitness = yield from hunt(search, antlions, fitness)


def hunt(search: Search, antlions: np.ndarray, fitness: np.ndarray) -> Generator[Ask, np.ndarray, Population]:
    """Move and score the ants; fitter ants replace ant lions. Returns the ant lions, best first."""
    antlions, fitness = fittest(antlions, fitness, search.population)
    ants = move_ants(antlions, search.best, search.progress, search.rng)
    ant_fitness = yield Ask(ants, fitness[-1])
    return fittest(np.vstack([antlions, ants]), np.append(fitness, ant_fitness), search.population)


def move_ants(antlions: np.ndarray, elite: np.ndarray, progress: float, rng: np.random.Generator) -> np.ndarray:
    """ant = (R_A + R_E) / 2: the mean of walks around a roulette-chosen ant lion and around the elite."""
    chosen = antlions[roulette(len(antlions), rng)]
    elites = np.broadcast_to(elite, chosen.shape)
    return clip((walk_around(chosen, progress, rng) + walk_around(elites, progress, rng)) / 2)


def roulette(count: int, rng: np.random.Generator) -> np.ndarray:
    """Draw ranks with weights count, count - 1, ..., 1. Unlike 1 / fitness, ranks suit any sign or scale."""
    wheel = np.cumsum(np.arange(count, 0, -1))
    return np.searchsorted(wheel, rng.random(count) * wheel[-1], side="right")


def walk_around(traps: np.ndarray, progress: float, rng: np.random.Generator) -> np.ndarray:
    """A point of a random walk, scaled into [trap - 1 / I, trap + 1 / I] in every dimension."""
    steps = rng.integers(256, size=(WALK_STEPS // 8, *traps.shape), dtype=np.uint8)
    place = place_in_walk(steps, min(int(progress * WALK_STEPS), WALK_STEPS - 1) + 1)
    return traps + (2 * place - 1) / shrink_ratio(progress)


def place_in_walk(steps: np.ndarray, time: int) -> np.ndarray:
    """(X(time) - min X) / (max X - min X), for walks whose steps are the bits along the first axis."""
    ends = _BYTE_ENDS.take(steps)
    starts = np.cumsum(ends, axis=0, dtype=np.int8) - ends
    low = (starts + _BYTE_LOWS.take(steps)).min(axis=0)
    high = (starts + _BYTE_HIGHS.take(steps)).max(axis=0)
    byte, bit = divmod(time - 1, 8)
    return (starts[byte] + _BYTE_WALKS[steps[byte], bit + 1] - low) / (high - low)


def shrink_ratio(progress: float) -> float:
    """I = 10^w t / T, with w rising from 2 to 6; 1 in the first tenth of the run."""
    return next((10**w * progress for start, w in _SHRINK_EXPONENTS if progress > start), 1.0)
