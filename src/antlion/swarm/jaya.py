"""Jaya (Rao, 2016): towards the best agent and away from the worst, keeping only moves that help."""

import numpy as np

from antlion.swarm.search import Ask, Search, Steps, clip, keep_better


def jaya(search: Search) -> Steps:
    agents = search.scatter(search.population)
    fitness = yield Ask(agents)
    while True:
        moved = move_agents(agents, fitness, search.rng)
        agents, fitness = keep_better(agents, fitness, moved, (yield Ask(moved, fitness)))


def move_agents(agents: np.ndarray, fitness: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """x + r1 (best - |x|) - r2 (worst - |x|). In the unit cube, |x| is x."""
    r1, r2 = rng.random((2, *agents.shape))
    return clip(agents + r1 * (agents[fitness.argmin()] - agents) - r2 * (agents[fitness.argmax()] - agents))
