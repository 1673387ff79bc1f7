"""Levy flights: mostly short steps, and now and then a very long one."""

import math

import numpy as np


def levy(shape: tuple[int, ...], beta: float, rng: np.random.Generator) -> np.ndarray:
    """Mantegna's method (1994): sigma u / |v|^(1 / beta), with u and v standard normal."""
    numerator = math.gamma(1 + beta) * math.sin(math.pi * beta / 2)
    denominator = math.gamma((1 + beta) / 2) * beta * 2 ** ((beta - 1) / 2)
    u, v = rng.standard_normal((2, *shape))
    return (numerator / denominator) ** (1 / beta) * u / np.maximum(np.abs(v), 1e-30) ** (1 / beta)
