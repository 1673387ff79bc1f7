"""A network of one hidden layer whose weights a swarm searches, as in the CWSA paper."""

from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from antlion.errors import require_count
from antlion.models.base import Classifier, query_rows, repeatable, seeded, softmax
from antlion.models.layers import AbsoluteError, Shape, as_weights, cross_entropy
from antlion.progress import advance
from antlion.swarm import find_optimizer
from antlion.swarm.driver import run
from antlion.swarm.search import Optimizer, Search
from antlion.tables.split import stratified_sample
from antlion.threads import in_pieces

SWARM_ROWS = 4096


class _SinglePrecisionSearch(Search):
    """With hundreds of weights, moving the swarm costs about as much as scoring it."""

    def scatter(self, count: int) -> np.ndarray:
        return self.rng.random((count, self.dimensions), dtype=np.float32)


class SwarmNetworkClassifier(Classifier):
    """Rectified hidden units and a softmax. Scale the features first.

    The swarm spends `evaluations` on weights in [-1, 1], for the least absolute error on at most 4,096
    rows. L-BFGS then takes up to `descent_steps` from there on all rows, for the least cross-entropy
    plus `alpha` x half the squared weights / rows. Set either number to 0 to see what the other does.

    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> SwarmNetworkClassifier(random_state=0).fit(X, X[:, 0] * X[:, 1] > 0).predict([[1, 1], [-1, 1]]).tolist()
    [True, False]
    """

    STORED = ("classes_", "n_features_in_", "hidden", "weights_")

    def __init__(
        self,
        hidden: int = 32,
        optimizer: str | Optimizer = "cwsa",
        population: int = 30,
        evaluations: int = 3000,
        descent_steps: int = 600,
        alpha: float = 0.05,
        n_jobs: int | None = -1,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.hidden = hidden
        self.optimizer = optimizer
        self.population = population
        self.evaluations = evaluations
        self.descent_steps = descent_steps
        self.alpha = alpha
        self.n_jobs = n_jobs
        self.random_state = random_state

    @repeatable
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_count("hidden", self.hidden)
        require_count("evaluations", self.evaluations, least=0)
        require_count("descent_steps", self.descent_steps, least=0)
        rows, codes = self._training_rows(X, y, np.float32)
        rng = seeded(self.random_state)
        shape = Shape(rows.shape[1], self.hidden, len(self.classes_))
        if self.evaluations:
            sample = rng.permutation(stratified_sample(codes, SWARM_ROWS, rng))
            error = AbsoluteError(shape, rows[sample], codes[sample])
            search = _SinglePrecisionSearch(shape.size, self.population, rng)
            found = run(
                find_optimizer(self.optimizer), error, search, self.evaluations, self.n_jobs, "Searching weights"
            )
            self.weights_, self.history_ = as_weights(found.x), found.history
        else:
            self.weights_, self.history_ = as_weights(rng.random(shape.size)) / self.hidden**0.5, np.empty(0)
        if self.descent_steps:
            self.weights_ = self._descend(shape, rows, codes)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        likeliest = self._scores(X).argmax(axis=1)
        return self.classes_[likeliest]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return softmax(self._scores(X).T.astype(float, order="C"), axis=0).T

    def _scores(self, X: ArrayLike) -> np.ndarray:
        rows = query_rows(self, X)
        shape = Shape(self.n_features_in_, self.hidden, len(self.classes_))
        return in_pieces(partial(shape.scores, self.weights_), rows, self.n_jobs, size=8192)

    def _descend(self, shape: Shape, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        steps = iter(range(1, self.descent_steps + 2))
        return minimize(
            cross_entropy,
            self.weights_.astype(float),
            (shape, np.ascontiguousarray(rows.T), codes, self.alpha),
            method="L-BFGS-B",
            jac=True,
            callback=lambda _: advance("Descending", next(steps) / self.descent_steps),
            options={"maxiter": self.descent_steps},
        ).x.astype(np.float32)
