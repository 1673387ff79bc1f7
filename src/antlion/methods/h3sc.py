"""H3SC chooses features; an LSTM autoencoder, tuned by AOA, names the class and says what is unfamiliar."""

from dataclasses import dataclass, replace

import numpy as np

from antlion.methods.classifying import ClassModel
from antlion.methods.method import SWARM_OPTIONS, Decisions, Fitted, Method, Paper
from antlion.methods.task import Task, search_details
from antlion.models.knn import KNNClassifier
from antlion.models.lstm import LSTMAutoencoderClassifier, require_jax
from antlion.progress import advance
from antlion.selection.objective import Hopeless
from antlion.selection.search import SIZE_WEIGHT, Selection
from antlion.selection.space import Range
from antlion.selection.tuner import SwarmTuner
from antlion.swarm.h3sc import AGENTS_PER_HAWK

PAPER_SETTINGS = {"learning_rate": 0.01, "dropout": 0.5, "batch_size": 5, "hidden": 32}
SPACE = {
    "learning_rate": Range(0.001, 0.05, log=True),
    "hidden": Range(12, 32, integer=True),
    "dropout": Range(0, 0.5),
    "batch_size": [5, 32, 128],
}
CANDIDATES = 12
_TUNING_ROWS = 6_000
_MODEL_ROWS = 50_000
_MOST_STEPS = 50_000

require_jax()


@dataclass(frozen=True)
class UnfamiliarModel(ClassModel):
    def decide(self, rows: np.ndarray) -> Decisions:
        probabilities, errors = self.classifier.probabilities_and_errors(rows)
        extras = {"reconstruction_error": errors, "unfamiliar": errors > self.classifier.unfamiliar_above_}
        return replace(self.from_probabilities(probabilities), extras=extras)


def fit(task: Task) -> Fitted:
    selection = _select(task)
    columns = np.flatnonzero(selection.mask)
    network = LSTMAutoencoderClassifier(random_state=task.seed()).set_params(**PAPER_SETTINGS)
    rows = task.sample(task.rows, _TUNING_ROWS, "for tuning")
    tuner = SwarmTuner(
        network,
        SPACE,
        "aoa",
        scoring=task.scoring,
        cv=task.folds(rows, 4)[:1],
        evaluations=task.options.candidates or CANDIDATES,
        refit=False,
        n_jobs=task.options.n_jobs,
        random_state=task.seed(),
    ).fit(*task.labelled(rows, columns))
    advance("Training the network", 0)
    # Rare classes have no rows to spare, so the last fit holds none out.
    rows = task.sample(task.rows, _MODEL_ROWS, "to fit the model")
    network.set_params(**tuner.best_params_, validation_share=0)
    network.epochs = min(network.epochs, -(-_MOST_STEPS * network.batch_size // len(rows)))
    network.fit(*task.labelled(rows, columns))
    details = {
        "search": search_details(selection),
        "tuning": {"settings": tuner.best_params_, "score": tuner.best_score_, "trials": tuner.trials_},
        "curves": {"tuning": tuner.fold_estimators_[0].curves_, "final": network.curves_},
    }
    return Fitted(columns, UnfamiliarModel(network, task.is_normal), details)


def _select(task: Task) -> Selection:
    """Subsets are judged by KNN: training a network for each would take hours."""
    loss, n_features = task.validation_loss(KNNClassifier()), len(task.preprocessor.names)

    def equation_11(columns: np.ndarray, hopeless: Hopeless) -> float:
        return (1 - SIZE_WEIGHT) * loss(columns, lambda _: False) + SIZE_WEIGHT * (1 - len(columns) / n_features)

    objective, size_weight = (equation_11, 0) if task.options.as_published else (loss, SIZE_WEIGHT)
    return task.select(objective, "h3sc", iterations=25, rounds=AGENTS_PER_HAWK + 1, size_weight=size_weight)


METHOD = Method(fit, Paper("minmax", spared="seq"), options=(*SWARM_OPTIONS, "candidates"))
