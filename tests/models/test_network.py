import math
import statistics

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import softmax
from sklearn.metrics import log_loss

from antlion import SwarmNetworkClassifier
from antlion.models.layers import AbsoluteError, Shape, cross_entropy
from antlion.models.row_statistics import RowStatistics

SHAPE = Shape(inputs=3, hidden=5, classes=4)


def outputs(weights, X):
    first, second = weights[:20].reshape(5, 4), weights[20:].reshape(4, 6)
    hidden = np.maximum(np.c_[X, np.ones(len(X))] @ first.T, 0)
    return softmax(np.c_[hidden, np.ones(len(X))] @ second.T, axis=1)


@pytest.fixture
def rows(rng):
    return rng.normal(scale=4, size=(300, 3)), rng.integers(4, size=300)


def test_the_swarms_error_is_the_absolute_error(rows, rng):
    X, y = rows
    positions, error = rng.random((9, SHAPE.size)), AbsoluteError(SHAPE, X, y)
    expected = np.array([np.abs(outputs(2 * row - 1, X) - np.eye(4)[y]).sum(axis=1).mean() for row in positions])
    for _ in range(2):  # The second time, the rows come in another order.
        np.testing.assert_allclose(error(positions, np.full(9, np.inf), map), expected, rtol=1e-4)
    bounds = error(positions, np.full(9, 0.5), map)
    assert ((bounds > 0.5) & (bounds < expected)).all()


def test_the_loss_and_its_gradient(rows, rng):
    X, y = rows
    weights = rng.normal(scale=0.3, size=SHAPE.size)
    loss, gradient = cross_entropy(weights, SHAPE, X.T, y, 2.0)
    assert loss == pytest.approx(log_loss(y, outputs(weights, X)) + weights @ weights / 300)
    numeric = approx_fprime(weights, lambda moved: cross_entropy(moved, SHAPE, X.T, y, 2.0)[0], 1e-7)
    np.testing.assert_allclose(gradient, numeric, atol=1e-4)


def test_the_swarm_learns_alone_and_descent_improves_on_it(rng):
    X = rng.normal(size=(500, 3))
    y = (X[:, 0] > 0) + 2 * (X[:, 1] > 0)
    swarm = SwarmNetworkClassifier(5, descent_steps=0, random_state=0).fit(X, y)
    both = SwarmNetworkClassifier(5, random_state=0).fit(X, y)
    np.testing.assert_allclose(both.predict_proba(X), outputs(both.weights_.astype(float), X), atol=1e-4)
    assert 0.5 < swarm.score(X, y) < 0.98 < both.score(X, y)


def test_row_statistics():
    row, normal = [1.0, 4.0, 2.0, 9.0], np.array([[0.0, 1, 1, 2], [0, 3, 1, 8]])
    fitted = RowStatistics.fit(np.array([row]), normal)
    gaps = [1, 2, 1, 4]
    width = 1.06 * statistics.pstdev(gaps) * 4**-0.2
    correntropy = statistics.mean(math.exp(-(gap**2) / (2 * width**2)) for gap in gaps) / (
        math.sqrt(2 * math.pi) * width
    )
    expected = [4, 3, statistics.variance(row), statistics.correlation(row, [0, 2, 1, 5]), correntropy]
    np.testing.assert_allclose(fitted.of(np.array([row])), [expected])
    assert fitted.of(np.ones((1, 4)))[0, 3] == 0
