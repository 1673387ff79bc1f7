"""Swarm feature selection as a scikit-learn transformer."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from antlion.errors import choose, require_count
from antlion.models.base import FLOATS, seeded, with_seed
from antlion.selection.estimator_loss import ESTIMATORS, estimator_loss
from antlion.selection.folds import make_folds
from antlion.selection.search import SIZE_WEIGHT, select_features
from antlion.swarm.search import Optimizer


class SwarmSelector(SelectorMixin, BaseEstimator):
    """Search for the subset of least (1 - size_weight) x (1 - score) + size_weight x share of features.

    Parameters
    ----------
    optimizer : a name from `antlion.swarm.OPTIMIZERS`, "aco", "iaco", "climb", or your own optimiser.
    estimator : "knn", "tree", "xgboost" (a short, quick booster), or any scikit-learn estimator.
        Features are not scaled for it.
    scoring : a scikit-learn scoring. By default "f1_macro" for a classifier, else the estimator's own.
    cv : a share of rows to hold out, a number of folds, a splitter, or (train, test) pairs. The first
        two are stratified, and keep equal rows on one side.
    population, iterations : the budget is population x (iterations + 1) evaluations for every optimiser.
        By default 10 and 100; for "climb", 6 and a quarter of the features, but at least 20.
    evaluations : sets the budget directly. A subset found in the cache counts as one.
    max_features : a hard limit on the size of the subset.
    size_weight : how much a small subset is worth.
    start : "sparse" starts agents at subsets of all sizes; "uniform" at about half, as the papers do.
    refine : finish with drop, add and swap moves, for at most as many evaluations again.
    n_jobs : threads; -1 is every core. The result does not depend on it.
    random_state : seeds the split, the search, and an estimator that has no seed of its own.

    Attributes
    ----------
    support_ : the chosen mask.
    score_, fitness_ : its validation score and fitness. The search has seen those rows, so the score is
        optimistic: measure on rows that `fit` never saw.
    history_ : the best fitness after each evaluation.
    n_subsets_ : how many different subsets were tried.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(3000, 8))
    >>> y = X[:, 2] + X[:, 5] > 0
    >>> SwarmSelector(random_state=0).fit(X, y).get_support(indices=True).tolist()
    [2, 5]
    """

    def __init__(
        self,
        optimizer: str | Optimizer = "climb",
        estimator: Any = "knn",
        *,
        scoring: str | Callable[..., float] | None = None,
        cv: Any = 0.2,
        population: int | None = None,
        iterations: int | None = None,
        evaluations: int | None = None,
        max_features: int | None = None,
        size_weight: float = SIZE_WEIGHT,
        start: str = "sparse",
        refine: bool = False,
        n_jobs: int | None = -1,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.optimizer = optimizer
        self.estimator = estimator
        self.scoring = scoring
        self.cv = cv
        self.population = population
        self.iterations = iterations
        self.evaluations = evaluations
        self.max_features = max_features
        self.size_weight = size_weight
        self.start = start
        self.refine = refine
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Search. `groups` goes to a splitter given as `cv`."""
        rng = seeded(self.random_state)
        estimator = self._estimator()
        finite = not get_tags(estimator).input_tags.allow_nan
        rows, labels = validate_data(self, X, y, dtype=FLOATS, ensure_all_finite=finite, ensure_min_samples=2)
        scoring = self.scoring or ("f1_macro" if is_classifier(estimator) else None)
        estimator = with_seed(estimator, int(rng.integers(2**31)))
        folds = make_folds(self.cv, estimator, rows, labels, groups, rng)
        population, evaluations = self._budget(rows.shape[1])
        selection = select_features(
            estimator_loss(estimator, rows, labels, folds, scoring),
            rows,
            self.optimizer,
            rng,
            population=population,
            evaluations=evaluations,
            refining=evaluations if self.refine else 0,
            max_features=self.max_features,
            size_weight=self.size_weight,
            start=self.start,
            n_jobs=self.n_jobs,
        )
        self.support_ = selection.mask
        self.score_ = 1 - selection.loss
        self.fitness_ = selection.fitness
        self.history_ = selection.history
        self.n_subsets_ = selection.n_subsets
        return self

    def _budget(self, n_features: int) -> tuple[int, int]:
        population, iterations = (6, max(20, n_features // 4)) if self.optimizer == "climb" else (10, 100)
        population = population if self.population is None else self.population
        iterations = iterations if self.iterations is None else self.iterations
        require_count("population", population, least=2)
        require_count("iterations", iterations, least=0)
        return population, population * (iterations + 1) if self.evaluations is None else self.evaluations

    def _estimator(self) -> Any:
        named = isinstance(self.estimator, str)
        return choose("estimator", self.estimator, ESTIMATORS)() if named else self.estimator

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.allow_nan = get_tags(self._estimator()).input_tags.allow_nan
        return tags
