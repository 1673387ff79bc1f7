"""Five statistics of a row, which the CWSA paper joins to its flow features."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

NAMES = "mean", "median", "variance", "correlation", "correntropy"


@dataclass(frozen=True)
class RowStatistics:
    """Correlation and correntropy compare a row with `reference`, the mean normal training row."""

    reference: np.ndarray
    width: float
    centres: np.ndarray
    spreads: np.ndarray

    @classmethod
    def fit(cls, rows: np.ndarray, normal_rows: np.ndarray) -> Self:
        reference = normal_rows.mean(axis=0, dtype=float)
        # Silverman's rule. A row's features are the sample from which its correntropy is estimated.
        width = 1.06 * (float((rows - reference).std()) or 1.0) * rows.shape[1] ** -0.2
        unscaled = cls(reference, width, np.zeros(len(NAMES)), np.ones(len(NAMES)))
        values = unscaled.of(rows)
        return replace(unscaled, centres=values.mean(axis=0), spreads=np.where(np.ptp(values, 0), values.std(0), 1))

    def of(self, rows: np.ndarray) -> np.ndarray:
        """A flat row or reference has correlation 0."""
        columns, reference = rows.T.astype(float, order="C"), self.reference[:, None]
        count = len(columns)
        mean = columns.mean(axis=0)
        deviations, reference_deviations = columns - mean, reference - reference.mean()
        squares = np.square(deviations).sum(axis=0)
        norms = np.sqrt(squares * np.square(reference_deviations).sum())
        correlation = (deviations * reference_deviations).sum(axis=0) / np.where(norms, norms, 1)
        gaussians = np.exp(np.maximum(np.square(columns - reference) * (-0.5 / self.width**2), -600))
        correntropy = gaussians.mean(axis=0) / (np.sqrt(2 * np.pi) * self.width)
        median = np.sort(rows, axis=1)[:, [(count - 1) // 2, count // 2]].mean(axis=1, dtype=float)
        return np.column_stack([mean, median, squares / max(count - 1, 1), correlation, correntropy])

    def joined(self, rows: np.ndarray) -> np.ndarray:
        """The rows, followed by their standardised statistics."""
        scaled = np.clip((self.of(rows) - self.centres) / self.spreads, -1e15, 1e15)
        return np.hstack([rows, scaled.astype(np.float32)])
