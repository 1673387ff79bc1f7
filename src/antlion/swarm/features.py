"""What an ant colony, or a distance tree, knows about a table's features."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from antlion.errors import InputError

MOST_FEATURES = 5000
_PIECE_ROWS = 4096


def covariance(rows: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weighted means, standard deviations and correlations. A constant has deviation 1 and correlation 0."""
    if rows.shape[1] > MOST_FEATURES:
        raise InputError(f"This needs a number for every pair of features, so it takes at most {MOST_FEATURES:,}.")
    starts = range(_PIECE_ROWS, len(rows), _PIECE_ROWS)
    pieces = list(zip(np.split(rows, starts), np.split(weights / weights.sum(), starts), strict=True))
    means = np.sum([shares @ part for part, shares in pieces], axis=0)
    products = np.zeros((rows.shape[1], rows.shape[1]))
    varies = rows.min(axis=0) < rows.max(axis=0)
    for part, shares in pieces:
        scaled = (part - means) * varies * np.sqrt(shares)[:, None]
        products += scaled.T @ scaled
    deviations = np.where(products.diagonal() > 0, np.sqrt(products.diagonal()), 1)
    return means, deviations, products / np.outer(deviations, deviations)


@dataclass(frozen=True)
class Features:
    rows: np.ndarray
    weights: np.ndarray | None = None

    @cached_property
    def distances(self) -> np.ndarray:
        """sqrt(2 (1 - |r|)): the Mahalanobis distance between two features' rows of the correlation matrix."""
        weights = np.ones(len(self.rows)) if self.weights is None else self.weights
        return np.sqrt(2 * np.maximum(1 - np.abs(covariance(self._finite, weights)[2]), 0))

    @cached_property
    def means(self) -> np.ndarray:
        """On a scale from each feature's least value to its greatest."""
        low, high = self._finite.min(axis=0).astype(float), self._finite.max(axis=0)
        return (np.average(self._finite, axis=0, weights=self.weights) - low) / np.where(high > low, high - low, 1)

    @cached_property
    def _finite(self) -> np.ndarray:
        finite = np.isfinite(self.rows)
        return self.rows if finite.all() else np.where(finite, self.rows, 0)
