"""Hyperparameter search for any scikit-learn estimator, by any optimiser."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.utils import Tags, _safe_indexing, assert_all_finite, column_or_1d, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from antlion.errors import InputError, UnsupportedError, listed
from antlion.models.base import seeded, with_seed
from antlion.selection.folds import Fold, make_folds
from antlion.selection.space import dimensions
from antlion.swarm import find_optimizer
from antlion.swarm.driver import run
from antlion.swarm.search import Optimizer, Search
from antlion.threads import Mapper, map_costly


class SwarmTuner(MetaEstimatorMixin, BaseEstimator):
    """Search `space`, which maps parameter names to a `Range` or a list of choices, for the best score.

    The first candidate keeps those of the estimator's own settings that lie in the space. A candidate
    whose fit fails, or whose score is NaN, loses. If the estimator's `fit` takes a `rival`, it is given the
    best model so far, so that it can give up early. `scoring`, `cv`, `n_jobs` and `random_state` are as
    in `SwarmSelector`.

    After `fit`: `best_params_`, `best_score_` (optimistic, as the search saw those rows), `history_`,
    `trials_` (each different candidate's `params`, `score` and `error`), `fold_estimators_` (the best
    candidate, as fitted on each fold) and, with `refit`, `best_estimator_`.

    >>> from sklearn.svm import SVC
    >>> from antlion import Range
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> space = {"C": Range(0.01, 100, log=True), "kernel": ["linear", "rbf"]}
    >>> SwarmTuner(SVC(kernel="linear"), space, random_state=0).fit(X, X[:, 0] * X[:, 1] > 0).best_params_["kernel"]
    'rbf'
    """

    def __init__(
        self,
        estimator: Any,
        space: Mapping[str, Any],
        optimizer: str | Optimizer = "aoa",
        *,
        scoring: str | Callable[..., float] | None = None,
        cv: Any = 0.2,
        population: int = 4,
        evaluations: int = 20,
        refit: bool = True,
        n_jobs: int | None = -1,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.estimator = estimator
        self.space = space
        self.optimizer = optimizer
        self.scoring = scoring
        self.cv = cv
        self.population = population
        self.evaluations = evaluations
        self.refit = refit
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        space, own = dimensions(self.space), self.estimator.get_params()
        if unknown := space.keys() - own.keys():
            raise InputError(f"The estimator has no parameter {listed(sorted(unknown))}. It has {listed(own)}.")
        # The estimator judges the rows: a pipeline may want names, text or missing values.
        rows, labels = indexable(*validate_data(self, X, y, skip_check_array=True))
        labels = column_or_1d(labels, warn=True)
        assert_all_finite(labels, input_name="y")
        rng = seeded(self.random_state)
        estimator = with_seed(self.estimator, int(rng.integers(2**31)))
        self.scorer_ = check_scoring(estimator, self.scoring or ("f1_macro" if is_classifier(estimator) else None))
        trials = _Trials(
            estimator, space, rows, labels, make_folds(self.cv, estimator, rows, labels, groups, rng), self.scorer_
        )
        search = _StartedSearch(len(space), self.population, rng)
        search.start = tuple(dimension.place(own[name]) for name, dimension in space.items())
        result = run(find_optimizer(self.optimizer), trials, search, self.evaluations, self.n_jobs, "Tuning")
        self.trials_ = list(trials.done.values())
        if not np.isfinite(result.fun):
            raise InputError(f"Every candidate failed. The first: {self.trials_[0]['error'] or 'its score is NaN'}")
        self.best_params_, self.best_score_, self.history_ = trials.settings(result.x), 1 - result.fun, result.history
        self.fold_estimators_ = trials.rivals
        if self.refit:
            self.best_estimator_ = clone(estimator).set_params(**self.best_params_).fit(rows, labels)
        return self

    @property
    def classes_(self) -> np.ndarray:
        return self.best_estimator_.classes_

    def predict(self, X: ArrayLike) -> np.ndarray:
        return self._best().predict(X)

    @available_if(lambda tuner: hasattr(getattr(tuner, "best_estimator_", tuner.estimator), "predict_proba"))
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return self._best().predict_proba(X)

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """By `scoring`."""
        best = self._best()
        return self.scorer_(best, X, y)

    def _best(self) -> Any:
        check_is_fitted(self, "best_estimator_", msg="Fit this %(name)s first, with refit=True.")
        return self.best_estimator_

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), deepcopy(get_tags(self.estimator))
        tags.estimator_type, tags.input_tags = inner.estimator_type, inner.input_tags
        tags.classifier_tags, tags.regressor_tags = inner.classifier_tags, inner.regressor_tags
        if tags.classifier_tags:
            tags.classifier_tags.multi_label = False
        tags.target_tags.required = True
        return tags


class _StartedSearch(Search):
    start: tuple[float | None, ...] = ()

    def scatter(self, count: int) -> np.ndarray:
        positions = super().scatter(count)
        if not self.progress:
            positions[0] = [drawn if own is None else own for drawn, own in zip(positions[0], self.start, strict=True)]
        return positions


@dataclass
class _Trials:
    """The objective. No settings are tried twice."""

    estimator: Any
    space: dict[str, Any]
    rows: Any
    labels: np.ndarray
    folds: list[Fold]
    scorer: Callable[..., float]

    def __post_init__(self) -> None:
        self.done: dict[str, dict[str, Any]] = {}
        self.rivals: list[Any] = [None] * len(self.folds)
        self._best_score = -np.inf

    def settings(self, position: np.ndarray) -> dict[str, Any]:
        return {name: self.space[name].value(float(place)) for name, place in zip(self.space, position, strict=True)}

    def __call__(self, positions: np.ndarray, cutoffs: np.ndarray, mapper: Mapper) -> np.ndarray:
        candidates = list(map(self.settings, positions))
        new = {repr(settings): settings for settings in candidates if repr(settings) not in self.done}
        # The rival changes only between rounds, so the number of threads does not matter.
        for key, (trial, models) in zip(
            new, map_costly(mapper, self._try, new.values(), [self.rivals] * len(new)), strict=True
        ):
            self.done[key] = trial
            if trial["score"] is not None and trial["score"] > self._best_score:
                self._best_score, self.rivals = trial["score"], models
        return 1 - np.array([self.done[repr(settings)]["score"] for settings in candidates], float)

    def _try(self, settings: dict[str, Any], rivals: list[Any]) -> tuple[dict[str, Any], list[Any]]:
        models, scores = [], []
        try:
            for (fit, check), rival in zip(self.folds, rivals, strict=True):
                model = clone(self.estimator).set_params(**clone(settings, safe=False))
                racing = {"rival": rival} if has_fit_parameter(model, "rival") else {}
                models.append(model.fit(_safe_indexing(self.rows, fit), self.labels[fit], **racing))
                scores.append(self.scorer(model, _safe_indexing(self.rows, check), self.labels[check]))
        except UnsupportedError:
            raise
        except (ValueError, ArithmeticError) as error:
            return {"params": settings, "score": None, "error": str(error)}, []
        score = float(np.mean(scores))
        return {"params": settings, "score": score if np.isfinite(score) else None, "error": None}, models
