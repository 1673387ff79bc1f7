"""Positions as feature subsets, and their fitness."""

from collections.abc import Callable

import numpy as np

from antlion.threads import Mapper, map_costly

Hopeless = Callable[[float], bool]
Loss = Callable[[np.ndarray, Hopeless], float]
"""(columns, hopeless) -> loss. Once `hopeless(bound)` holds for a lower bound, that may be returned."""


class SubsetObjective:
    """fitness = (1 - size_weight) x loss + size_weight x share of features. No subset is scored twice."""

    def __init__(
        self, loss: Loss, n_features: int, max_features: int | None, size_weight: float, rng: np.random.Generator
    ) -> None:
        self._loss = loss
        self._max_features = min(max_features or n_features, n_features)
        self._size_weight = size_weight
        # Clipping leaves many positions at exactly 0 or 1. Such ties must not favour the first columns.
        self._tie_order = rng.permutation(n_features)
        self._exact: dict[bytes, float] = {}
        self._at_least: dict[bytes, float] = {}
        self.losses: dict[bytes, float] = {}

    @property
    def n_subsets(self) -> int:
        return len(self._exact.keys() | self._at_least.keys())

    def masks(self, positions: np.ndarray) -> np.ndarray:
        """A feature is on at 0.5 or more. The highest is always on, and only the highest `max_features`."""
        masks = positions >= 0.5
        sizes = masks.sum(axis=1)
        for row in np.flatnonzero((sizes == 0) | (sizes > self._max_features)):
            highest = self._tie_order[np.argsort(-positions[row, self._tie_order], kind="stable")]
            masks[row] = False
            masks[row, highest[: self._max_features if sizes[row] else 1]] = True
        return masks

    def __call__(self, positions: np.ndarray, cutoffs: np.ndarray, mapper: Mapper) -> np.ndarray:
        keys = [mask.tobytes() for mask in self.masks(positions)]
        wanted: dict[bytes, float] = {}
        for key, cutoff in zip(keys, cutoffs, strict=True):
            if key not in self._exact and self._at_least.get(key, -np.inf) <= cutoff:
                wanted[key] = max(cutoff, wanted.get(key, -np.inf))
        scored = map_costly(mapper if len(wanted) > 1 else map, self._score, wanted, wanted.values())
        for key, (fitness, loss) in zip(wanted, scored, strict=True):
            if loss is None:
                self._at_least[key] = fitness
            else:
                self._exact[key], self.losses[key] = fitness, loss
        return np.array([self._exact[key] if key in self._exact else self._at_least[key] for key in keys])

    def _score(self, key: bytes, cutoff: float) -> tuple[float, float | None]:
        """Fitness and loss; or, if it gave up, a lower bound and None."""
        mask = np.frombuffer(key, bool)
        size_cost = self._size_weight * np.count_nonzero(mask) / len(mask)
        gave_up = False

        def fitness(loss: float) -> float:
            return (1 - self._size_weight) * loss + size_cost

        def hopeless(bound: float) -> bool:
            nonlocal gave_up
            gave_up = fitness(bound) > cutoff
            return gave_up

        loss = self._loss(np.flatnonzero(mask), hopeless)
        return fitness(loss), None if gave_up else loss
