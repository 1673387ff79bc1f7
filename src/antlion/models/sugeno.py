"""A first-order Sugeno fuzzy system with Gaussian memberships, and Jang's hybrid training (1993)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve
from scipy.optimize import minimize

from antlion.models.base import softmax
from antlion.threads import in_pieces

_PIECE_ROWS = 2048
_GRADIENT_STEPS = 4
_LOG_WIDTHS = -4, 6

Examples = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Rows, a row of targets for each, and weights that sum to 1."""


@dataclass(frozen=True)
class Sugeno:
    """Rule r fires by the product of exp(-(x - centres[r])² / 2 widths[r]²), and says [x, 1] @ consequents[r]."""

    centres: np.ndarray
    log_widths: np.ndarray
    consequents: np.ndarray
    """Rule, input or bias, output."""

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return in_pieces(lambda piece: self._terms(piece) @ self._coefficients, rows, 1, _PIECE_ROWS)

    def firing(self, rows: np.ndarray) -> np.ndarray:
        """Normalised, from logarithms: where every rule's strength would round to 0, the nearest rule speaks."""
        sharpness = np.exp(-2 * self.log_widths)
        logs = (sharpness * self.centres) @ rows.T - sharpness / 2 @ np.square(rows.T)
        logs -= (sharpness * np.square(self.centres)).sum(axis=1, keepdims=True) / 2
        # Smaller shares add nothing, and their products would be slow, subnormal numbers.
        return softmax(np.maximum(logs - logs.max(axis=0), -100), axis=0).T

    def trained(self, examples: Examples, epochs: int, ridge: float) -> "Sugeno":
        """In turn: least squares for the consequents, and gradient steps for the memberships."""
        system = self.solved(examples, ridge)
        for _ in range(epochs):
            system = system._descended(examples).solved(examples, ridge)
        return system

    def solved(self, examples: Examples, ridge: float) -> "Sugeno":
        gram = ridge * np.eye(len(self._coefficients))
        moments = np.zeros((len(gram), examples[1].shape[1]))
        for rows, targets, weights in _pieces(examples):
            terms = self._terms(rows, np.sqrt(weights))
            gram += terms.T @ terms
            moments += terms.T @ (targets * np.sqrt(weights))
        return replace(self, consequents=solve(gram, moments, assume_a="pos").reshape(self.consequents.shape))

    def error(self, examples: Examples) -> tuple[float, np.ndarray]:
        """Half the weighted squared error, and its gradient by the centres and by the log widths."""
        error, (sums, firsts, seconds) = 0.0, np.zeros((3, *self.centres.shape))
        by_input = self.consequents.transpose(1, 0, 2).reshape(self.consequents.shape[1], -1)
        for rows, targets, weights in _pieces(examples):
            firing = self.firing(rows)
            said = (rows @ by_input[:-1] + by_input[-1]).reshape(len(rows), len(self.centres), -1)
            outputs = (firing[:, None] @ said)[:, 0]
            pull = (outputs - targets) * weights
            error += float(np.vdot(pull, outputs - targets)) / 2
            at_logs = (firing * ((said @ pull[..., None])[..., 0] - (outputs * pull).sum(axis=1, keepdims=True))).T
            sums += at_logs.sum(axis=1, keepdims=True)
            firsts += at_logs @ rows
            seconds += at_logs @ np.square(rows)
        at_centres = firsts - self.centres * sums
        at_widths = seconds - self.centres * (firsts + at_centres)
        return error, np.stack([at_centres, at_widths]) * np.exp(-2 * self.log_widths)

    def _descended(self, examples: Examples) -> "Sugeno":
        def moved(premises: np.ndarray) -> Sugeno:
            centres, log_widths = premises.reshape(2, *self.centres.shape)
            return Sugeno(centres, log_widths, self.consequents)

        def objective(premises: np.ndarray) -> tuple[float, np.ndarray]:
            error, gradient = moved(premises).error(examples)
            return error, gradient.ravel()

        bounds = [(None, None)] * self.centres.size + [_LOG_WIDTHS] * self.centres.size
        start, options = (
            np.append(self.centres, self.log_widths),
            {"maxiter": _GRADIENT_STEPS, "ftol": 0, "gtol": 1e-12},
        )
        return moved(minimize(objective, start, method="L-BFGS-B", jac=True, bounds=bounds, options=options).x)

    @property
    def _coefficients(self) -> np.ndarray:
        return self.consequents.reshape(-1, self.consequents.shape[2])

    def _terms(self, rows: np.ndarray, scales: np.ndarray | float = 1.0) -> np.ndarray:
        inputs = np.column_stack([rows, np.ones(len(rows))]) * scales
        return (self.firing(rows)[:, :, None] * inputs[:, None]).reshape(len(rows), -1)


def _pieces(examples: Examples) -> Iterator[Examples]:
    rows, targets, weights = examples
    for start in range(0, len(rows), _PIECE_ROWS):
        piece = slice(start, start + _PIECE_ROWS)
        yield rows[piece], targets[piece], weights[piece, None]
