"""A way to choose features with a classifier, as a method."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import clone

from antlion.methods.classifying import ClassModel
from antlion.methods.method import Fitted
from antlion.methods.task import Task, search_details
from antlion.models.base import Classifier, softmax, with_seed
from antlion.selection.single_feature import mutual_information
from antlion.swarm.search import Ask, Optimizer, Search, Steps

ALL, FILTER, RANDOM = "all", "mi", "random"
_FILTER_ROWS = 20_000
_MOST_FILTER_SIZES = 60


class Adapted(Classifier):
    """Any classifier, given classes numbered from 0 as XGBoost demands, and with probabilities even if it has none."""

    def __init__(self, classifier: Any = None) -> None:
        self.classifier = classifier

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.fitted_ = clone(self.classifier).fit(X, codes)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        if hasattr(self.fitted_, "predict_proba"):
            return self.fitted_.predict_proba(X)
        if not hasattr(self.fitted_, "decision_function"):
            return np.eye(len(self.classes_))[self.fitted_.predict(X)]
        margins = self.fitted_.decision_function(X).astype(float)
        return softmax(margins if margins.ndim > 1 else np.column_stack([np.zeros_like(margins), margins]), axis=1)


def _seeded(classifier: Any, seed: int) -> Any:
    return with_seed(classifier if isinstance(classifier, Classifier) else Adapted(classifier), seed)


def fit_pair(
    task: Task, search: str | Optimizer, classifier: Any, stand_in: Any = None, most_rows: int = 300_000
) -> Fitted:
    """The search judges subsets with `stand_in`, if there is one. No finishing moves hide how good it is."""
    columns, details = np.arange(len(task.preprocessor.names)), {}
    seed = task.seed()
    if search != ALL:
        loss = task.validation_loss(_seeded(classifier if stand_in is None else stand_in, seed))
        selection = task.select(loss, _by_information(task) if search == FILTER else search, 100, refine=False)
        columns, details = np.flatnonzero(selection.mask), {"search": search_details(selection)}
    return Fitted(columns, fitted_model(task, _seeded(classifier, seed), columns, most_rows), details)


def fitted_model(task: Task, classifier: Any, columns: np.ndarray, most_rows: int) -> ClassModel:
    classifier.fit(*task.labelled(task.sample(task.rows, most_rows, "to fit the model"), columns))
    return ClassModel(classifier, task.is_normal)


def _by_information(task: Task) -> Callable[[Search], Steps]:
    """The filter: rank by mutual information with the class, and try each number of the best."""
    rows, labels = task.labelled(task.sample(task.rows, _FILTER_ROWS))
    ranks = np.argsort(np.argsort([-mutual_information(values, labels) for values in rows.T], kind="stable"))

    def steps(search: Search) -> Steps:
        most = min(search.max_features or len(ranks), len(ranks))
        count = min(task.budget(10, 100)[1], _MOST_FILTER_SIZES)
        sizes = np.arange(1, most + 1) if most <= count else np.unique(np.geomspace(most, 1, count).round())
        for batch in np.array_split(sizes, -(-len(sizes) // search.population)):
            yield Ask((ranks < batch[:, None]).astype(float), search.best_fitness)

    return steps
