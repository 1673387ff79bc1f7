"""Salp swarm (Mirjalili et al., 2017), as equations 2 to 4 of the SSA–ALO paper give it."""

import numpy as np

from antlion.swarm.search import Search, Steps, clip, follow_the_best


def ssa(search: Search) -> Steps:
    return follow_the_best(search, move_chain)


def move_chain(salps: np.ndarray, food: np.ndarray, progress: float, rng: np.random.Generator) -> np.ndarray:
    """The leader goes to food ± c1 c2, with + where c3 >= 0.5, and the others follow."""
    c2, c3 = rng.random((2, len(food)))
    leader = food + np.where(c3 >= 0.5, 1, -1) * reach(progress) * c2
    return follow(leader, salps[1:])


def reach(progress: float) -> float:
    """c1 = 2 exp(-(4 t / T)²)"""
    return 2 * np.exp(-((4 * progress) ** 2))


def follow(leader: np.ndarray, followers: np.ndarray, jolts: np.ndarray | float = 0.0) -> np.ndarray:
    """Each follower goes halfway to the new position of the salp ahead, plus its jolt."""
    chain = np.vstack([leader, followers / 2 + jolts])
    for salp in range(1, len(chain)):
        chain[salp] += chain[salp - 1] / 2
    return clip(chain)
