"""Combined whale and sea lion algorithm: each agent makes the whale's move, then the sea lion's of the same phase."""

import numpy as np

from antlion.swarm.sea_lion import move_sea_lions
from antlion.swarm.search import Search, Steps, follow_the_best
from antlion.swarm.woa import move_whales


def cwsa(search: Search) -> Steps:
    return follow_the_best(search, move_twice)


def move_twice(agents: np.ndarray, best: np.ndarray, progress: float, rng: np.random.Generator) -> np.ndarray:
    moved, phases = move_whales(agents, best, progress, rng)
    return move_sea_lions(moved, best, progress, phases, rng)
