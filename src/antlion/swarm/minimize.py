"""Minimise any function of real variables inside a box."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from antlion.errors import InputError
from antlion.swarm import find_optimizer
from antlion.swarm.driver import Result, run
from antlion.swarm.search import Optimizer, Search
from antlion.threads import Mapper, map_costly


def minimize(
    function: Callable[[np.ndarray], ArrayLike],
    bounds: ArrayLike,
    optimizer: str | Optimizer = "ssa-alo",
    *,
    evaluations: int = 5000,
    population: int = 10,
    seed: int | None = None,
    n_jobs: int | None = 1,
    vectorized: bool = False,
) -> Result:
    """Find a low point of `function`, given one (lower, upper) pair for each variable.

    The function is called exactly `evaluations` times, from `n_jobs` threads; NaN counts as the worst
    value. With `vectorized`, it takes a row for each position and returns a value for each.

    >>> result = minimize(lambda x: (x[0] - 3) ** 2 + (x[1] + 1) ** 2, [(-10, 10)] * 2, seed=0)
    >>> result.x.round(2).tolist()
    [3.0, -1.0]
    """
    box = np.asarray(bounds, dtype=float)
    if box.ndim != 2 or box.shape[1] != 2 or not len(box) or not np.isfinite(box).all():
        raise InputError("bounds must hold one finite (lower, upper) pair for each variable.")
    lower, upper = box.T
    if (lower > upper).any():
        raise InputError(f"bounds[{np.argmax(lower > upper)}] has its lower end above its upper end.")

    def into_box(positions: np.ndarray) -> np.ndarray:
        return np.minimum(lower + positions * (upper - lower), upper)

    def objective(positions: np.ndarray, cutoffs: np.ndarray, mapper: Mapper) -> np.ndarray:
        points = into_box(positions)
        values = np.asarray(function(points) if vectorized else map_costly(mapper, function, points), dtype=float)
        if values.size != len(points):
            raise InputError("The function must return one number for each position.")
        return values.ravel()

    origin = (np.clip(0, lower, upper) - lower) / np.where(upper > lower, upper - lower, 1)
    search = Search(len(box), population, np.random.default_rng(seed), origin=origin)
    result = run(find_optimizer(optimizer), objective, search, evaluations, n_jobs)
    return replace(result, x=into_box(result.x))
