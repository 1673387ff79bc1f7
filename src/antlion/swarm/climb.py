"""Hill climbing on subsets: a (1 + λ) evolution strategy. Each child adds about one feature, and drops some.

Only a new best matters to it, so most children are given up early.
"""

import numpy as np

from antlion.swarm.aco import features_of
from antlion.swarm.search import Ask, Search, Steps

_DROPPED_AT_FIRST = 0.3


def climb(search: Search) -> Steps:
    features_of(search)
    for pair in np.array_split(search.scatter(search.population), search.population // 2):
        yield Ask(pair, search.best_fitness)
    while True:
        on = search.best >= max(
            np.sort(search.best)[-min(search.max_features or search.dimensions, search.dimensions)], 0.5
        )
        children = on ^ (search.rng.random((search.population, len(on))) < flip_chances(on, search.progress))
        # Unequal heights, so that a limit on the size drops features at random.
        yield Ask(children * search.rng.uniform(0.5, 1, children.shape), search.best_fitness)


def flip_chances(on: np.ndarray, progress: float) -> np.ndarray:
    """Of k features, max(1, 0.3 k (1 - progress)) are dropped on average, and one of the others is added."""
    size = int(on.sum())
    dropped = max(1, _DROPPED_AT_FIRST * size * (1 - progress))
    return np.where(on, min(dropped / max(size, 1), 0.5), min(1 / max(len(on) - size, 1), 0.5))
