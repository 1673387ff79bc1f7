"""Sine cosine algorithm (Mirjalili, 2016)."""

from functools import partial

import numpy as np

from antlion.swarm.search import Search, Steps, clip, follow_the_best


def sca(search: Search) -> Steps:
    return follow_the_best(search, partial(move_agents, origin=search.origin))


def move_agents(
    agents: np.ndarray, best: np.ndarray, progress: float, rng: np.random.Generator, origin: np.ndarray | float = 0.0
) -> np.ndarray:
    """x + r1 swing, with r1 falling from 2 to 0."""
    return clip(agents + 2 * (1 - progress) * swing(agents - origin, best - origin, rng))


def swing(agents: np.ndarray, best: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """sin(r2) |r3 best - x| where r4 < 0.5, else the cosine; r2 lies in [0, 2 pi] and r3 in [0, 2]."""
    r2, r3, r4 = rng.random((3, *agents.shape))
    return np.where(r4 < 0.5, np.sin(2 * np.pi * r2), np.cos(2 * np.pi * r2)) * np.abs(2 * r3 * best - agents)
