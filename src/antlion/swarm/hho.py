"""Harris hawks optimisation (Heidari et al., 2019)."""

from collections.abc import Generator

import numpy as np

from antlion.swarm.levy import levy
from antlion.swarm.search import Ask, Population, Search, Steps, clip, keep_better

LEVY_INDEX = 1.5


def hho(search: Search) -> Steps:
    hawks = search.scatter(search.population)
    fitness = yield Ask(hawks)
    while True:
        hawks, fitness = yield from hunt(search, hawks, fitness)


def hunt(search: Search, hawks: np.ndarray, fitness: np.ndarray) -> Generator[Ask, np.ndarray, Population]:
    """A diving hawk moves only if that helps. If it does not, it tries once more, a Levy flight further on."""
    moved, diving = move_hawks(hawks, search.best, search.progress, search.rng, search.origin)
    found = yield Ask(moved, np.where(diving, fitness, np.inf))
    failed = diving & (found >= fitness)
    if failed.any():
        second = dive_again(moved[failed], search.rng)
        outcome = yield Ask(second, fitness[failed])
        moved[failed], found[failed] = keep_better(hawks[failed], fitness[failed], second, outcome)
    return moved, found


def move_hawks(
    hawks: np.ndarray, prey: np.ndarray, progress: float, rng: np.random.Generator, origin: np.ndarray | float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """The hawks' moves, and which of them are dives. E = 2 E0 (1 - t / T) is the prey's energy, J its jump."""
    hawks, prey = hawks - origin, prey - origin
    e0, choice, jump, r1, r2, r3, r4 = rng.random((7, len(hawks), 1))
    energy, jump = 2 * (2 * e0 - 1) * (1 - progress), 2 * (1 - jump)
    other, mean = hawks[rng.integers(len(hawks), size=len(hawks))], hawks.mean(axis=0)
    exploring, soft, caught = np.abs(energy) >= 1, np.abs(energy) >= 0.5, choice >= 0.5
    moves = [
        (exploring & caught, other - r1 * np.abs(other - 2 * r2 * hawks)),  # Perch by another hawk.
        (exploring, prey - mean - r3 * (r4 - origin)),  # Perch at random.
        (soft & caught, prey - hawks - energy * np.abs(jump * prey - hawks)),  # Soft besiege.
        (caught, prey - energy * np.abs(prey - hawks)),  # Hard besiege.
        (soft, prey - energy * np.abs(jump * prey - hawks)),  # Soft besiege with dives.
    ]
    hard_dive = prey - energy * np.abs(jump * prey - mean)
    moved = np.select([when for when, _ in moves], [move for _, move in moves], hard_dive)
    return clip(moved + origin), (~exploring & ~caught).ravel()


def dive_again(dives: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Z = Y + S x 0.01 Levy"""
    return clip(dives + rng.random(dives.shape) * 0.01 * levy(dives.shape, LEVY_INDEX, rng))
