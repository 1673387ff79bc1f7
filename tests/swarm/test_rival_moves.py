"""Each move against a step worked out by hand."""

import math

import numpy as np
import pytest
from draws import Draws
from numpy.testing import assert_allclose

from antlion.swarm import bat, cwsa, gwo, jaya, sca, sca_ssa, sea_lion, woa
from antlion.swarm.levy import levy
from antlion.swarm.search import Search

AGENTS, BEST = np.array([[0.2], [0.9]]), np.array([0.5])


def test_levy_steps_use_mantegnas_sigma(rng):
    assert levy((1,), 1.5, Draws(1, 1))[0] == pytest.approx(0.6966, abs=1e-4)  # The published value.
    assert levy((1,), 1.25, Draws(-2, 1 / 32))[0] == pytest.approx(-2 * 0.8494 * 16, rel=1e-3)
    assert np.mean(levy((10_000,), 1.25, rng) > 0) == pytest.approx(0.5, abs=0.02)


def test_sine_and_cosine():
    # r1 = 0.5. The first takes sin(90°) |1.2 x 0.5 - 0.2|, the second cos(180°) |0.4 x 0.5 - 0.9|.
    moved = sca.move_agents(AGENTS, BEST, 0.75, Draws([0.25, 0.5], [0.6, 0.2], [0.1, 0.9]))
    assert_allclose(moved, [[0.2 + 0.5 * 0.4], [0.9 - 0.5 * 0.7]])


def test_sine_cosine_salps():
    moved = sca_ssa.move_chain(AGENTS, BEST, 0.25, Draws(0.25, 0.6, 0.1, 3, 1, 0.5))
    leader = 0.9 * 0.5 + 2 / math.e * 0.4
    assert_allclose(moved, [[leader], [(leader + 0.9) / 2 + 0.01 * 3 * 0.8494 * 0.5]], rtol=1e-4)


def test_whales_encircle_explore_and_spiral():
    whales = np.array([[0.2], [0.9], [0.4]])
    # a = 1.5, so A = 0.3, 1.2 and 0; C = 1.2, 2 and 0. The third spirals with l = 0.5.
    draws = Draws([0.6, 0.9, 0.5], [0.6, 1, 0], [0.1, 0.4, 0.7], [0, 0, 0.75], [1, 2, 0])
    moved, _ = woa.move_whales(whales, BEST, 0.25, draws)
    assert_allclose(moved, [[0.5 - 0.3 * 0.4], [0.4 - 1.2 * 0.1], [0.5 - 0.1 * math.exp(0.5)]])


@pytest.mark.parametrize(("progress", "chased"), [(0.75, 0.5 - 0.5 * 0.1), (0.25, 0.9 - 1.5 * 0.34)])
def test_sea_lions_chase_or_circle(progress, chased):
    # The calls are |0 x 2 / 1| and |1 x 2 / 1|. 2B = 0.6, and the second circles with m = -1 / 6.
    draws = Draws([0, 0.25], [0.25, 0.25], [0.3, 0], [0, 5 / 12], [1, 0])
    assert_allclose(sea_lion.hunt(AGENTS, BEST, progress, draws), [[chased], [0.5 + 0.4 * 0.5]])


def test_cwsa_makes_both_moves_in_one_phase():
    whale = [0.75, 0.5], [0.6, 0], [0.1, 0.7], [0, 0.5], [0, 0]
    moved = cwsa.move_twice(AGENTS, BEST, 0.75, Draws(*whale, [0.7, 0], [0, 0.75], [0, 0]))
    # The whales go to 0.5 - 0.25 x 0.4 = 0.4 and to 0.5 + 0.4 = 0.9.
    assert_allclose(moved, [[0.5 - 0.5 * (0.7 - 0.4)], [0.5 - 0.4]])


def test_a_wolf_goes_to_the_mean_of_three_pulls():
    # a = 1, so A = 0.5, -0.5 and 0; C = 1, 2 and 0.
    moved = gwo.move_wolves(
        np.array([[0.2]]), np.array([[0.5], [0.3], [0.7]]), 0.5, Draws([0.75, 0.25, 0.5], [0.5, 1, 0])
    )
    assert_allclose(moved, [[((0.5 - 0.5 * 0.3) + (0.3 + 0.5 * 0.4) + 0.7) / 3]])


def test_wolves_care_about_nothing_worse_than_the_third_best(rng):
    steps = gwo.gwo(Search(2, 4, rng))
    next(steps)
    assert steps.send(np.array([4.0, 1, 9, 6])).cutoffs == 6
    assert steps.send(np.array([np.inf, 2, 5, np.inf])).cutoffs == 4


def test_jaya_nears_the_best_and_leaves_the_worst():
    moved = jaya.move_agents(np.array([[0.5], [0.3], [0.9]]), np.array([2, 1, 3]), Draws([0.5, 0, 1], [0.25, 0.1, 1]))
    assert_allclose(moved, [[0.5 - 0.1 - 0.1], [0.3 - 0.06], [0.3]])


def test_jaya_keeps_only_moves_that_help(rng):
    steps = jaya.jaya(Search(2, 2, rng))
    next(steps)
    steps.send(np.array([4.0, 1]))
    assert steps.send(np.array([3, np.inf])).cutoffs.tolist() == [3, 1]


def test_bats_fly_on_or_walk_near_the_best():
    draws = Draws([0.25, 0.5], [0.1, 0.9], [0, 1])
    moved, velocities = bat.fly(AGENTS, np.array([[0.3], [0.0]]), BEST, 0.8, np.array([0.5, 0.5]), draws)
    assert_allclose(velocities, [[0.3 - 0.3 * 0.5], [0.4]])
    assert_allclose(moved, [[0.2 + 0.15], [0.5 + 0.1 * 0.8]])
