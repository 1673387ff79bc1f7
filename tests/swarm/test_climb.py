import numpy as np
import pytest

from antlion.selection.search import select_features
from antlion.swarm.climb import flip_chances


def test_it_drops_fewer_as_the_budget_goes_and_adds_one():
    on = np.arange(30) < 20
    assert flip_chances(on, 0.5)[[0, -1]] == pytest.approx([3 / 20, 1 / 10])
    assert flip_chances(on, 0.9)[[0, -1]] == pytest.approx([1 / 20, 1 / 10])


@pytest.mark.parametrize("most", [None, 3])
def test_it_finds_three_features_among_thirty(rng, most):
    def loss(columns, hopeless):
        return np.isin([4, 11, 29], columns, invert=True).mean()

    found = select_features(loss, np.zeros((1, 30)), "climb", rng, population=6, evaluations=900, max_features=most)
    assert np.flatnonzero(found.mask).tolist() == [4, 11, 29]
