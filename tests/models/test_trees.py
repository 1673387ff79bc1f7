from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier

from antlion import BoostedClassifier
from antlion.models.forest import Forest, Tree


@pytest.fixture
def grown(rng):
    X = rng.normal(size=(3000, 4)).astype(np.float32)
    tree = DecisionTreeRegressor(random_state=0).fit(X, rng.normal(size=(3000, 2)))
    nodes = tree.tree_
    arrays = Tree(nodes.feature, nodes.threshold, nodes.children_left, nodes.children_right, nodes.value[..., 0])
    return tree, Forest.of([arrays, arrays], 4, np.array([1, 0]))


@pytest.mark.parametrize("rows", [1, 63, 64, 65, 20_000])
def test_a_deep_tree_is_walked_as_scikit_learn_walks_it(grown, rng, rows):
    tree, forest = grown
    # Values right on the thresholds, where rounding would show.
    X = rng.choice(tree.tree_.threshold, (rows, 4)).astype(np.float32)
    np.testing.assert_allclose(forest(X, 2), 2 * tree.predict(X) + [1, 0], atol=1e-5)


@pytest.mark.parametrize(
    ("name", "value"), [("children", 0), ("children", 10**6), ("features", 4), ("roots", 10**6), ("first_outputs", 1)]
)
def test_indices_from_a_file_are_checked(grown, name, value):
    spoiled = getattr(grown[1], name).copy()
    spoiled[1] = value
    with pytest.raises(ValueError, match="do not hold together"):
        replace(grown[1], **{name: spoiled})


@pytest.mark.parametrize("classes", [2, 4])
def test_boosting_gives_xgboosts_probabilities(rng, classes):
    X = rng.integers(0, 40, (700, 5)).astype(float)
    y = (X[:, 0] + X[:, 1] + rng.integers(9, size=700)).astype(int) // 22 % classes
    reference = XGBClassifier(n_estimators=20, base_score=0.5).fit(X, y)
    found = BoostedClassifier(n_estimators=20).fit(X, y).predict_proba(X)
    np.testing.assert_allclose(found, reference.predict_proba(X), atol=1e-4)
