import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from antlion import InputError, Range, SwarmTuner
from antlion.swarm import OPTIMIZERS

X, Y = np.arange(20.0)[:, None], np.arange(20.0)
SPACE = {"rate": Range(1e-5, 1, log=True), "size": Range(1, 9, integer=True), "kind": ["a", "b", None]}


class Toy(RegressorMixin, BaseEstimator):
    """Best at a rate of 0.001, size 7 and kind None. It diverges at high rates."""

    def __init__(self, rate=0.01, size=2, kind="b"):
        self.rate, self.size, self.kind = rate, size, kind

    def fit(self, X, y, rival=None):
        if self.rate > 0.1:
            raise FloatingPointError("diverged")
        self.rival_ = rival
        return self

    def score(self, X, y):
        return 1 - abs(np.log10(self.rate) + 3) - abs(self.size - 7) / 4 - (self.kind is not None)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_any_optimiser_improves_on_the_estimators_own_settings(optimizer):
    tuner = SwarmTuner(Toy(), SPACE, optimizer, population=8, evaluations=200, random_state=0).fit(X, Y)
    assert tuner.trials_[0] == {"params": {"rate": 0.01, "size": 2, "kind": "b"}, "score": -2.25, "error": None}
    assert tuner.best_score_ == pytest.approx(tuner.best_estimator_.score(X, Y))
    assert tuner.best_score_ > -0.5
    assert len({str(trial["params"]) for trial in tuner.trials_}) == len(tuner.trials_)


def test_a_candidate_that_diverges_loses_and_threads_change_nothing():
    one, three = (SwarmTuner(Toy(rate=0.5), SPACE, n_jobs=jobs, random_state=0).fit(X, Y) for jobs in (1, 3))
    assert (one.trials_[0]["score"], one.trials_[0]["error"]) == (None, "diverged")
    assert one.best_params_["rate"] <= 0.1
    assert one.trials_ == three.trials_


def test_if_all_fail_the_cause_is_named():
    with pytest.raises(InputError, match="diverged"):
        SwarmTuner(Toy(rate=0.5), {"size": [1, 2]}).fit(X, Y)


def test_each_kind_of_range_is_covered_evenly():
    places = (np.arange(900) + 0.5) / 900
    assert np.bincount([SPACE["size"].value(place) for place in places]).tolist() == [0] + [100] * 9
    assert [SPACE["rate"].value(place) for place in (0, 0.4, 1)] == [1e-5, 1e-3, 1]
    assert [Range(-1, 3).value(0.25), SPACE["size"].value(0), SPACE["size"].value(1)] == [0, 1, 9]


@pytest.mark.parametrize(("space", "message"), [({"speed": [1]}, "no parameter 'speed'"), ({"size": (1, 2)}, "Range")])
def test_a_bad_space_is_named(space, message):
    with pytest.raises(InputError, match=message):
        SwarmTuner(Toy(), space).fit(X, Y)


def test_a_pipeline_gets_its_names_text_and_missing_values(rng):
    frame = pd.DataFrame({"proto": rng.choice(["tcp", "udp"], 200), "size": np.append(np.nan, rng.random(199))})
    columns = make_column_transformer((OneHotEncoder(), ["proto"]), (SimpleImputer(), ["size"]))
    space = {"gaussiannb__priors": [np.array([0.5, 0.5]), np.array([0.9, 0.1])]}
    tuner = SwarmTuner(make_pipeline(columns, GaussianNB()), space, evaluations=4).fit(frame, frame.proto)
    assert tuner.predict(frame).tolist() == frame.proto.tolist()
