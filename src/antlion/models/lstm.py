"""The LSTM autoencoder of the H3SC paper, with a class head."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from antlion.errors import InputError, require_count, require_extra
from antlion.models.base import Classifier, query_rows, seeded, softmax
from antlion.tables.split import group_equal_rows, hold_out
from antlion.threads import in_pieces

_BLOCK_ROWS = 512
_FEWEST_STEPS = 40
_FEWEST_TO_VALIDATE = 200


class LSTMAutoencoderClassifier(Classifier):
    """Reads a row's features as a sequence, a value a step. From the last state, one LSTM rebuilds the row
    and a rectified layer names the class. It needs the extra `deep`. Scale the features first.

    Rare classes count more, by the square root of their rarity. Training holds out `validation_share` of
    the rows, lowers the learning rate along a cosine, stops after `patience` epochs with no gain,
    and keeps the best epoch; `curves_` has each epoch's figures. With no rows held out, the training loss decides.
    A row is unfamiliar if its reconstruction
    error is over `unfamiliar_above_`, three times the 99th percentile of training's.
    """

    STORED = ("classes_", "n_features_in_", "weights_", "unfamiliar_above_")

    def __init__(
        self,
        hidden: int = 32,
        learning_rate: float = 0.01,
        dropout: float = 0.0,
        batch_size: int = 32,
        epochs: int = 50,
        patience: int = 15,
        validation_share: float = 0.15,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden = hidden
        self.learning_rate = learning_rate
        self.dropout = dropout
        self.batch_size = batch_size
        self.epochs = epochs
        self.patience = patience
        self.validation_share = validation_share
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, rival: "LSTMAutoencoderClassifier | None" = None) -> Self:
        """Stop early once a `rival`, fitted on the same rows, is well ahead. Divergence is a FloatingPointError."""
        recurrent = _recurrent()
        for name in ("hidden", "batch_size", "epochs", "patience"):
            require_count(name, getattr(self, name))
        if not (self.learning_rate > 0 and 0 <= self.dropout < 1 and 0 <= self.validation_share < 1):
            raise InputError("learning_rate must be above 0, and dropout and validation_share from 0 to below 1.")
        rows, codes = self._training_rows(X, y, np.float32)
        rng = seeded(self.random_state)
        costs = np.bincount(codes)[codes] ** -0.5
        held = hold_out(group_equal_rows(rows), codes, self.validation_share * (len(rows) >= _FEWEST_TO_VALIDATE), rng)
        fitted = rows[~held], codes[~held], costs[~held] / costs[~held].mean()

        weights = recurrent.initial_weights(fitted[0], self.hidden, len(self.classes_), rng)
        moments, best, stalled = recurrent.fresh_moments(weights), np.inf, 0
        self.curves_: dict[str, list[float]] = {}
        for epoch in range(self.epochs):
            if stalled == self.patience or self._beaten(rival):
                break
            total, steps, rate = 0.0, 0, self.learning_rate * (1 + np.cos(np.pi * epoch / self.epochs)) / 2
            for batches, count in self._epoch(*fitted, len(weights["dense"]), recurrent.STEPS_IN_A_CALL, rng):
                weights, moments, summed = recurrent.train(weights, moments, batches, count, np.float32(rate))
                total, steps = total + float(summed), steps + count
            loss = self._record(weights, total / steps, rows[held], codes[held])
            if not np.isfinite(loss):
                break
            stalled = 0 if loss < best else stalled + 1
            if not stalled:
                best, self.weights_ = loss, {name: np.array(array) for name, array in weights.items()}
        if not np.isfinite(best):
            raise FloatingPointError("Training diverged. Lower the learning rate.")
        self.unfamiliar_above_ = 3 * float(np.quantile(self._outputs(self.weights_, rows)[1], 0.99))
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return self.probabilities_and_errors(X)[0]

    def reconstruction_error(self, X: ArrayLike) -> np.ndarray:
        """The mean squared difference between each row and its reconstruction."""
        return self.probabilities_and_errors(X)[1]

    def probabilities_and_errors(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        rows = query_rows(self, X, np.float32)
        scores, errors = self._outputs(self.weights_, rows, n_jobs=-1)
        return softmax(scores, axis=1), errors

    def _outputs(self, weights: Any, rows: np.ndarray, n_jobs: int = 1) -> tuple[np.ndarray, np.ndarray]:
        forward = _recurrent().forward

        def of_block(block: np.ndarray) -> np.ndarray:
            padded = np.pad(block, [(0, _BLOCK_ROWS - len(block)), (0, 0)])
            scores, rebuilt = (np.array(part, float)[: len(block)] for part in forward(weights, padded))
            return np.column_stack([scores[:, : len(self.classes_)], np.square(rebuilt - block).mean(axis=1)])

        outputs = in_pieces(of_block, rows, n_jobs, _BLOCK_ROWS)
        return outputs[:, :-1], outputs[:, -1]

    def _epoch(
        self,
        rows: np.ndarray,
        codes: np.ndarray,
        costs: np.ndarray,
        units: int,
        per_call: int,
        rng: np.random.Generator,
    ) -> Iterator[tuple[tuple[np.ndarray, ...], int]]:
        """Batches, `per_call` at a time, with how many of them are real. A small table is gone through repeatedly."""
        size = min(self.batch_size, len(rows))
        steps, room = max(-(-len(rows) // size), _FEWEST_STEPS), 1 << max((self.batch_size - 1).bit_length(), 3)
        order = np.resize(rng.permutation(len(rows)), (steps, size))
        for part in np.split(order, range(per_call, steps, per_call)):
            chosen = np.pad(part, [(0, per_call - len(part)), (0, room - size)])
            shares = costs[chosen] * (np.arange(room) < size) / size
            kept = np.zeros((*chosen.shape, units), np.float32)
            kept[: len(part), :size] = (rng.random((*part.shape, units), np.float32) >= self.dropout) / (
                1 - self.dropout
            )
            yield (rows[chosen], codes[chosen].astype(np.int32), shares.astype(np.float32), kept), len(part)

    def _record(self, weights: Any, training_loss: float, rows: np.ndarray, codes: np.ndarray) -> float:
        """Returns the epoch's standing. The Brier score is bounded, so one badly missed row cannot settle it."""
        figures = {"training_loss": training_loss}
        if len(rows):
            shares = softmax(self._outputs(weights, rows)[0], axis=1)
            figures["validation_accuracy"] = np.mean(shares.argmax(axis=1) == codes)
            figures["validation_loss"] = np.square(shares - np.eye(len(self.classes_))[codes]).sum(axis=1).mean()
        if not np.isfinite(list(figures.values())).all():
            return np.nan
        for name, value in figures.items():
            self.curves_.setdefault(name, []).append(float(value))
        return figures.get("validation_loss", training_loss)

    def _beaten(self, rival: "LSTMAutoencoderClassifier | None") -> bool:
        """The lead that the rival needs shrinks as the epochs pass."""
        ours = self.curves_.get("validation_loss", [])
        if rival is None or len(ours) < 2:
            return False
        return min(ours) > (1 + 1.5 / len(ours)) * min(rival.curves_["validation_loss"][: len(ours)])


def require_jax() -> None:
    require_extra("deep", "The LSTM autoencoder of h3sc", "jax", "optax")


def _recurrent() -> Any:
    require_jax()
    from antlion.models import recurrent

    return recurrent
