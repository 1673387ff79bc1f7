"""SCA–SSA chooses the features with which KNN or XGBoost best tells all the classes apart."""

import numpy as np

from antlion.errors import choose
from antlion.methods.classifying import ClassModel
from antlion.methods.method import SWARM_OPTIONS, Fitted, Method, Paper
from antlion.methods.task import Task, search_details
from antlion.models.boosting import BoostedClassifier
from antlion.models.knn import KNNClassifier
from antlion.selection.estimator_loss import ESTIMATORS

_MODEL_ROWS = 300_000


def fit(task: Task) -> Fitted:
    name, n_jobs = task.options.classifier or "xgboost", task.options.n_jobs
    classifier = choose("classifier", name, {"xgboost": BoostedClassifier, "knn": KNNClassifier})(n_jobs=n_jobs)
    selection = task.select(task.validation_loss(ESTIMATORS[name]()), "sca-ssa", iterations=100)
    columns = np.flatnonzero(selection.mask)
    classifier.fit(*task.labelled(task.sample(task.rows, _MODEL_ROWS, "to fit the model"), columns))
    details = {"classifier": name, "search": search_details(selection)}
    return Fitted(columns, ClassModel(classifier, task.is_normal), details)


METHOD = Method(fit, Paper("standard", balanced=True), options=(*SWARM_OPTIONS, "classifier"))
