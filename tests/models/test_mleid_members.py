import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import make_classification, make_moons
from sklearn.dummy import DummyClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from antlion import ANFISClassifier, BoostedVoteClassifier, DistanceTreeClassifier, MahalanobisSVC
from antlion.models.sugeno import Sugeno


@pytest.mark.parametrize("rounded", [False, True])
@pytest.mark.parametrize(("depth", "gain"), [(4, 0), (None, 0.01)])
def test_with_no_bonus_the_tree_is_an_entropy_tree(rng, rounded, depth, gain):
    X, y = make_classification(3000, 6, n_informative=4, n_redundant=0, n_classes=3, flip_y=0.2, random_state=0)
    X, weights, queries = X.round(1) if rounded else X, rng.uniform(0.5, 2, 3000), rng.normal(size=(2000, 6))
    reference = DecisionTreeClassifier(criterion="entropy", max_depth=depth, min_impurity_decrease=gain)
    ours = DistanceTreeClassifier(0, depth, gain).fit(X, y, weights)
    assert_allclose(ours.predict_proba(queries), reference.fit(X, y, weights).predict_proba(queries), atol=1e-6)


def test_the_bonus_prefers_a_feature_unlike_the_parents(rng):
    # Below the root, a second cut in column 0 is a little purer than a cut in column 1.
    y = np.repeat([0, 1, 2], [2000, 500, 500])
    first = y + (rng.random(3000) < 0.04) * np.array([0, 1, -1])[y]
    second = np.where(y == 0, rng.integers(2, size=3000), (y - 1) ^ (rng.random(3000) < 0.07))
    splits = [DistanceTreeClassifier(bonus, 2).fit(np.c_[first, second], y).tree_.features[[0, 2]] for bonus in (0, 1)]
    assert np.array(splits).tolist() == [[0, 0], [0, 1]]


def test_the_bonus_never_makes_a_split_without_gain():
    X, y = [[0, 0], [0, 0], [0, 1], [0, 1], [1, 0], [1, 1]], [0, 1, 0, 1, 2, 2]
    assert len(DistanceTreeClassifier(1).fit(X, y).tree_.features) == 3


KNOWN = Sugeno(
    centres=np.array([[-1.0, 0.5], [1.0, -0.5]]),
    log_widths=np.log([[0.7, 1.2], [0.7, 1.2]]),
    consequents=np.array([[2.0, -1, 0.5], [-1, 3, -2]])[..., None],
)


def by_the_book(X):
    strengths = np.exp(-((X[:, None] - KNOWN.centres) ** 2) / (2 * np.exp(KNOWN.log_widths) ** 2)).prod(axis=2)
    said = np.c_[2 * X[:, 0] - X[:, 1] + 0.5, -X[:, 0] + 3 * X[:, 1] - 2]
    return (strengths * said).sum(axis=1, keepdims=True) / strengths.sum(axis=1, keepdims=True)


def test_anfis_recovers_a_known_system(rng):
    X, queries = rng.normal(size=(3000, 2)), rng.normal(size=(200, 2))
    assert_allclose(KNOWN(queries), by_the_book(queries))
    start = Sugeno(np.array([[-0.5, 0], [0.5, 0]]), np.zeros((2, 2)), np.zeros((2, 3, 1)))
    learned = start.trained((X, by_the_book(X), np.full(3000, 1 / 3000)), epochs=60, ridge=1e-10)
    assert_allclose(learned.consequents, KNOWN.consequents, atol=0.02)
    assert_allclose(learned(queries), by_the_book(queries), atol=0.02)


def test_anfis_gradients_match_finite_differences(rng):
    premises, consequents = rng.normal(scale=0.5, size=(2, 4, 3)), rng.normal(size=(4, 4, 2))
    examples = rng.normal(size=(2500, 3)), rng.normal(size=(2500, 2)), rng.dirichlet(np.ones(2500))

    def error(flat):
        outputs = Sugeno(*flat.reshape(2, 4, 3), consequents)(examples[0])
        return examples[2] @ ((outputs - examples[1]) ** 2).sum(axis=1) / 2

    value, gradient = Sugeno(*premises, consequents).error(examples)
    assert value == pytest.approx(error(premises))
    assert_allclose(gradient.ravel(), approx_fprime(premises.ravel(), error, 1e-7), atol=1e-5)


def test_the_exact_svm_is_scikit_learns_on_a_mahalanobis_kernel(rng):
    X, y = make_moons(400, noise=0.3, random_state=0)
    X, weights = np.c_[X, rng.normal(size=400)] @ [[1, 30, 0], [0.5, -5, 0], [0, 1, 0.01]], rng.uniform(0.5, 2, 400)
    covariance = np.cov(X[:300].T, aweights=weights[:300], bias=True)
    shrunk = 0.9 * covariance + 0.1 * np.diag(covariance.diagonal())
    kernel = np.exp(-2 / 3 * cdist(X, X[:300], "mahalanobis", VI=np.linalg.inv(shrunk)) ** 2)
    reference = SVC(C=3, kernel="precomputed", class_weight={0: 4, 1: 1}).fit(kernel[:300], y[:300], weights[:300])
    ours = MahalanobisSVC(3, 2, 0.1, {0: 4, 1: 1}).fit(X[:300], y[:300], weights[:300])
    assert_allclose(ours.decision_function(X[300:]), reference.decision_function(kernel[300:]), atol=0.01)


@pytest.mark.parametrize("classes", [2, 4])
def test_the_approximate_svm_is_close_to_the_exact_one(classes):
    X, y = make_classification(4000, 5, n_informative=5, n_redundant=0, n_classes=classes, random_state=0)
    exact, rough = (MahalanobisSVC(exact_rows=rows, random_state=0).fit(X[:2500], y[:2500]) for rows in (2500, 0))
    assert rough.score(X[2500:], y[2500:]) > exact.score(X[2500:], y[2500:]) - 0.01


@pytest.mark.parametrize("exact_rows", [0, 4000])
def test_a_costlier_class_is_missed_less(rng, exact_rows):
    y = np.arange(600) % 2
    X = (y + rng.normal(size=600))[:, None]
    models = (MahalanobisSVC(class_weight={0: 1, 1: cost}, exact_rows=exact_rows, random_state=0) for cost in (1, 8))
    even, costly = (model.fit(X, y).predict(X[y == 1]).mean() for model in models)
    assert costly > even + 0.15


MEMBERS = [
    DistanceTreeClassifier(),
    ANFISClassifier(random_state=0),
    MahalanobisSVC(),
    MahalanobisSVC(exact_rows=0, random_state=0),
    BoostedVoteClassifier(random_state=0),
]


@pytest.mark.parametrize("model", MEMBERS, ids=str)
def test_singular_columns_and_far_rows_never_give_nan(rng, model):
    x = rng.normal(size=200)
    X = np.c_[x, 2 * x, np.full(200, 0.1), np.zeros(200)]
    far = np.array([[1e30, -1e30, 1e30, 5], [60, 120, 0.1, 0], [0, 0, -9, 1e-30]])
    fitted = clone(model).fit(X, x > 0)
    assert fitted.score(X, x > 0) > 0.95
    assert_allclose(fitted.predict_proba(far).sum(axis=1), 1)
    assert_allclose(clone(model).fit(X[:, 2:], x > 0).predict_proba(far[:, 2:]).sum(axis=1), 1)


class Recording(DummyClassifier):
    def fit(self, X, y, sample_weight):
        self.weight_by_class_ = np.bincount(y, sample_weight)
        return super().fit(X, y, sample_weight)


def test_adaboost_weights_on_a_worked_case():
    X, y = np.arange(99)[:, None], np.repeat([0, 1], [90, 9])
    members = [(name, Recording(strategy="constant", constant=0)) for name in "ab"]
    vote = BoostedVoteClassifier(members, learning_rate=1).fit(X, y)
    odds = 90.5 / 9.5
    assert_allclose(vote.scores_, 90 / 99)
    assert_allclose(vote.members_[1].weight_by_class_, np.array([90, 9 * odds]) * 99 / (90 + 9 * odds))


def test_a_member_that_memorises_is_judged_out_of_fold_and_none_decides_alone(rng):
    X = rng.normal(size=(600, 2))
    noisy = BoostedVoteClassifier(random_state=0).fit(X, (X[:, 0] > 0) ^ (rng.random(600) < 0.2))
    assert noisy.scores_[0] < noisy.scores_[1:].min() < 0.8
    lopsided = [("tree", DistanceTreeClassifier()), ("a", DummyClassifier()), ("b", DummyClassifier())]
    weights = BoostedVoteClassifier(lopsided, random_state=0).fit(X, X[:, 0] > 0).weights_
    assert (weights[0], weights.sum()) == pytest.approx((0.45, 1))


def test_a_member_sees_the_users_own_labels(rng):
    X, y = rng.normal(size=(200, 1)), rng.choice(["a", "b"], 200)
    svm = MahalanobisSVC(class_weight={"a": 1, "b": 20})
    assert BoostedVoteClassifier([("svm", svm)]).fit(X, y).predict(X).tolist() == svm.fit(X, y).predict(X).tolist()
