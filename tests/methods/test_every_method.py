"""What every method promises."""

import numpy as np
import polars as pl
import pytest

import antlion
from antlion.methods import METHODS, PAPERS


def train(table, method, **settings):
    quick = {"population": 4, "iterations": 3} | ({"candidates": 1} if method == "h3sc" else {})
    return antlion.train(table, method, **{} if method == "auto" else quick, **settings)


@pytest.fixture(scope="module", params=METHODS)
def method(request):
    return request.param


@pytest.fixture(scope="module")
def trained(method, flows):
    return train(flows, method, max_features=4)


def test_it_learns_from_few_honest_features(trained):
    assert trained.metrics["g_mean"] > 0.95
    assert len(trained.features) <= 4
    assert list(trained.report["dropped"]) == ["id", "timestamp", "src_ip", "src_port"]


def test_scores_point_towards_attacks(trained, flows):
    score = trained.detect(flows)["score"]
    assert score.is_between(0, 1).all()
    assert score.filter(flows["label"] == "benign").mean() < 0.5 < score.filter(flows["label"] != "benign").mean()


def test_a_saved_model_gives_the_same_answers(trained, flows, tmp_path):
    trained.save(tmp_path / "model")
    assert antlion.load(tmp_path / "model").detect(flows).equals(trained.detect(flows))


def test_the_same_seed_gives_the_same_file_on_any_number_of_threads(method, trained, flows, tmp_path):
    trained.save(tmp_path / "first")
    train(flows, method, max_features=4, n_jobs=1).save(tmp_path / "second")
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


def test_test_rows_do_not_touch_the_model(method, flows):
    is_test = pl.int_range(pl.len()).over("label") >= 0.85 * pl.len().over("label")
    measured = pl.col("packets", "bytes", "duration", "peers_per_minute")
    spoiled = flows.with_columns(pl.when(is_test).then(measured * 1000).otherwise(measured))
    first, second = (train(table, method, split="ordered") for table in (flows, spoiled))
    assert first.detect(flows).equals(second.detect(flows))
    assert first.metrics["accuracy"] != second.metrics["accuracy"]


def test_odd_values_get_an_answer(trained, flows):
    values = pl.Series([None, np.inf, -np.inf, np.nan, 1e38, -1e38])
    odd = pl.DataFrame({name: ["unheard of"] * 6 if name == "protocol" else values for name in trained.features})
    assert trained.detect(odd)["score"].is_between(0, 1).to_list() == [True] * 6


def test_one_feature_and_classes_of_one_and_two_rows(method, flows):
    rare = pl.DataFrame({"packets": [50_000, 90_000, 95_000], "label": ["once", "twice", "twice"]})
    table = pl.concat([flows.filter(pl.col("label").is_in(["benign", "flood"])).select(rare.columns), rare])
    detector = train(table, method)
    assert detector.features == ["packets"]
    assert detector.metrics["g_mean"] > 0.9


@pytest.mark.parametrize("method", PAPERS)
def test_as_published_is_marked(method, flows):
    report = train(flows, method, as_published=True).report
    assert report["as_published"]
    assert report["metrics"]["rows"] > 0
