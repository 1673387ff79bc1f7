"""What every optimiser promises."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from antlion import InputError, minimize
from antlion.swarm import OPTIMIZERS
from antlion.swarm.driver import run
from antlion.swarm.search import Ask, Search

every_optimizer = pytest.mark.parametrize("name", OPTIMIZERS)
BOX = [(-5, 5), (0, 20), (-100, -90), (3, 3.5)]
OPTIMUM = np.array([3.1, 4.0, -92.5, 3.4])


def bowl(x):
    return float((((x - OPTIMUM) / np.ptp(BOX, axis=1)) ** 2).sum())


def recorded(name, function=bowl, bounds=BOX, **settings):
    asked = []
    result = minimize(lambda x: asked.append(x.copy()) or function(x), bounds, name, seed=1, **settings)
    return result, np.array(asked)


@every_optimizer
@pytest.mark.parametrize("evaluations", [1, 7, 10, 333])
def test_spends_the_budget_exactly_and_returns_the_best_point_it_saw(name, evaluations):
    result, asked = recorded(name, evaluations=evaluations)
    values = [bowl(x) for x in asked]
    assert len(asked) == evaluations
    assert result.history.tolist() == np.minimum.accumulate(values).tolist()
    assert result.fun == bowl(result.x) == min(values)


@every_optimizer
def test_stays_in_bounds_when_the_optimum_lies_outside(name):
    _, asked = recorded(name, lambda x: x[0] - x[1], [*BOX, (2, 2)], evaluations=600)
    lower, upper = np.array([*BOX, (2, 2)]).T
    assert ((lower <= asked) & (asked <= upper)).all()


@every_optimizer
def test_nan_loses_to_any_number(name):
    result, asked = recorded(name, lambda x: np.nan if x[0] > 0 else bowl(x), evaluations=400)
    assert np.isfinite(asked).all()
    assert result.x[0] <= 0
    assert result.fun == bowl(result.x)


@every_optimizer
@pytest.mark.parametrize("value", [np.nan, np.inf, 0.0, -3.0])
def test_survives_a_flat_function(name, value):
    result, asked = recorded(name, lambda x: value, [(0, 1)], evaluations=120, population=2)
    assert len(asked) == 120
    assert np.isfinite(asked).all()
    assert result.fun == (np.inf if np.isnan(value) else value)


@every_optimizer
def test_the_seed_alone_settles_the_run(name):
    one, three, other = (
        minimize(bowl, BOX, name, evaluations=300, seed=seed, n_jobs=jobs) for seed, jobs in [(5, 1), (5, 3), (6, 1)]
    )
    assert one.history.tolist() == three.history.tolist() != other.history.tolist()


def test_a_seed_gives_the_same_run_in_another_process():
    script = (
        "import json, antlion, antlion.swarm\n"
        "runs = [antlion.minimize(lambda x: abs(x - 0.7).sum(), [(-1, 1)] * 3, name, evaluations=200, seed=2)\n"
        "        for name in antlion.swarm.OPTIMIZERS]\n"
        "print(json.dumps([run.x.tolist() for run in runs]))"
    )
    there = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "77"})
    here = [minimize(lambda x: abs(x - 0.7).sum(), [(-1, 1)] * 3, name, evaluations=200, seed=2) for name in OPTIMIZERS]
    assert json.loads(there) == [result.x.tolist() for result in here]


@every_optimizer
def test_an_objective_may_stop_at_the_cutoff(name):
    def search(lazy):
        asked = []

        def objective(positions, cutoffs, mapper):
            asked.append(positions)
            exact = np.abs(positions - 0.8).sum(axis=1)
            return np.minimum(exact, np.nextafter(cutoffs, np.inf)) if lazy else exact

        result = run(OPTIMIZERS[name], objective, Search(5, 6, np.random.default_rng(3)), 400)
        return np.vstack(asked).tolist(), result.history.tolist()

    assert search(lazy=True) == search(lazy=False)


def median_best(name, function, evaluations):
    box = [(-10, 10)] * 6
    runs = (minimize(function, box, name, evaluations=evaluations, seed=seed, vectorized=True) for seed in range(7))
    return np.median([result.fun for result in runs])


SHIFT = np.array([6.5, -7, 3, -2.5, 8, -4])
SHIFTED = {
    "sphere": lambda x: ((x - SHIFT) ** 2).sum(axis=1),
    "ridge": lambda x: (np.cumsum(x - SHIFT, axis=1) ** 2).sum(axis=1),
}


@every_optimizer
@pytest.mark.parametrize("function", SHIFTED.values(), ids=SHIFTED)
def test_makes_progress_when_the_optimum_is_far_from_the_origin(name, function):
    assert median_best(name, function, 2000) < median_best(name, function, 10) / 2


@pytest.mark.parametrize("name", sorted(OPTIMIZERS.keys() - {"random"}))
def test_beats_random_search_on_a_shifted_sphere(name):
    assert median_best(name, SHIFTED["sphere"], 2000) < median_best("random", SHIFTED["sphere"], 2000) / 2


def test_takes_an_optimiser_of_the_users_own():
    def corners(search):
        yield Ask(np.array([[0.0, 0.0], [1.0, 0.0]]))
        yield Ask(np.array([[1.0, 1.0]]))

    result = minimize(lambda x: -x.sum(), [(0, 2), (0, 3)], corners)
    assert (result.x.tolist(), result.history.tolist()) == ([2, 3], [0, -2, -5])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"bounds": [(1, 0)]}, "lower end above"),
        ({"bounds": [(0, np.inf)]}, "finite"),
        ({"bounds": [0, 1]}, "pair"),
        ({"optimizer": "salp"}, "Choose from .*'ssa'"),
        ({"evaluations": 0}, "evaluations"),
        ({"population": 1}, "population"),
        ({"function": lambda x: [1, 2]}, "one number"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        minimize(**{"function": sum, "bounds": [(0, 1)], **settings})
