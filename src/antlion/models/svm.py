"""The cost-sensitive Mahalanobis SVM of the MLEID paper."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import SVC
from sklearn.utils.class_weight import compute_class_weight

from antlion.errors import InputError, require_count
from antlion.models.base import Classifier, query_rows, repeatable, seeded, softmax, standardised
from antlion.models.nystroem import gaussian_kernel, nystroem_svm
from antlion.swarm.features import covariance
from antlion.threads import in_pieces, threads


class MahalanobisSVC(Classifier):
    """An SVM with the kernel exp(-gamma x squared Mahalanobis distance / features), each class against the rest.

    The correlation matrix is moved `shrinkage` of the way to the identity, so it can always be inverted.
    `class_weight`, as in scikit-learn, gives the classes unequal costs. Up to `exact_rows` distinct rows,
    libsvm solves it exactly. Beyond that, the kernel is approximated from `landmarks` rows and the hinge
    is squared, so that time and memory grow in step with the rows. Probabilities are not calibrated.

    >>> MahalanobisSVC().fit([[0], [1], [9], [10]], ["quiet", "quiet", "flood", "flood"]).predict([[8]]).tolist()
    ['flood']
    """

    STORED = (
        "classes_",
        "n_features_in_",
        "means_",
        "deviations_",
        "whitening_",
        "basis_",
        "coefficients_",
        "intercepts_",
    )

    def __init__(
        self,
        C: float = 10.0,
        gamma: float = 1.0,
        shrinkage: float = 0.05,
        class_weight: dict | str | None = "balanced",
        exact_rows: int = 4000,
        landmarks: int = 600,
        n_jobs: int | None = -1,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.shrinkage = shrinkage
        self.class_weight = class_weight
        self.exact_rows = exact_rows
        self.landmarks = landmarks
        self.n_jobs = n_jobs
        self.random_state = random_state

    @repeatable
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        require_count("landmarks", self.landmarks)
        if not (self.C > 0 and self.gamma > 0 and 0 < self.shrinkage <= 1):
            raise InputError("C and gamma must be above 0, and shrinkage above 0 and at most 1.")
        rows, codes, weights = self._weighted_rows(X, y, sample_weight)
        self.means_, self.deviations_, correlations = covariance(rows, weights)
        spreads, axes = np.linalg.eigh((1 - self.shrinkage) * correlations + self.shrinkage * np.eye(rows.shape[1]))
        self.whitening_ = axes * np.sqrt(self.gamma / rows.shape[1] / spreads)
        rows = self._whitened(rows)
        present, places = np.unique(codes, return_inverse=True)
        if len(present) < 2:
            raise InputError("An SVM needs two classes, and the rows that have weight hold one class.")
        by_class = compute_class_weight(
            self.class_weight, classes=self.classes_[present], y=self.classes_[codes], sample_weight=weights
        )
        costs = self.C * weights * by_class[places]
        sides = [codes == code for code in range(len(self.classes_))][len(self.classes_) == 2 :]
        with threads(self.n_jobs) as mapper:
            if len(rows) <= self.exact_rows:
                solved = list(mapper(lambda side: _exact(rows, side, costs), sides))
                duals, self.intercepts_ = (np.array(part) for part in zip(*solved, strict=True))
                self.basis_, self.coefficients_ = rows[duals.any(axis=0)], duals[:, duals.any(axis=0)].T
            else:
                fitted = nystroem_svm(rows, sides, costs, self.landmarks, seeded(self.random_state), mapper)
                self.basis_, self.coefficients_, self.intercepts_ = fitted
        return self

    @repeatable
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        def margins(rows: np.ndarray) -> np.ndarray:
            return gaussian_kernel(self._whitened(rows), self.basis_) @ self.coefficients_ + self.intercepts_

        found = in_pieces(margins, query_rows(self, X), self.n_jobs, size=256)
        return found[:, 0] if len(self.classes_) == 2 else found

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        margins = self.decision_function(X)
        return softmax(1.5 * (np.column_stack([-margins, margins]) if margins.ndim == 1 else margins), axis=1)

    def _whitened(self, rows: np.ndarray) -> np.ndarray:
        return standardised(rows, self.means_, self.deviations_) @ self.whitening_


def _exact(rows: np.ndarray, side: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, float]:
    duals = np.zeros(len(rows))
    if not side.any():
        return duals, -1.0
    machine = SVC(C=1, gamma=1).fit(rows, side, costs)
    duals[machine.support_] = machine.dual_coef_[0]
    return duals, machine.intercept_[0]
