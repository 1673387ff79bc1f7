import pytest

import antlion
from antlion import InputError


@pytest.mark.parametrize("classifier", ["knn", "xgboost"])
def test_either_classifier_names_the_attacks(flows, classifier, tmp_path):
    antlion.train(flows, "sca-ssa", classifier=classifier, iterations=3).save(tmp_path / "model")
    detector = antlion.load(tmp_path / "model")
    assert detector.report["details"]["classifier"] == classifier
    assert detector.metrics["macro_f1"] > 0.95
    assert set(detector.predict(flows)) == set(flows["label"])


def test_as_published_balances_before_it_splits(flows):
    metrics = antlion.train(flows, "sca-ssa", as_published=True, iterations=1).metrics
    assert len({rates["rows"] for rates in metrics["per_class"].values()}) == 1


@pytest.mark.parametrize(("method", "message"), [("sca-ssa", "Choose from 'xgboost', 'knn'"), ("ssa-alo", "Leave")])
def test_a_classifier_that_the_method_lacks(flows, method, message):
    with pytest.raises(InputError, match=message):
        antlion.train(flows, method, classifier="svm")


def test_a_table_without_normal_rows(flows):
    with pytest.raises(InputError, match="--normal"):
        antlion.train(flows.filter(flows["label"] != "benign"), "sca-ssa")
