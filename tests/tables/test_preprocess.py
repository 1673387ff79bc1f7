import numpy as np
import polars as pl
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from antlion.tables.preprocess import Preprocessor, row_hashes


@pytest.mark.parametrize(
    ("scaling", "reference"),
    [
        ("standard", StandardScaler().fit_transform),
        ("minmax", MinMaxScaler().fit_transform),
        ("log", lambda X: StandardScaler().fit_transform(np.sign(X) * np.log(1 + np.abs(X)))),
    ],
)
def test_scaling_is_scikit_learns(rng, scaling, reference):
    X = rng.standard_cauchy((200, 3))
    frame = pl.DataFrame(X)
    np.testing.assert_allclose(Preprocessor.fit(frame, scaling).transform(frame), reference(X), atol=1e-5)


def test_odd_values_land_in_order_beside_the_training_range():
    fitted = Preprocessor.fit(pl.DataFrame({"x": [1.0, 2, 9]}), "minmax")
    low, missing, high, huge = fitted.transform(pl.DataFrame({"x": [-np.inf, None, np.inf, 3e38]}))[:, 0]
    assert -1 < low < 0 < missing == 1 / 8 < 1 < high < 2 < huge < np.inf


def test_an_unseen_category_is_rarer_than_the_rarest():
    fitted = Preprocessor.fit(pl.DataFrame({"x": ["udp", "tcp", "tcp", None]}), "minmax")
    assert fitted.transform(pl.DataFrame({"x": ["tcp", "udp", "gre"]}))[:, 0].tolist() == [0, 1, 1.5]


def test_rows_that_a_model_cannot_tell_apart_are_equal():
    hashes = row_hashes(pl.DataFrame({"x": [0.0, -0.0, 1e9, 1e9 + 64, 2e9]}, schema={"x": pl.Float32}))
    assert hashes[0] == hashes[1] != hashes[2] == hashes[3] != hashes[4]
