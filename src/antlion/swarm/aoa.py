"""Arithmetic optimisation (Abualigah et al., 2021), as equations 15 to 18 of the H3SC paper give it."""

import numpy as np

from antlion.swarm.search import Search, Steps, clip, follow_the_best

ALPHA = 5
MU = 0.499
FIRST_MOA, LAST_MOA = 0.2, 1.0


def aoa(search: Search) -> Steps:
    return follow_the_best(search, move_agents)


def move_agents(agents: np.ndarray, best: np.ndarray, progress: float, rng: np.random.Generator) -> np.ndarray:
    """Where r1 > MOA, divide or multiply the best; elsewhere, subtract from it or add to it."""
    moa, mop = FIRST_MOA + progress * (LAST_MOA - FIRST_MOA), 1 - progress ** (1 / ALPHA)
    r1, r2 = rng.random((2, *agents.shape))
    explore = np.where(r2 < 0.5, best / (mop + 1e-12) * MU, best * mop * MU)
    return clip(np.where(r1 > moa, explore, best + np.where(r2 < 0.5, -mop, mop) * MU))
