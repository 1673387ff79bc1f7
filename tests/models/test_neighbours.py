import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from antlion import KNNClassifier, KNNNoveltyDetector
from antlion.models.neighbours import NeighbourIndex


@pytest.mark.parametrize(("rows", "width", "k"), [(1, 1, 1), (63, 2, 5), (65, 50, 5), (5000, 7, 9), (270_000, 2, 3)])
def test_distances_are_scikit_learns(rng, rows, width, k):
    stored, queries = (rng.standard_t(3, (count, width)).astype(np.float32) for count in (rows, 200))
    expected, _ = NearestNeighbors(n_neighbors=k, algorithm="kd_tree").fit(stored).kneighbors(queries)
    np.testing.assert_allclose(NeighbourIndex(stored).distances(queries, k, 2), expected, rtol=1e-5)


@given(st.integers(0, 10_000), st.integers(1, 300), st.integers(1, 8))
def test_any_subset_of_columns_with_ties_and_repeats(seed, rows, k):
    rng = np.random.default_rng(seed)
    stored, queries, labels = rng.integers(0, 4, (rows, 6)), rng.integers(-1, 5, (20, 6)), rng.integers(0, 3, rows)
    columns = np.flatnonzero(np.append(rng.random(5) < 0.5, True))
    index = NeighbourIndex(stored, labels)
    distances, votes = index.query(index.prepare(queries), k, columns)
    k = min(k, rows)
    for query, found, cast in zip(queries, distances, votes, strict=True):
        squares = ((stored - query)[:, columns] ** 2).sum(axis=1)
        nearest = np.sort(squares)[:k]
        inside, tied = squares < nearest[-1], squares == nearest[-1]
        np.testing.assert_allclose(found, np.sqrt(nearest), rtol=1e-6)
        np.testing.assert_allclose(cast, np.bincount(labels, inside + tied * (k - inside.sum()) / tied.sum()))


def test_votes_are_scikit_learns(rng):
    X, y, queries = rng.normal(size=(900, 5)), rng.choice(["a", "b", "c"], 900), rng.normal(size=(5000, 5))
    ours, theirs = KNNClassifier().fit(X, y), KNeighborsClassifier().fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))
    assert ours.predict(queries).tolist() == theirs.predict(queries).tolist()


@pytest.mark.parametrize(("scale", "offset"), [(1e30, 0), (1e-30, 0), (1, 1.8e9)])
def test_extreme_units_keep_their_neighbours(scale, offset):
    X = np.array([[0.0], [1], [2], [10], [11]]) * scale + offset
    model = KNNClassifier(1).fit(X, [0, 1, 2, 3, 4])
    assert model.predict(X + 0.2 * scale).tolist() == [0, 1, 2, 3, 4]
    assert np.isfinite(model.predict_proba([[1e300]])).all()


def test_novelty_is_the_mean_distance_to_the_nearest_normal_rows(rng):
    normal, queries = rng.normal(size=(500, 3)), rng.normal(scale=2, size=(300, 3))
    expected = NearestNeighbors(n_neighbors=4).fit(normal).kneighbors(queries)[0].mean(axis=1)
    model = KNNNoveltyDetector(4, threshold=1.0).fit(normal)
    np.testing.assert_allclose(model.score_samples(queries), -expected, rtol=1e-5)
    assert model.predict(queries).tolist() == np.where(expected > 1, -1, 1).tolist()
