"""The one loop that runs every optimiser. It owns the budget, the best so far, progress and threads."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from antlion.errors import InputError, require_count
from antlion.progress import advance
from antlion.swarm.search import Optimizer, Search, clip
from antlion.threads import Mapper, threads

Objective = Callable[[np.ndarray, np.ndarray, Mapper], np.ndarray]
"""(positions, cutoffs, a parallel `map`) -> fitness. Above a cutoff, any value above it will do."""


@dataclass(frozen=True)
class Result:
    """The best position `x`, its fitness `fun`, and the best fitness after each evaluation."""

    x: np.ndarray
    fun: float
    history: np.ndarray


def run(
    optimizer: Optimizer,
    objective: Objective,
    search: Search,
    evaluations: int,
    n_jobs: int | None = 1,
    task: str = "Searching",
    deadline: float = np.inf,
) -> Result:
    """Spend exactly `evaluations`, unless the optimiser stops first, or `time.monotonic` passes `deadline`."""
    require_count("evaluations", evaluations)
    require_count("population", search.population, least=2)
    scored: list[np.ndarray] = []
    spent = 0
    steps = optimizer(search)
    ask = next(steps)
    with threads(n_jobs) as mapper:
        while True:
            positions = clip(ask.positions[: evaluations - spent])
            if np.isnan(positions).any():
                raise InputError("The optimizer proposed NaN. Positions must be numbers from 0 to 1.")
            cutoffs = np.broadcast_to(ask.cutoffs, len(ask.positions))[: len(positions)]
            # Whatever the optimiser cares about, a new best must be exact.
            fitness = objective(positions, np.maximum(cutoffs, search.best_fitness), mapper)
            fitness = np.where(np.isnan(fitness), np.inf, fitness)
            winner = np.argmin(fitness)
            if spent == 0 or fitness[winner] < search.best_fitness:
                search.best, search.best_fitness = positions[winner].copy(), float(fitness[winner])
            scored.append(fitness)
            spent += len(positions)
            search.progress = spent / evaluations
            advance(task, search.progress)
            if spent == evaluations or time.monotonic() > deadline:
                break
            try:
                # Hiding values above the cutoff makes the run the same whether or not they were exact.
                ask = steps.send(np.where(fitness > cutoffs, np.inf, fitness))
            except StopIteration:
                break
    return Result(search.best, search.best_fitness, np.minimum.accumulate(np.concatenate(scored)))
