"""Sea lion optimisation (Masadeh, Mahafzah and Sharieh, 2019), as equations 19 to 26 of the CWSA paper give it."""

import numpy as np

from antlion.swarm.search import Search, Steps, clip, follow_the_best
from antlion.swarm.woa import Phases, encircle, prey_for


def sea_lion(search: Search) -> Steps:
    return follow_the_best(search, hunt)


def hunt(lions: np.ndarray, best: np.ndarray, progress: float, rng: np.random.Generator) -> np.ndarray:
    """The leader's call, |V1 (1 + V2) / V2| for two random sines, sets the phase: from 0.25 up, they circle."""
    v1, v2 = np.sin(2 * np.pi * rng.random((2, len(lions), 1)))
    phases = Phases(np.abs(v1 * (1 + v2)) >= 0.25 * np.abs(v2), np.array(progress <= 0.5))
    return move_sea_lions(lions, best, progress, phases, rng)


def move_sea_lions(
    lions: np.ndarray, best: np.ndarray, progress: float, phases: Phases, rng: np.random.Generator
) -> np.ndarray:
    """|best - x| cos(2 pi m) + best, with m in [-1, 1]; or prey - C |2 B prey - x|, with C falling from 2 to 0."""
    b, m = rng.random((2, *lions.shape), dtype=np.float32)  # Its cosine is ten times quicker.
    circle = np.abs(best - lions) * np.cos(2 * np.pi * (2 * m - 1)) + best
    chase = encircle(lions, prey_for(lions, best, phases, rng), 2 * (1 - progress), 2 * b)
    return clip(np.where(phases.spiralling, circle, chase))
