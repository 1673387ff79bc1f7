"""Whale optimisation (Mirjalili and Lewis, 2016), as equations 15 to 24 of the CWSA paper give it."""

from typing import NamedTuple

import numpy as np

from antlion.swarm.search import Search, Steps, clip, follow_the_best


class Phases(NamedTuple):
    spiralling: np.ndarray
    """For each agent."""
    exploring: np.ndarray
    """For each agent and dimension: whether it steers by a random agent, and not by the best."""


def woa(search: Search) -> Steps:
    return follow_the_best(search, lambda *state: move_whales(*state)[0])


def move_whales(
    whales: np.ndarray, best: np.ndarray, progress: float, rng: np.random.Generator
) -> tuple[np.ndarray, Phases]:
    """Half of them go to |best - x| e^l cos(2 pi l) + best, with l in [-1, 1], and the others encircle."""
    a, c = coefficients(whales.shape, progress, rng)
    choice, turn = rng.random((2, len(whales), 1), dtype=np.float32)
    phases = Phases(choice >= 0.5, np.abs(a) >= 1)
    prey = prey_for(whales, best, phases, rng)
    turn = 2 * turn - 1
    spiral = np.abs(best - whales) * (np.exp(turn) * np.cos(2 * np.pi * turn)) + best
    return clip(np.where(phases.spiralling, spiral, encircle(whales, prey, a, c))), phases


def coefficients(shape: tuple[int, ...], progress: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A in [-a, a], with a falling from 2 to 0, and C in [0, 2]."""
    r1, r2 = rng.random((2, *shape), dtype=np.float32)
    return 2 * (1 - progress) * (2 * r1 - 1), 2 * r2


def encircle(agents: np.ndarray, prey: np.ndarray, a: np.ndarray | float, c: np.ndarray) -> np.ndarray:
    """prey - A |C prey - x|"""
    return prey - a * np.abs(c * prey - agents)


def prey_for(agents: np.ndarray, best: np.ndarray, phases: Phases, rng: np.random.Generator) -> np.ndarray:
    others = rng.integers(len(agents), size=len(agents))
    return best + phases.exploring * (agents[others] - best) if phases.exploring.any() else best
