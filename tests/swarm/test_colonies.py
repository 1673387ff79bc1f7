import numpy as np
import pytest
from draws import Draws
from numpy.testing import assert_allclose
from scipy.spatial.distance import mahalanobis

from antlion import InputError, minimize
from antlion.swarm import aco, iaco
from antlion.swarm.features import Features


def test_an_ant_steps_by_the_odds_and_never_returns():
    pheromone = np.array([[9, 1, 1, 0], [3, 9, 1, 0], [1, 1, 9, 0], [1, 2, 1, 0]], float)
    attraction = np.ones((4, 4))
    attraction[1, 2] = 3
    # From the nest the odds are 1:2:1; from feature 1 they are 3 x 1 against 1 x 3.
    assert aco.walk(pheromone, attraction, 3, Draws(0.26, 0.49, 0)).tolist() == [1, 0, 2]
    assert aco.walk(pheromone, attraction, 2, Draws(0.74, 0.51)).tolist() == [1, 2]


def test_pheromone_is_laid_by_accuracy_and_then_evaporates():
    laid = aco.lay(np.ones((4, 4)), 0.5, [(0.2, np.array([2, 0])), (0.6, np.array([2]))])
    expected = np.full((4, 4), 0.5)
    expected[3, 2] = expected[2, 3] = (1 + 0.8 + 0.4) / 2
    expected[2, 0] = expected[0, 2] = (1 + 0.8) / 2
    assert_allclose(laid, expected)


def test_the_distance_is_mahalanobis_between_rows_of_the_correlation_matrix(rng):
    X = rng.normal(size=(5000, 3)) @ [[1, 0.8, 0.1], [0, 1, 0.5], [0, 0, 1]]
    r = np.corrcoef(X.T)
    expected = [[mahalanobis(a, b, np.linalg.inv(r)) for b in r] for a in r]
    assert_allclose(Features(X * [1, -50, 1]).distances, expected, atol=1e-6)


def test_improved_edges_on_constant_and_collinear_features():
    X = np.array([[0, 10, 7, 1], [0, 10, 7, 0], [0, 10, 7, np.nan], [4, 30, 7, 1]])
    heuristic, evaporation = iaco.edges(Features(X))
    assert_allclose(heuristic[0, 1:3], [0.01, 2**0.5])
    assert_allclose(evaporation[0, 1:], [0.25 * 0.25, 0.01, 0.25 * 0.5, aco.EVAPORATION])


def test_a_colony_refuses_a_continuous_function():
    with pytest.raises(InputError, match="only chooses features"):
        minimize(sum, [(0, 1)], "iaco")
