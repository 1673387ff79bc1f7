"""Ant colony optimisation over a graph of features: equations 2 and 5 to 7 of the IACO paper.

An ant starts at a nest, which is one more node, and its path is its subset.
"""

import numpy as np

from antlion.errors import InputError
from antlion.swarm.features import Features
from antlion.swarm.search import Ask, Search, Steps

ALPHA, BETA = 1, 2
EVAPORATION = 0.1
LEAST_PHEROMONE = 0.05
ELITE = 3


def aco(search: Search) -> Steps:
    """Every edge looks alike, and evaporates alike."""
    nodes = len(features_of(search).distances) + 1
    return colony(search, np.ones((nodes, nodes)), EVAPORATION)


def features_of(search: Search) -> Features:
    if search.features is None:
        raise InputError("This optimizer only chooses features. Use it in SwarmSelector, or choose another optimizer.")
    return search.features


def colony(search: Search, heuristic: np.ndarray, evaporation: np.ndarray | float) -> Steps:
    """Only the best few paths so far lay pheromone. Accuracies differ too little to steer if every ant does."""
    pheromone = np.ones_like(heuristic)
    attraction, most = heuristic**BETA, search.max_features or search.dimensions
    sizes = (search.scatter(search.population) >= 0.5).sum(axis=1)
    elite: dict[frozenset[int], tuple[float, np.ndarray]] = {}
    while True:
        paths = [walk(pheromone, attraction, size, search.rng) for size in sizes.clip(1, min(most, search.dimensions))]
        masks = np.array([np.bincount(path, minlength=search.dimensions) for path in paths], float)
        fitness = yield Ask(masks, max(value for value, _ in elite.values()) if len(elite) == ELITE else np.inf)
        found = {frozenset(path.tolist()): (value, path) for value, path in zip(fitness, paths, strict=True)}
        elite = dict(sorted((elite | found | elite).items(), key=lambda entry: entry[1][0])[:ELITE])
        pheromone = lay(pheromone, evaporation, list(elite.values()))
        sizes = np.count_nonzero(search.best) + search.rng.integers(-2, 3, search.population)


def walk(pheromone: np.ndarray, attraction: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Step to an unvisited feature with odds pheromone^alpha x heuristic^beta. The nest is the last node."""
    unvisited, path = np.ones(len(pheromone) - 1), [-1]
    for draw in rng.random(size):
        wheel = np.cumsum(pheromone[path[-1], :-1] ** ALPHA * attraction[path[-1], :-1] * unvisited)
        path.append(int(wheel.searchsorted(draw * wheel[-1], side="right")))
        unvisited[path[-1]] = 0
    return np.array(path[1:])


def lay(pheromone: np.ndarray, evaporation: np.ndarray | float, scored: list[tuple[float, np.ndarray]]) -> np.ndarray:
    """Each (fitness, path) adds its accuracy to its edges, both ways; then (1 - rho) of everything is left."""
    laid = pheromone.copy()
    for fitness, path in scored:
        before = np.append(-1, path[:-1])
        laid[np.append(before, path), np.append(path, before)] += max(1 - fitness, 0.01)
    return np.maximum((1 - evaporation) * laid, LEAST_PHEROMONE)
