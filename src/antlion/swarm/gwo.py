"""Grey wolf optimiser (Mirjalili, Mirjalili and Lewis, 2014)."""

import numpy as np

from antlion.swarm.search import Ask, Search, Steps, clip, fittest
from antlion.swarm.woa import coefficients, encircle


def gwo(search: Search) -> Steps:
    wolves = search.scatter(search.population)
    leaders, leading = fittest(wolves, (yield Ask(wolves)), 3)
    while True:
        wolves = move_wolves(wolves, leaders, search.progress, search.rng)
        fitness = yield Ask(wolves, leading[-1])
        leaders, leading = fittest(np.vstack([leaders, wolves]), np.append(leading, fitness), len(leaders))


def move_wolves(wolves: np.ndarray, leaders: np.ndarray, progress: float, rng: np.random.Generator) -> np.ndarray:
    """The mean, over the three best so far, of leader - A |C leader - x|."""
    a, c = coefficients((len(leaders), *wolves.shape), progress, rng)
    return clip(encircle(wolves, leaders[:, None], a, c).mean(axis=0))
