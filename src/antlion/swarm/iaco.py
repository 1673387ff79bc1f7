"""The improved ant colony (equations 3, 4 and 8 to 11 of its paper): ants prefer a feature unlike the last."""

import numpy as np

from antlion.swarm.aco import EVAPORATION, colony, features_of
from antlion.swarm.features import Features
from antlion.swarm.search import Search, Steps


def iaco(search: Search) -> Steps:
    return colony(search, *edges(features_of(search)))


def edges(features: Features) -> tuple[np.ndarray, np.ndarray]:
    """Each edge's heuristic, the distance between its features, and its evaporation, the product of their means."""
    heuristic = np.pad(np.maximum(features.distances, 0.01), (0, 1), constant_values=1)
    evaporation = np.pad(np.outer(features.means, features.means).clip(0.01, 0.99), (0, 1), constant_values=EVAPORATION)
    return heuristic, evaporation
