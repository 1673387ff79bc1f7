"""The SCA–SSA hybrid: a salp chain whose leader swings as in SCA, and whose followers take Levy flights.

The leader's equation is a reconstruction from the symbols that the paper lists.
"""

from functools import partial

import numpy as np

from antlion.swarm.levy import levy
from antlion.swarm.sca import swing
from antlion.swarm.search import Search, Steps, follow_the_best
from antlion.swarm.ssa import follow, reach

INERTIA = 0.9
LEVY_INDEX = 1.25


def sca_ssa(search: Search) -> Steps:
    return follow_the_best(search, partial(move_chain, origin=search.origin))


def move_chain(
    salps: np.ndarray, food: np.ndarray, progress: float, rng: np.random.Generator, origin: np.ndarray | float = 0.0
) -> np.ndarray:
    """leader = 0.9 food + c1 swing; follower = midpoint + 0.01 Levy c4"""
    leader = origin + INERTIA * (food - origin) + reach(progress) * swing(salps[0] - origin, food - origin, rng)
    followers = salps[1:]
    return follow(leader, followers, 0.01 * levy(followers.shape, LEVY_INDEX, rng) * rng.random(followers.shape))
