import time

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score
from xgboost import XGBClassifier

import antlion
from antlion import InputError
from antlion.models.boosting import BoostedClassifier
from antlion.models.threshold import threshold_for_rate
from antlion.selection.smooth_loss import SmoothLoss, class_weights
from antlion.selection.stepwise import best_of_each_size


def table(X, labels):
    return pl.DataFrame(X, [f"x{n}" for n in range(X.shape[1])]).with_columns(label=pl.Series(labels))


def test_it_is_the_default_and_keeps_only_what_helps_even_if_useless_alone(cli, rng, tmp_path):
    X = rng.normal(size=(2500, 14))
    table(X, np.where(X[:, 9] > 1, "flood", np.where(X[:, 3] * X[:, 7] > 0, "scan", "normal"))).write_csv(
        tmp_path / "t.csv"
    )
    run = cli("train", tmp_path / "t.csv", "-o", tmp_path / "m", "--max-features", 6)
    report = antlion.load(tmp_path / "m").report
    assert (report["method"], report["features"]) == ("auto", ["x3", "x7", "x9"])
    assert [len(step["features"]) for step in report["details"]["trade"]] == [1, 2, 3, 4, 5, 6]
    assert report["metrics"]["macro_f1"] > 0.97
    assert "chosen" in run.out


def test_noisy_labels_do_not_fill_the_set_with_noise(rng):
    X = rng.normal(size=(2000, 12))
    chosen = antlion.train(table(X, (X[:, 1] + X[:, 8] + rng.normal(size=2000) > 0).astype(int))).features
    assert ({"x1", "x8"} <= set(chosen), len(chosen) <= 3) == (True, True)


@pytest.mark.parametrize("sizes", [[150, 3], [150, 150, 3], [20] * 50])
def test_tiny_classes_many_classes_and_few_features(rng, sizes):
    codes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = rng.normal(size=(len(codes), 2)) / 20 + np.column_stack(np.divmod(codes * 17 % 50, 7))
    frame = table(X, np.where(codes, np.char.add("attack-", codes.astype(str)), "normal"))
    detector = antlion.train(frame)
    assert detector.metrics["accuracy"] > 0.85
    assert set(detector.predict(frame)) == set(frame["label"])


@pytest.mark.parametrize("rate", [0.02, 0.3])
def test_fpr_holds_on_new_rows_and_survives_saving(rng, tmp_path, rate):
    def draw(count):
        codes = rng.integers(3, size=count)
        return table(rng.normal(size=(count, 2)) + np.eye(3)[codes, 1:], np.array(["normal", "scan", "flood"])[codes])

    antlion.train(draw(6000), fpr=rate, test_share=0).save(tmp_path / "m")
    assert antlion.evaluate(antlion.load(tmp_path / "m"), draw(30_000))["fpr"] == pytest.approx(
        rate, abs=0.007 + rate / 10
    )


def test_the_threshold_leaves_room_for_the_next_row():
    assert [threshold_for_rate(np.arange(99.0), rate) for rate in (0.1, 0.019, 1e-6)] == [89, 98, 98]


def test_a_time_limit_that_has_passed_gives_the_best_so_far(flows):
    report = antlion.train(flows, time_limit=1e-6).report
    assert (report["details"]["cut_short"], report["details"]["settings"]["rounds"]) == (True, 10)
    assert report["details"]["search"]["evaluations"] <= 8
    assert report["metrics"]["g_mean"] > 0.95


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"fpr": 5}, "0.01 for 1%"),
        ({"as_published": True}, "no paper"),
        ({"iterations": 3}, "means nothing to auto"),
        ({"method": "mleid", "time_limit": 3}, "--time-limit means nothing"),
    ],
)
def test_options_that_do_not_fit_are_refused(flows, settings, message):
    with pytest.raises(InputError, match=message):
        antlion.train(flows, **settings)


def test_stepwise_swaps_out_a_first_choice_that_later_ones_make_idle(rng):
    covers = [{0}, {1}, {0, 1, 3, 4}, {0, 1, 2}, {3, 4, 5}]

    def loss(columns, hopeless):
        return 1 - len(set().union(*(covers[column] for column in columns))) / 6

    subsets, _ = best_of_each_size(loss, 5, 2, rng, 1, None, time.monotonic() + 999)
    assert [subset.tolist() for subset in subsets] == [[2], [3, 4]]


def test_smooth_f1_is_that_of_xgboosts_squared_probabilities(rng):
    X, y = rng.integers(9, size=(400, 2)).astype(np.float32), rng.choice(3, 400, p=[0.7, 0.2, 0.1])
    fit, check = np.split(np.arange(400), [300])
    peer = XGBClassifier(n_estimators=5, base_score=0).fit(X[fit], y[fit], sample_weight=class_weights(y[fit], 0.5))
    shares = peer.predict_proba(X[check]) ** 2
    shares /= shares.sum(axis=1, keepdims=True)
    smooth = f1_score(y[check].repeat(3), np.tile([0, 1, 2], 100), sample_weight=shares.ravel(), average="macro")
    scores = SmoothLoss(X, y, [(fit, check)], BoostedClassifier(5), 0.5).scores(np.arange(2))
    assert [score.value for score in scores] == pytest.approx(
        (smooth, f1_score(y[check], peer.predict(X[check]), average="macro")), abs=1e-5
    )
    assert class_weights(np.array([0, 0, 0, 0, 1]), 0.5) == pytest.approx(np.array([1, 1, 1, 1, 2]) / 1.2)
