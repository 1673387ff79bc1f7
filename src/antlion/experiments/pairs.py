"""A way to choose features with a classifier, as a method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.feature_selection import mutual_info_classif

from antlion.methods.classifying import ClassModel
from antlion.methods.method import Decisions, Fitted
from antlion.methods.task import Task, search_details
from antlion.models.base import with_seed
from antlion.swarm.search import Ask, Optimizer, Search, Steps

ALL, FILTER, RANDOM = "all", "mi", "random"
_FILTER_ROWS = 5_000
_MOST_FILTER_SIZES = 60


@dataclass(frozen=True)
class AnyModel(ClassModel):
    """The classifier may have no probabilities."""

    def decide(self, rows: np.ndarray) -> Decisions:
        if hasattr(self.classifier, "predict_proba"):
            return super().decide(rows)
        codes = self.classifier.predict(rows)
        return Decisions(codes, 1.0 - self.is_normal[codes])


def fit_pair(
    task: Task, search: str | Optimizer, classifier: Any, stand_in: Any = None, most_rows: int = 300_000
) -> Fitted:
    """The search judges subsets with `stand_in`, if there is one. No finishing moves hide how good it is."""
    columns, details = np.arange(len(task.preprocessor.names)), {}
    seed = task.seed()
    if search != ALL:
        loss = task.validation_loss(with_seed(classifier if stand_in is None else stand_in, seed))
        selection = task.select(loss, _by_information(task) if search == FILTER else search, 100, refine=False)
        columns, details = np.flatnonzero(selection.mask), {"search": search_details(selection)}
    return Fitted(columns, fitted_model(task, with_seed(classifier, seed), columns, most_rows), details)


def fitted_model(task: Task, classifier: Any, columns: np.ndarray, most_rows: int) -> AnyModel:
    classifier.fit(*task.labelled(task.sample(task.rows, most_rows, "to fit the model"), columns))
    return AnyModel(classifier, task.is_normal)


def _by_information(task: Task) -> Callable[[Search], Steps]:
    """The filter: rank by mutual information with the class, and try each number of the best."""
    rows, labels = task.labelled(task.sample(task.rows, _FILTER_ROWS))
    ranks = np.argsort(np.argsort(-mutual_info_classif(rows, labels, random_state=task.seed()), kind="stable"))

    def steps(search: Search) -> Steps:
        most = min(search.max_features or len(ranks), len(ranks))
        count = min(task.budget(10, 100)[1], _MOST_FILTER_SIZES)
        sizes = np.arange(1, most + 1) if most <= count else np.unique(np.geomspace(most, 1, count).round())
        for batch in np.array_split(sizes, -(-len(sizes) // search.population)):
            yield Ask((ranks < batch[:, None]).astype(float), search.best_fitness)

    return steps
