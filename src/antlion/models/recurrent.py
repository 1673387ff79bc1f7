"""The LSTM autoencoder's arithmetic, in JAX.

Compiling takes seconds for each new shape, so shapes are few. Spare hidden units have weights of zero, and
so get no gradient; spare classes have a bias that rules them out; spare rows of a batch have no weight.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

Weights = dict[str, Any]

STEPS_IN_A_CALL = 128
_UNITS, _CLASSES = 32, 8
_INPUT_LIMIT = 8.0
_STEEPEST = 30
_RECONSTRUCTION_WEIGHT = 0.2
_ADAM = optax.flatten(optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam()))


def initial_weights(rows: np.ndarray, hidden: int, classes: int, rng: np.random.Generator) -> Weights:
    """An LSTM matrix's last two axes are its four gates (input, forget, cell, output) and its units."""
    steps = rows.shape[1]
    units, outputs = -(-hidden // _UNITS) * _UNITS, -(-classes // _CLASSES) * _CLASSES

    def drawn(used: tuple[int, ...], room: tuple[int, ...], reach: float = hidden**-0.5) -> np.ndarray:
        weights = np.zeros(room, np.float32)
        weights[tuple(map(slice, used))] = rng.uniform(-reach, reach, used)
        return weights

    square = (hidden, 4, hidden), (units, 4, units)
    weights = {name: drawn(*square) for name in ("encoder", "decoder", "decoder_input")}
    # Traffic features crowd into narrow bands. So gates start at all slopes, each turning at some row's value.
    slopes = drawn((steps, 4, hidden), (steps, 4, units), 1)
    slopes = np.sign(slopes) * _STEEPEST ** np.abs(slopes) / 2
    turns = rows[rng.integers(len(rows), size=slopes.shape), np.arange(steps)[:, None, None]]
    weights["encoder_input"], weights["encoder_bias"] = slopes, -slopes * turns.clip(-_INPUT_LIMIT, _INPUT_LIMIT)
    weights["decoder_bias"] = drawn((4, hidden), (4, units))
    weights["encoder_bias"][:, 1, :hidden] += 1
    weights["output"], weights["output_bias"] = drawn((hidden,), (units,)), np.zeros(1, np.float32)
    weights["dense"], weights["dense_bias"] = drawn((hidden, hidden), (units, units)), drawn((hidden,), (units,))
    weights["head"] = drawn((hidden, classes), (units, outputs))
    weights["head_bias"] = np.where(np.arange(outputs) < classes, 0, -1e9).astype(np.float32)
    return weights


def _states(recurrent: Any, inputs: Any) -> Any:
    """The hidden state after each step. `inputs` are (step, row, gate, unit), through their weights already."""
    matrix = recurrent.reshape(len(recurrent), -1)

    def step(state: Any, gates: Any) -> Any:
        hidden, cell = state
        gates = gates + (hidden @ matrix).reshape(gates.shape)
        enter, keep, fresh, emit = (gates[:, gate] for gate in range(4))
        cell = _sigmoid(keep) * cell + _sigmoid(enter) * jnp.tanh(fresh)
        hidden = _sigmoid(emit) * jnp.tanh(cell)
        return (hidden, cell), hidden

    empty = jnp.zeros_like(inputs[0, :, 0])
    return jax.lax.scan(step, (empty, empty), inputs)[1]


def _sigmoid(x: Any) -> Any:
    return 0.5 + 0.5 * jnp.tanh(0.5 * x)


def _forward(weights: Weights, rows: Any, kept: Any = 1.0) -> tuple[Any, Any]:
    """Class scores and reconstructed rows. Each step has input weights of its own, as each is another feature."""
    values = rows.clip(-_INPUT_LIMIT, _INPUT_LIMIT).T[:, :, None, None]
    latent = _states(weights["encoder"], values * weights["encoder_input"][:, None] + weights["encoder_bias"][:, None])[
        -1
    ]
    repeated = jnp.tensordot(latent, weights["decoder_input"], 1) + weights["decoder_bias"]
    decoded = _states(weights["decoder"], jnp.broadcast_to(repeated, (len(values), *repeated.shape)))
    dense = jax.nn.relu((latent * kept) @ weights["dense"] + weights["dense_bias"])
    return dense @ weights["head"] + weights["head_bias"], (decoded @ weights["output"] + weights["output_bias"]).T


forward = jax.jit(_forward)


def loss(weights: Weights, rows: Any, codes: Any, shares: Any, kept: Any) -> Any:
    """Cross-entropy plus a fifth of the mean squared reconstruction error, weighted by `shares`."""
    scores, rebuilt = _forward(weights, rows, kept)
    squares = jnp.square(rebuilt - rows.clip(-_INPUT_LIMIT, _INPUT_LIMIT)).mean(axis=1)
    return shares @ (optax.softmax_cross_entropy_with_integer_labels(scores, codes) + _RECONSTRUCTION_WEIGHT * squares)


def fresh_moments(weights: Weights) -> Any:
    return jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), jax.eval_shape(_ADAM.init, weights))


@jax.jit
def train(weights: Weights, moments: Any, batches: tuple[Any, ...], count: Any, learning_rate: Any) -> Any:
    """Take an Adam step for each of the first `count` batches, all in one compiled call."""

    def step(number: Any, state: Any) -> Any:
        weights, moments, total = state
        value, gradient = jax.value_and_grad(loss)(weights, *(part[number] for part in batches))
        updates, moments = _ADAM.update(gradient, moments)
        return jax.tree.map(lambda old, update: old - learning_rate * update, weights, updates), moments, total + value

    return jax.lax.fori_loop(0, count, step, (weights, moments, jnp.float32(0)))
