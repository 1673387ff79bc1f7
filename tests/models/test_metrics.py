import numpy as np
import pytest
from sklearn import metrics as reference

from antlion.models.metrics import alarm_metrics, class_metrics
from antlion.models.threshold import Cuts, best_threshold


@pytest.mark.filterwarnings("ignore:y_pred contains classes not in y_true")
def test_class_metrics_are_scikit_learns(rng):
    truth = rng.choice([0, 1, 2, 5], 500)
    predicted = np.where(rng.random(500) < 0.7, np.minimum(truth, 2), rng.integers(0, 4, 500))
    found = class_metrics(truth, predicted, list("abcdef"))
    precision, recall, f1, _ = reference.precision_recall_fscore_support(truth, predicted, zero_division=0)
    expected = {
        "accuracy": reference.accuracy_score(truth, predicted),
        "balanced_accuracy": reference.balanced_accuracy_score(truth, predicted),
        "mcc": reference.matthews_corrcoef(truth, predicted),
        "macro_f1": f1.mean(),
        "macro_precision": precision.mean(),
        "macro_recall": recall.mean(),
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert [rates["f1"] for rates in found["per_class"].values()] == pytest.approx(f1)
    assert found["confusion"] == {
        "classes": list("abcdf"),
        "rows": reference.confusion_matrix(truth, predicted).tolist(),
    }


def test_alarm_metrics_on_a_worked_table():
    # 3 caught, 1 missed, 2 false alarms, 4 passed.
    is_attack = np.array([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], bool)
    scores = np.array([0.9, 0.8, 0.6, 0.2, 0.7, 0.55, 0.3, 0.1, 0.1, 0.0])
    expected = {"tpr": 3 / 4, "fnr": 1 / 4, "fpr": 2 / 6, "specificity": 4 / 6, "precision": 3 / 5, "fdr": 2 / 5}
    expected |= {"npv": 4 / 5, "f1": 6 / 9, "g_mean": 0.5**0.5, "auc": 20 / 24}
    assert alarm_metrics(is_attack, scores > 0.5, scores) == pytest.approx(expected)


def test_a_rate_without_rows_is_none():
    found = alarm_metrics(np.ones(3, bool), np.ones(3, bool), np.ones(3))
    assert (found["tpr"], found["fpr"], found["g_mean"], found["auc"]) == (1, None, None, None)


def test_the_best_cut_is_the_best_of_all_thresholds(rng):
    normal, attack, weights = (
        rng.poisson(4, 200).astype(float),
        rng.poisson(9, 150).astype(float),
        rng.integers(1, 9, 150),
    )
    products = {t: np.mean(normal <= t) * np.average(attack > t, weights=weights) for t in range(25)}
    cuts = Cuts(normal, weights.sum())
    cuts.add(attack[:60], weights[:60])
    cuts.add(attack[60:], weights[60:])
    assert cuts.best().tpr * (1 - cuts.best().fpr) == pytest.approx(max(products.values()))
    assert int(best_threshold(normal, attack, weights)) == max(products, key=products.get)


def test_the_threshold_lies_midway_on_a_log_scale():
    assert best_threshold(np.array([0.5, 1.0]), np.array([16.0, 50.0]), np.ones(2, int)) == 4
