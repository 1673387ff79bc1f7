"""Finish a search with single moves: drop a feature, else add one, else swap one, until none helps.

A swarm finds the right region but leaves idle features switched on, since it rarely changes just one.
"""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from antlion.swarm.search import Ask, Search, Steps


def refine(search: Search, mask: np.ndarray, max_features: int) -> Steps:
    """An optimiser over masks. It takes the best move of the first batch that has a good one."""
    yield Ask(mask[None].astype(float))
    while True:
        fitness = search.best_fitness
        moves = _moves(search.best >= 0.5, max_features, search.rng)
        while search.best_fitness == fitness:
            batch = list(islice(moves, search.population))
            if not batch:
                return
            yield Ask(np.array(batch, float), fitness)


def _moves(mask: np.ndarray, max_features: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    on, off = rng.permutation(np.flatnonzero(mask)), rng.permutation(np.flatnonzero(~mask))
    drops = on if len(on) > 1 else on[:0]
    adds = off if len(on) < max_features else off[:0]
    for flips in (drops, adds, product(off, on)):
        for flipped in flips:
            moved = mask.copy()
            moved[np.array(flipped)] ^= True
            yield moved
