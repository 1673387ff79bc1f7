"""Each move against a step worked out by hand."""

import numpy as np
import pytest
from draws import Draws
from numpy.testing import assert_allclose

from antlion.swarm import aoa, h3sc, hho
from antlion.swarm.search import Search


@pytest.mark.parametrize(
    ("energy", "choice", "expected", "dives"),
    [
        (1.5, 0.9, 0.4 - 0.5 * abs(0.4 - 0.5 * 0.2), False),
        (-1.5, 0.1, 0.8 - 0.3 - 0.5 * 0.2, False),
        (0.6, 0.9, 0.8 - 0.2 - 0.6 * (1.2 - 0.2), False),
        (-0.2, 0.9, 0.8 + 0.2 * 0.6, False),
        (0.6, 0.1, 0.8 - 0.6 * (1.2 - 0.2), True),
        (0.2, 0.1, 0.8 - 0.2 * (1.2 - 0.3), True),
    ],
    ids=["by a hawk", "at random", "soft", "hard", "soft with dives", "hard with dives"],
)
def test_the_perches_and_the_four_besieges(energy, choice, expected, dives):
    # The hawks are at 0.2 and 0.4, the prey at 0.8, and J = 1.5.
    draws = Draws(np.repeat([(energy / 2 + 1) / 2, choice, 0.25, 0.5, 0.25, 0.5, 0.2], 2), [1, 0])
    moved, diving = hho.move_hawks(np.array([[0.2], [0.4]]), np.array([0.8]), 0.0, draws)
    assert (moved[0, 0], diving[0]) == (pytest.approx(expected, abs=1e-12), dives)


def test_a_failed_dive_gets_a_levy_flight_and_the_hawk_stays_if_that_fails_too():
    hawks, hard_dives = np.array([[0.2], [0.4], [0.6]]), np.repeat([0.55, 0, 0.5, 0, 0, 0, 0], 3)
    draws = Draws(hard_dives, [0, 0, 0], [0.5, 1], [2, -3], [1, 1])
    hunting = hho.hunt(Search(1, 3, draws, best=np.array([0.8])), hawks, np.array([5.0, 5, 5]))
    dive = 0.8 - 0.2 * 0.4
    assert_allclose(next(hunting).positions, [[dive]] * 3)
    again = hunting.send(np.array([4, np.inf, np.inf])).positions
    assert_allclose(again, [[dive + 0.5 * 0.02 * 0.6966], [dive - 0.03 * 0.6966]], rtol=1e-5)
    with pytest.raises(StopIteration) as end:
        hunting.send(np.array([3, np.inf]))
    assert_allclose(end.value.value[0], [[dive], again[0], [0.6]])
    assert end.value.value[1].tolist() == [4, 3, 5]


def test_each_hawk_hunts_from_its_groups_best(rng, monkeypatch):
    def hunt(search, hawks, fitness):
        yield hawks, fitness

    monkeypatch.setattr(h3sc, "hunt", hunt)
    steps = h3sc.h3sc(Search(2, 2, rng, best=np.array([0.5, 0.5])))
    hawks = next(steps).positions
    agents = steps.send(np.array([5.0, 1.0])).positions
    starts, fitness = steps.send(np.array([4, 2, 3, np.inf, np.inf, np.inf]))
    assert (starts.tolist(), fitness.tolist()) == ([agents[1].tolist(), hawks[1].tolist()], [2, 1])


def test_the_four_arithmetic_operators():
    # At 1 / 32 of the run, MOP = 0.5 and MOA = 0.225.
    moved = aoa.move_agents(np.zeros((1, 4)), np.full(4, 0.4), 1 / 32, Draws([0.23, 0.23, 0.22, 0.22], [0.1, 0.9] * 2))
    assert_allclose(moved, [[0.4 / 0.5 * 0.499, 0.4 * 0.5 * 0.499, 0.4 - 0.2495, 0.4 + 0.2495]])
