"""Each move against a step worked out by hand."""

import math
from itertools import accumulate

import numpy as np
import pytest
from draws import Draws

from antlion.swarm import alo
from antlion.swarm.search import Search
from antlion.swarm.ssa import move_chain, ssa
from antlion.swarm.ssa_alo import ssa_alo


def test_salp_chain():
    salps = np.array([[0.9, 0.9], [0.2, 0.6], [0.4, 0.0]])
    moved = move_chain(salps, np.array([0.5, 0.3]), 0.25, Draws([0.5, 0.25], [0.7, 0.1]))
    c1 = 2 / math.e
    leader = [0.5 + c1 * 0.5, 0.3 - c1 * 0.25]
    second = [(0.2 + leader[0]) / 2, (0.6 + leader[1]) / 2]
    third = [(0.4 + second[0]) / 2, (0.0 + second[1]) / 2]
    np.testing.assert_allclose(moved, [leader, second, third])


def test_ssa_leads_towards_the_best_so_far():
    search = Search(1, 2, Draws([0.1, 0.2], 0.0, 0.9))
    steps = ssa(search)
    next(steps)
    search.best = np.array([0.6])
    np.testing.assert_allclose(steps.send(np.ones(2)).positions, [[0.6], [0.4]])


@pytest.mark.parametrize("time", [1, 8, 9, 50, 96])
def test_place_in_a_walk(rng, time):
    steps = rng.integers(256, size=(12, 20), dtype=np.uint8)
    steps[:, 0], steps[:, 1] = 255, 0
    expected = []
    for walker in steps.T:
        walk = [0, *accumulate(1 if bit == "1" else -1 for byte in walker for bit in f"{byte:08b}")]
        expected.append((walk[time] - min(walk)) / (max(walk) - min(walk)))
    np.testing.assert_allclose(alo.place_in_walk(steps, time), expected)


@pytest.mark.parametrize(
    ("progress", "ratio"), [(0.1, 1), (0.2, 20), (0.6, 600), (0.8, 8000), (0.92, 92_000), (0.96, 960_000)]
)
def test_traps_shrink_on_the_papers_schedule(progress, ratio):
    assert alo.shrink_ratio(progress) == pytest.approx(ratio)


def test_roulette_favours_the_fitter():
    # Of six slots the best has three, the second two and the worst one.
    assert alo.roulette(3, Draws([2.9 / 6, 3.1 / 6, 5.1 / 6])).tolist() == [0, 1, 2]


def test_an_ant_stands_between_its_two_walks():
    always_up, always_down = [255] * 24, [0] * 24
    draws = Draws([0.9, 0.0], always_up, always_down)
    ants = alo.move_ants(np.array([[0.2], [0.6]]), np.array([0.3]), 0.25, draws)
    # Step 25 of 96, in traps of radius 1 / 25.
    up, down = (2 * 25 / 96 - 1) / 25, (2 * 71 / 96 - 1) / 25
    np.testing.assert_allclose(ants, [[(0.6 + up + 0.3 + down) / 2], [(0.2 + up + 0.3 + down) / 2]])


def test_fitter_ants_replace_ant_lions(rng):
    search = Search(2, 3, rng, best=np.array([0.1, 0.1]))
    antlions = np.array([[0.5, 0.5], [0.1, 0.1], [0.9, 0.9]])
    hunting = alo.hunt(search, antlions, np.array([5.0, 1.0, 9.0]))
    ants = next(hunting).positions
    with pytest.raises(StopIteration) as end:
        hunting.send(np.array([7.0, 20.0, 0.5]))
    kept, fitness = end.value.value
    assert kept.tolist() == [ants[2].tolist(), [0.1, 0.1], [0.5, 0.5]]
    assert fitness.tolist() == [0.5, 1, 5]


def test_the_hybrid_swims_its_ant_lions_best_first(rng):
    search = Search(2, 3, rng, best=np.array([0.5, 0.5]), progress=0.5)
    steps = ssa_alo(search)
    antlions = next(steps).positions
    ants = steps.send(np.array([3.0, 1.0, 8.0])).positions
    leader, second, third = steps.send(np.array([9.0, 2.0, 9.0])).positions
    assert (np.abs(leader - 0.5) <= 2 * math.exp(-4)).all()
    np.testing.assert_allclose([second, third], [(leader + ants[1]) / 2, (second + antlions[0]) / 2])
