"""Bat algorithm (Yang, 2010). A bat that finds something better grows quieter and pulses faster."""

import numpy as np

from antlion.swarm.search import Ask, Search, Steps, clip

HIGHEST_FREQUENCY = 2.0
QUIETENING = 0.9
WALK = 0.1
"""The reach of a walk around the best at full loudness, as a share of each range."""
PULSE_RATE = 0.5
PULSE_GROWTH = 0.9 * 100
"""Yang's 0.9 for each iteration, over a run of 100."""


def bat(search: Search) -> Steps:
    bats = search.scatter(search.population)
    fitness = yield Ask(bats)
    velocities, loudness, pulse_rates = np.zeros_like(bats), np.ones(len(bats)), np.zeros(len(bats))
    while True:
        moved, velocities = fly(bats, velocities, search.best, loudness.mean(), pulse_rates, search.rng)
        found = yield Ask(moved, fitness)
        accepted = (found < fitness) & (search.rng.random(len(bats)) < loudness)
        bats, fitness = np.where(accepted[:, None], moved, bats), np.where(accepted, found, fitness)
        loudness[accepted] *= QUIETENING
        pulse_rates[accepted] = PULSE_RATE * (1 - np.exp(-PULSE_GROWTH * search.progress))


def fly(
    bats: np.ndarray,
    velocities: np.ndarray,
    best: np.ndarray,
    loudness: float,
    pulse_rates: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """v + (x - best) f, and then x + v; or, if a draw exceeds the pulse rate, best + epsilon x mean loudness."""
    frequency, pulse = rng.random((2, len(bats), 1))
    velocities = velocities + (bats - best) * HIGHEST_FREQUENCY * frequency
    near_best = best + (2 * rng.random(bats.shape) - 1) * WALK * loudness
    return clip(np.where(pulse > pulse_rates[:, None], near_best, bats + velocities)), velocities
