import numpy as np
import pytest
from sklearn.neighbors import NearestNeighbors
from xgboost import XGBClassifier

from antlion import BoostedClassifier
from antlion.models.metrics import accuracy
from antlion.selection.boosted_loss import BoostedLoss
from antlion.selection.neighbour_loss import NoveltyLoss
from antlion.selection.objective import SubsetObjective


def test_positions_become_masks(rng):
    objective = SubsetObjective(None, 4, 2, 0.01, rng)
    masks = objective.masks(np.array([[0.5, 0.49, 0, 1], [0.1, 0.3, 0.2, 0], [0.6, 0.9, 0.7, 0.8]]))
    assert masks.astype(int).tolist() == [[1, 0, 0, 1], [0, 1, 0, 0], [0, 1, 0, 1]]


def test_a_bound_is_not_mistaken_for_a_score(rng):
    def loss(columns, hopeless):
        return 0.3 if hopeless(0.3) else 0.6

    objective = SubsetObjective(loss, 1, None, 0, rng)
    found = [objective(np.ones((1, 1)), np.array([cutoff]), map)[0] for cutoff in (0.1, 0.2, 0.5, 0.1)]
    assert found == [0.3, 0.3, 0.6, 0.6]


@pytest.mark.parametrize("margin", [1, 2])
def test_novelty_loss_is_one_less_the_best_g_mean(rng, margin):
    known, normal, attack = rng.normal(size=(300, 4)), rng.normal(size=(100, 4)), rng.normal(2, 2, (400, 4))
    weights, columns = rng.integers(1, 5, 400), np.array([0, 3])
    nearest = NearestNeighbors(n_neighbors=5).fit(known[:, columns])
    strays, attacks = (nearest.kneighbors(rows[:, columns])[0].mean(axis=1) for rows in (normal, attack))
    best = max(np.mean(strays <= cut) * np.average(attacks > margin * cut, weights=weights) for cut in strays)
    loss = NoveltyLoss(known, normal, attack, weights, 5, margin)
    exact = loss(columns, lambda bound: False)
    assert exact == pytest.approx(1 - np.sqrt(best))
    assert 0.01 < loss(columns, lambda bound: bound > 0.01) <= exact


@pytest.mark.parametrize("classes", [2, 3])
def test_boosting_on_bins_scores_as_xgboost_does_on_the_rows(rng, classes):
    X = rng.integers(0, 30, (900, 5)) ** 3 / 7
    y = (np.cbrt(X[:, 1]) + np.cbrt(X[:, 3]) + rng.random(900) * 4).astype(int) // 7 % classes
    columns, settings = np.array([1, 3]), {"n_estimators": 5, "learning_rate": 0.5}
    reference = XGBClassifier(base_score=0.5, **settings).fit(X[:600, columns], y[:600])
    loss = BoostedLoss((X[:600], y[:600]), (X[600:], y[600:]), accuracy, BoostedClassifier(**settings))
    assert 1 - loss(columns, lambda bound: False) == pytest.approx(reference.score(X[600:, columns], y[600:]))
