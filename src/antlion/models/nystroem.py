"""A Gaussian-kernel SVM for large tables: the kernel is seen only through some landmark rows."""

import numpy as np
from scipy.linalg import solve

from antlion.threads import Mapper

_PIECE_ROWS = 2048
_MOST_STEPS = 30
_PILOT_ROWS = 10_000

Machine = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Landmarks, a column of their coefficients for each side, and an intercept for each side."""


def gaussian_kernel(rows: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """exp(-|row - landmark|²)"""
    exponents = (2 * rows) @ landmarks.T
    exponents -= np.square(rows).sum(axis=1, keepdims=True)
    exponents -= np.square(landmarks).sum(axis=1)
    return np.exp(exponents.clip(-30, 0, out=exponents), out=exponents)


def nystroem_svm(
    rows: np.ndarray, sides: list[np.ndarray], costs: np.ndarray, count: int, rng: np.random.Generator, mapper: Mapper
) -> Machine:
    """A small pilot machine first finds the rows near the boundaries, where landmarks are of most use."""
    pilot = rng.permutation(len(rows))[:_PILOT_ROWS]
    rough, coefficients, intercepts = _fit(
        rows[pilot], [side[pilot] for side in sides], costs[pilot], rows[pilot[: 1 + count // 3]], mapper
    )
    margins = (gaussian_kernel(rows[pilot], rough) @ coefficients + intercepts) * (2 * np.array(sides)[:, pilot].T - 1)
    odds = costs[pilot] * ((1 - margins.min(axis=1)).clip(0, 1) + 0.03)
    landmarks = rng.choice(pilot, min(count, len(pilot)), replace=False, p=odds / odds.sum())
    return _fit(rows, sides, costs, rows[landmarks], mapper)


def _fit(
    rows: np.ndarray, sides: list[np.ndarray], costs: np.ndarray, landmarks: np.ndarray, mapper: Mapper
) -> Machine:
    spreads, axes = np.linalg.eigh(gaussian_kernel(landmarks, landmarks))
    kept = spreads > 1e-7 * spreads[-1]
    mapping = axes[:, kept] / np.sqrt(spreads[kept])
    mapped = np.ones((len(rows), mapping.shape[1] + 1), np.float32)
    single = landmarks.astype(np.float32), mapping.astype(np.float32)

    def map_piece(start: int) -> None:
        piece = slice(start, start + _PIECE_ROWS)
        mapped[piece, :-1] = gaussian_kernel(rows[piece].astype(np.float32), single[0]) @ single[1]

    list(mapper(map_piece, range(0, len(rows), _PIECE_ROWS)))
    whole = _gram(mapped, np.arange(len(rows)), costs, mapper)
    weights = np.array([_squared_hinge(mapped, np.where(side, 1.0, -1.0), costs, whole, mapper) for side in sides]).T
    return landmarks, mapping @ weights[:-1], weights[-1]


def _gram(mapped: np.ndarray, rows: np.ndarray, costs: np.ndarray, mapper: Mapper) -> np.ndarray:
    def of_piece(piece: np.ndarray) -> np.ndarray:
        scaled = mapped[piece] * np.sqrt(costs[piece, None], dtype=np.float32)
        return scaled.T @ scaled

    pieces = np.array_split(rows, 1 + len(rows) // _PIECE_ROWS)
    return sum(mapper(of_piece, pieces), np.zeros((mapped.shape[1], mapped.shape[1])))


def _squared_hinge(
    mapped: np.ndarray, signs: np.ndarray, costs: np.ndarray, gram: np.ndarray, mapper: Mapper
) -> np.ndarray:
    """Newton's method on (|w|² + sum of cost x max(0, 1 - margin)²) / 2. Only rows inside the margin count."""

    def objective(weights: np.ndarray, slack: np.ndarray) -> float:
        return float(weights @ weights + costs @ np.square(slack.clip(0)))

    weights, slack, inside = np.zeros(mapped.shape[1]), np.ones(len(signs)), np.ones(len(signs), bool)
    # Rounding in float32 must not make the matrix indefinite.
    identity = np.eye(len(gram)) * (1 + 1e-7 * gram.trace())
    for _ in range(_MOST_STEPS):
        gradient = weights - (costs * signs * slack.clip(0)).astype(np.float32) @ mapped
        step = solve(gram + identity, -gradient, assume_a="pos")
        change, before = signs * (mapped @ step.astype(np.float32)), objective(weights, slack)
        after, size = min((objective(weights + size * step, slack - size * change), size) for size in (2, 1, 0.5, 0.1))
        if after < before:
            weights, slack = weights + size * step, slack - size * change
        if after > 0.998 * before:
            break
        entered, left, inside = np.flatnonzero((slack > 0) & ~inside), np.flatnonzero((slack <= 0) & inside), slack > 0
        if len(entered) + len(left) < np.count_nonzero(inside):
            gram = gram + _gram(mapped, entered, costs, mapper) - _gram(mapped, left, costs, mapper)
        else:
            gram = _gram(mapped, np.flatnonzero(inside), costs, mapper)
    return weights
