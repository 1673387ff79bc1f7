import pytest

import antlion


def test_members_are_reported_with_their_scores_and_weights(flows, cli, flows_csv, tmp_path):
    detector = antlion.train(flows, "mleid", max_features=1, iterations=2)
    members, metrics = detector.report["details"]["members"], detector.metrics
    assert list(members) == list(metrics["members"]) == ["tree", "anfis", "svm"]
    assert sum(member["weight"] for member in members.values()) == pytest.approx(1)
    assert 0.8 < metrics["unanimous"] <= min(member["agrees"] for member in metrics["members"].values()) < 1
    detector.save(tmp_path / "model")
    assert "out-of-fold accuracy" in cli("inspect", tmp_path / "model").out
