"""scikit-learn's novelty detectors as one-class methods, for the SSA–ALO paper's baselines."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.svm import OneClassSVM

from antlion.errors import InputError
from antlion.methods.method import Decisions, Fitted, Method
from antlion.methods.task import Task
from antlion.models.base import with_seed
from antlion.models.threshold import Cut, Cuts
from antlion.swarm.minimize import minimize

_CHECKING_ROWS, _TUNING_ROWS, _SVM_ROWS = 10_000, 1_000, 5_000
_TUNING_EVALUATIONS = 30


@dataclass(frozen=True)
class _Model:
    detector: Any
    threshold: float

    def decide(self, rows: np.ndarray) -> Decisions:
        excess = -self.detector.score_samples(rows) - self.threshold
        return Decisions((excess > 0).astype(int), expit(np.arcsinh(excess)))


class _Parts:
    """Normal rows to fit on; and other normal rows and attacks to set the threshold on."""

    def __init__(self, task: Task, fitting_rows: int, checking_rows: int) -> None:
        is_attack = task.is_attack(task.rows)
        known, normal = task.split(task.rows[~is_attack], 0.5)
        if len(known) < 2:
            raise InputError("A novelty detector needs four or more distinct normal rows for training.")
        attack = task.sample(task.rows[is_attack], checking_rows)
        rows = task.sample(known, fitting_rows, "to fit the model"), task.sample(normal, checking_rows), attack
        (self._known, self._normal, self._attack), self._weights = map(task.matrix, rows), task.weights(attack)

    def fit(self, detector: Any) -> Cut:
        cuts = Cuts(-detector.fit(self._known).score_samples(self._normal), self._weights.sum())
        cuts.add(-detector.score_samples(self._attack), self._weights)
        return cuts.best()


def novelty_method(detector: Any, most_rows: int) -> Method:
    return Method(partial(_fit, detector=detector, most_rows=most_rows), None, one_class=True)


def _fit(task: Task, detector: Any, most_rows: int) -> Fitted:
    detector = with_seed(detector, task.seed())
    cut = _Parts(task, most_rows, _CHECKING_ROWS).fit(detector)
    return Fitted(np.arange(len(task.preprocessor.names)), _Model(detector, cut.highest_passed), {})


def _fit_tuned_svm(task: Task) -> Fitted:
    parts = _Parts(task, _TUNING_ROWS, _TUNING_ROWS)

    def svm(powers: np.ndarray) -> OneClassSVM:
        return OneClassSVM(nu=10 ** powers[0], gamma=10 ** powers[1])

    def loss(powers: np.ndarray) -> float:
        cut = parts.fit(svm(powers))
        return -cut.tpr * (1 - cut.fpr)

    best = minimize(loss, [(-3, -0.5), (-4, 2)], "gwo", evaluations=_TUNING_EVALUATIONS, population=5, seed=task.seed())
    return _fit(task, svm(best.x), _SVM_ROWS)


TUNED_SVM = Method(_fit_tuned_svm, None, one_class=True)
