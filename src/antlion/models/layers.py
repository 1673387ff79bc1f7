"""The arithmetic of a network with one hidden layer: its scores, the swarm's error, and the gradient."""

from typing import NamedTuple

import numpy as np

from antlion.compiled import kernel
from antlion.models.base import softmax
from antlion.models.lanes import WIDTH, into_lanes, neuron
from antlion.threads import Mapper

_LARGEST_INPUT = 1e15


class Shape(NamedTuple):
    inputs: int
    hidden: int
    classes: int

    @property
    def size(self) -> int:
        return self.hidden * (self.inputs + 1) + self.classes * (self.hidden + 1)

    def layers(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two matrices, each with its biases as the last column. Leading axes count networks."""
        networks, split = weights.shape[:-1], self.hidden * (self.inputs + 1)
        first = weights[..., :split].reshape(*networks, self.hidden, self.inputs + 1)
        second = weights[..., split:].reshape(*networks, self.classes, self.hidden + 1)
        return np.ascontiguousarray(first, weights.dtype), np.ascontiguousarray(second, weights.dtype)

    def scores(self, weights: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The class scores before the softmax."""
        blocks = _blocks(rows)
        scores = np.empty((len(blocks), self.classes, WIDTH), np.float32)
        _all_scores(
            *self.layers(weights.astype(np.float32)), blocks, np.empty((self.hidden, WIDTH), np.float32), scores
        )
        return scores.transpose(0, 2, 1).reshape(-1, self.classes)[: len(rows)]


def as_weights(positions: np.ndarray) -> np.ndarray:
    return (2 * positions - 1).astype(np.float32)


class AbsoluteError:
    """The mean over rows of the sum over classes of |wanted - output|, for a whole population at once.

    Rows come 64 at a time, those that the best network gets wrong first, and a network leaves the population
    once its error so far has passed its cutoff.
    """

    def __init__(self, shape: Shape, rows: np.ndarray, codes: np.ndarray) -> None:
        self._shape, self._rows, self._wanted = shape, rows, np.eye(shape.classes, dtype=np.float32)[codes]
        self._least = np.inf
        self._deal(np.arange(len(rows)))

    def __call__(self, positions: np.ndarray, cutoffs: np.ndarray, mapper: Mapper) -> np.ndarray:
        halves = np.array_split(positions, 2), np.array_split(cutoffs, 2)
        errors = np.concatenate([found for found, _ in mapper(self._errors, *halves)])
        # Sorting costs as much as scoring a few networks, so it waits for a clear gain.
        if errors.min() < 0.95 * self._least:
            self._least = errors.min()
            _, misses = self._errors(positions[[errors.argmin()]], np.array([np.inf]))
            self._deal(self._order[np.argsort(-misses.ravel()[: len(self._order)])])
        return errors

    def _deal(self, order: np.ndarray) -> None:
        self._order, self._dealt = order, (_blocks(self._rows[order]), into_lanes(self._wanted[order], 0))

    def _errors(self, positions: np.ndarray, cutoffs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The networks' errors, and the last one's error on each row."""
        shape, errors = self._shape, np.zeros(len(positions))
        heights = shape.hidden, shape.classes, 2, len(self._dealt[0])
        scratch = tuple(np.empty((height, WIDTH), np.float32) for height in heights)
        _absolute_errors(*shape.layers(as_weights(positions)), *self._dealt, len(self._rows), cutoffs, errors, scratch)
        return errors, scratch[-1]


def _blocks(rows: np.ndarray) -> np.ndarray:
    return into_lanes(np.clip(rows, -_LARGEST_INPUT, _LARGEST_INPUT).astype(np.float32, copy=False), 0)


@kernel
def _forward(first: np.ndarray, second: np.ndarray, block: np.ndarray, hidden: np.ndarray, scores: np.ndarray) -> None:
    for unit in range(len(first)):
        neuron(block, first[unit], np.float32(0), hidden[unit])
    for label in range(len(second)):
        neuron(hidden, second[label], np.float32(-np.inf), scores[label])


@kernel
def _all_scores(
    first: np.ndarray, second: np.ndarray, blocks: np.ndarray, hidden: np.ndarray, scores: np.ndarray
) -> None:
    for number in range(len(blocks)):
        _forward(first, second, blocks[number], hidden, scores[number])


@kernel
def _exp_below_zero(x: np.float32) -> np.float32:
    """Within 1e-5. A loop that calls the library's exp does not vectorise."""
    t = max(x, np.float32(-32)) * np.float32(1 / 32)
    power = np.float32(1)
    for term in range(5, 0, -1):
        power = np.float32(1) + power * t * np.float32(1 / term)
    for _ in range(5):
        power *= power
    return power


@kernel
def _absolute_errors(
    firsts: np.ndarray,
    seconds: np.ndarray,
    blocks: np.ndarray,
    wanted: np.ndarray,
    n_rows: int,
    cutoffs: np.ndarray,
    errors: np.ndarray,
    scratch: tuple[np.ndarray, ...],
) -> None:
    hidden, scores, spare, all_misses = scratch
    top, total = spare[0], spare[1]
    for network in range(len(errors)):
        for number in range(len(blocks)):
            _forward(firsts[network], seconds[network], blocks[number], hidden, scores)
            misses = all_misses[number]
            top[:], total[:], misses[:] = -np.inf, 0, 0
            for label in range(len(scores)):
                for lane in range(len(top)):
                    top[lane] = max(top[lane], scores[label, lane])
            for label in range(len(scores)):
                for lane in range(len(top)):
                    power = _exp_below_zero(scores[label, lane] - top[lane])
                    total[lane] += power
                    misses[lane] += power * wanted[number, label, lane]
            # The outputs sum to 1, so what the right class lacks, the others have too much.
            for lane in range(len(top)):
                misses[lane] = np.float32(2) - np.float32(2) * misses[lane] / total[lane]
            errors[network] += misses[: n_rows - number * WIDTH].sum() / n_rows
            if errors[network] > cutoffs[network]:
                break


def cross_entropy(
    weights: np.ndarray, shape: Shape, samples: np.ndarray, codes: np.ndarray, alpha: float
) -> tuple[float, np.ndarray]:
    """The penalised loss and its gradient, in the precision of `samples`, which are columns."""
    first, second = shape.layers(weights.astype(samples.dtype))
    hidden = np.maximum(first[:, :-1] @ samples + first[:, -1:], 0)
    scores = second[:, :-1] @ hidden + second[:, -1:]
    right = codes, np.arange(len(codes))
    scores -= scores.max(axis=0)
    loss = np.log(np.exp(scores).sum(axis=0)).sum(dtype=float) - scores[right].sum(dtype=float)
    at_scores = softmax(np.maximum(scores, -40), axis=0)  # Smaller outputs would be slow, subnormal numbers.
    at_scores[right] -= 1
    at_hidden = (second[:, :-1].T @ at_scores) * (hidden > 0)
    gradients = [
        np.column_stack([at @ below.T, at.sum(axis=1)]) for at, below in ((at_hidden, samples), (at_scores, hidden))
    ]
    gradient = np.concatenate([part.ravel() for part in gradients]) + alpha * weights
    return (loss + alpha / 2 * weights @ weights) / len(codes), gradient / len(codes)
