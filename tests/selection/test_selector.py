import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from antlion import InputError, SwarmSelector
from antlion.swarm import OPTIMIZERS, SUBSET_SEARCHES

NAMES = [*OPTIMIZERS, *SUBSET_SEARCHES]


@pytest.fixture
def table(rng):
    """Only columns 1, 4 and 7 matter."""
    X = rng.normal(size=(600, 12))
    return X, (X[:, 1] + X[:, 4] > 0) + 2 * (X[:, 7] > 0.5)


@pytest.mark.parametrize("optimizer", NAMES)
def test_every_optimiser_finds_the_columns_that_matter(table, optimizer):
    selector = SwarmSelector(optimizer, iterations=30, refine=True, cv=3, random_state=0).fit(*table)
    assert selector.get_support(indices=True).tolist() == [1, 4, 7]


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "f1_macro", "neg_log_loss"])
def test_the_score_is_scikit_learns_for_the_mask_returned(table, scoring):
    X, y = table
    selector = SwarmSelector(scoring=scoring, cv=KFold(3), iterations=5, random_state=0).fit(X, y)
    expected = cross_val_score(KNeighborsClassifier(), selector.transform(X), y, scoring=scoring, cv=KFold(3)).mean()
    assert selector.score_ == pytest.approx(expected)
    assert selector.fitness_ == pytest.approx(0.99 * (1 - expected) + 0.01 * selector.support_.mean())


@pytest.mark.parametrize("optimizer", NAMES)
def test_stopping_early_and_threads_change_nothing(table, optimizer):
    def accuracy(estimator, X, y):
        return np.mean(estimator.predict(X) == y)

    settings = {"optimizer": optimizer, "iterations": 8, "cv": 2, "random_state": 1}
    lazy = SwarmSelector(scoring="accuracy", n_jobs=3, **settings).fit(*table)
    thorough = SwarmSelector(scoring=accuracy, n_jobs=1, **settings).fit(*table)
    assert lazy.support_.tolist() == thorough.support_.tolist()
    np.testing.assert_allclose(lazy.history_, thorough.history_)


@pytest.mark.parametrize("start", ["sparse", "uniform"])
def test_no_subset_is_fitted_twice_or_is_empty_or_too_large(table, start):
    fitted = []

    def scoring(estimator, X, y):
        fitted.append(tuple(X[0]))
        return estimator.score(X, y)

    selector = SwarmSelector(
        estimator=DecisionTreeClassifier(), scoring=scoring, max_features=2, iterations=20, start=start, refine=True
    )
    selector.set_params(random_state=0).fit(*table)
    assert len(set(fitted)) == len(fitted) == selector.n_subsets_ < 210
    assert set(map(len, fitted)) <= {1, 2}


def test_the_budget_is_the_same_for_every_optimiser(table):
    assert {len(SwarmSelector(name, population=4, iterations=3).fit(*table).history_) for name in NAMES} == {16}


def test_a_seed_also_settles_a_random_estimator(table):
    estimator = DecisionTreeClassifier(splitter="random")
    first, second = (SwarmSelector(estimator=estimator, iterations=3, random_state=4).fit(*table) for _ in range(2))
    assert first.history_.tolist() == second.history_.tolist()
    assert estimator.random_state is None


def test_equal_rows_do_not_cross_the_validation_split(rng):
    X, y = np.repeat(rng.normal(size=(200, 3)), 10, axis=0), np.repeat(rng.integers(2, size=200), 10)
    assert SwarmSelector(scoring="accuracy", iterations=3, random_state=0).fit(X, y).score_ < 0.8


def test_regression_with_groups_and_names_in_a_pipeline(rng):
    X = pd.DataFrame(rng.normal(size=(200, 5)), columns=list("abcde"))
    selector = SwarmSelector(estimator=LinearRegression(), cv=GroupKFold(2), iterations=10, random_state=0)
    pipeline = make_pipeline(selector, LinearRegression()).fit(X, X.b - X.e, swarmselector__groups=np.arange(200) % 4)
    assert pipeline[0].get_feature_names_out().tolist() == ["b", "e"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_features": 0}, "max_features"),
        ({"cv": 1.5}, "between 0 and 1"),
        ({"estimator": "forest"}, "no estimator 'forest'"),
        ({"size_weight": 1}, "size_weight"),
        ({"scoring": lambda *_: np.nan}, "finite score"),
    ],
)
def test_bad_settings_are_named(table, settings, message):
    with pytest.raises(InputError, match=message):
        SwarmSelector(iterations=1, **settings).fit(*table)


def test_one_class_is_an_error(table):
    with pytest.raises(InputError, match="one class"):
        SwarmSelector().fit(table[0], np.zeros(600))
