"""The default: a filter, stepwise search on a quick booster, the smallest set that is as good, and a tuned booster."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from antlion.methods.classifying import ClassModel
from antlion.methods.method import Decisions, Fitted, Method
from antlion.methods.task import Task, convergence
from antlion.models.boosting import BoostedClassifier
from antlion.models.threshold import threshold_for_rate
from antlion.progress import advance, note
from antlion.selection.boosted_loss import quick_booster
from antlion.selection.shortlist import shortlist
from antlion.selection.single_feature import is_informative
from antlion.selection.smooth_loss import SmoothLoss, class_weights
from antlion.selection.stepwise import best_of_each_size
from antlion.tables.split import stratified_sample
from antlion.threads import threads

MOST_FEATURES = 10
AS_GOOD = 0.002
_DOUBTS = 1.64
"""Standard errors, for 95% confidence."""
_BALANCE = 0.5
_SEARCH_CELLS = 100_000
"""Rows times the trees of one round, which is what a fit costs."""
_MODEL_ROWS = 300_000
_FOLDS = 3
_JUDGE = BoostedClassifier(n_estimators=25, learning_rate=0.4, max_depth=7, min_child_weight=0.1)
# The first suits most traffic tables. The others suit rare classes that overlap common ones, and noisy labels.
_SETTINGS: list[dict[str, Any]] = [
    {"max_depth": 8, "min_child_weight": 0.05, "balance": 0.3},
    {"max_depth": 8, "min_child_weight": 0.05, "balance": 0.6},
    {"max_depth": 4, "min_child_weight": 1.0, "balance": 0.3},
]


@dataclass(frozen=True)
class ThresholdModel(ClassModel):
    """A row is an attack if its score is above the threshold, and gets the likeliest class on its side."""

    threshold: float

    def decide(self, rows: np.ndarray) -> Decisions:
        probabilities, codes = self.classifier.predict_proba(rows), self.classifier.classes_
        score = self.from_probabilities(probabilities).score
        own_side = self.is_normal[codes] != (score > self.threshold)[:, None]
        return Decisions(codes[np.where(own_side, probabilities, -1).argmax(axis=1)], score)


def fit(task: Task) -> Fitted:
    n_classes = len(np.unique(task.labels(task.rows)))
    trees = n_classes if n_classes > 2 else 1
    limit = int(np.clip(_SEARCH_CELLS // trees, 100 * n_classes, 40_000))
    subsets, history = _search(task, task.sample(task.rows, limit, "for the search"))
    details: dict[str, Any] = {"search": convergence(history), "trade": [], "cut_short": task.is_past(0.55)}
    columns, settings = subsets[-1], _SETTINGS[0]
    if details["cut_short"]:
        note("The time limit cut the search short, so this is the best subset so far.")
    else:
        # New rows and folds: the search has fitted the luck of its own.
        rows = task.sample(task.rows, limit)
        columns, details["trade"] = _smallest_as_good(task, rows, subsets)
        if not task.is_past(0.7):
            settings, details["by_rows"] = _tuned(task, rows, columns), _learning_curve(task, rows, columns)

    rounds = 60 if details["cut_short"] else int(np.clip(3000 // trees, 80, 250))
    rows = task.sample(task.rows, _MODEL_ROWS, "to fit the model")
    model = _booster(settings, rounds, task).set_params(max_bin=1024, n_jobs=task.options.n_jobs)
    model.max_seconds = task.seconds_left(0.9 if task.options.fpr is None else 0.3)
    advance("Fitting the model", 0)
    X, y = task.labelled(rows, columns)
    model.fit(X, y, class_weights(y, settings["balance"]))
    details["settings"] = settings | {"rounds": model.n_rounds_}
    if task.options.fpr is None:
        return Fitted(columns, ClassModel(model, task.is_normal), details)
    details["threshold"] = _threshold(task, rows, columns, model, settings["balance"], task.options.fpr)
    return Fitted(columns, ThresholdModel(model, task.is_normal, details["threshold"]), details)


def _search(task: Task, rows: np.ndarray) -> tuple[list[np.ndarray], np.ndarray]:
    most, n_jobs = task.options.max_features or MOST_FEATURES, task.options.n_jobs
    advance("Ranking features", 0)
    X, y = task.labelled(rows)
    kept = shortlist(X, y, class_weights(y, _BALANCE), most + 14, n_jobs)
    loss = SmoothLoss(X[:, kept], y, task.folds(rows, _FOLDS), quick_booster(), _BALANCE)
    subsets, history = best_of_each_size(
        loss, len(kept), most, task.rng, n_jobs, task.options.evaluations, task.deadline(0.55)
    )
    return [np.sort(kept[subset]) for subset in subsets], history


def _smallest_as_good(task: Task, rows: np.ndarray, subsets: list[np.ndarray]) -> tuple[np.ndarray, list[dict]]:
    advance("Weighing the sizes", 0)
    used = np.unique(np.concatenate(subsets))
    X, y = task.labelled(rows, used)
    loss = SmoothLoss(X, y, task.folds(rows, _FOLDS), _JUDGE, _BALANCE)
    with threads(task.options.n_jobs) as mapper:
        scores = list(mapper(loss.scores, map(used.searchsorted, subsets)))
    names, smooth = np.array(task.preprocessor.names), [score.smooth for score in scores]
    trade = [
        {"features": names[subset].tolist(), "smooth": score.smooth.value, "macro_f1": score.macro_f1.value}
        for subset, score in zip(subsets, scores, strict=True)
    ]
    informative = {column for column, values in zip(used, X.T, strict=True) if is_informative(values, y)}

    def is_as_good(small: int, large: int) -> bool:
        # On a rare class, a small set often looks as good by luck, so it must be surely so. But if the larger
        # adds only what looks like noise, that one must be surely better.
        doubts = _DOUBTS if informative & ({*subsets[large]} - {*subsets[small]}) else -_DOUBTS
        return smooth[small].lead_over(smooth[large], doubts) >= -AS_GOOD

    sizes = range(len(subsets))
    return subsets[next(small for small in sizes if all(is_as_good(small, large) for large in sizes[small:]))], trade


def _tuned(task: Task, rows: np.ndarray, columns: np.ndarray) -> dict[str, Any]:
    advance("Tuning the model", 0)
    table, folds = task.labelled(rows, columns), task.folds(rows, _FOLDS)
    losses = [SmoothLoss(*table, folds, _booster(settings, 60, task), settings["balance"]) for settings in _SETTINGS]
    with threads(task.options.n_jobs) as mapper:
        scores = list(mapper(lambda loss: loss.scores(np.arange(len(columns))).macro_f1, losses))
    return _SETTINGS[np.argmax([score.lead_over(scores[0], doubts=1) for score in scores])]


def _learning_curve(task: Task, rows: np.ndarray, columns: np.ndarray) -> list[tuple[int, float]]:
    """For the report: macro-F1 in one training fold, by the number of rows fitted."""
    (X, y), (fit, check) = task.labelled(rows, columns), task.folds(rows, _FOLDS)[0]
    parts = [fit[stratified_sample(y[fit], len(fit) >> halvings, task.rng)] for halvings in (4, 3, 2, 1, 0)]
    losses = {len(part): SmoothLoss(X, y, [(part, check)], _JUDGE, _BALANCE) for part in parts if len(part) >= 10}
    return [(size, loss.scores(np.arange(len(columns))).macro_f1.value) for size, loss in losses.items()]


def _booster(settings: dict[str, Any], rounds: int, task: Task) -> BoostedClassifier:
    shape = {name: value for name, value in settings.items() if name != "balance"}
    rate = min(25 / rounds, 0.3)
    return BoostedClassifier(rounds, rate, subsample=0.8, colsample_bynode=0.5, random_state=task.seed(), **shape)


def _threshold(
    task: Task, rows: np.ndarray, columns: np.ndarray, model: BoostedClassifier, balance: float, rate: float
) -> float:
    """From the scores that normal rows get from models that did not see them."""
    (X, y), scores = task.labelled(rows, columns), []
    for number, (fit, check) in enumerate(task.folds(rows, _FOLDS)):
        advance("Setting the threshold", number / _FOLDS)
        if len(normal := check[task.is_normal[y[check]]]):
            twin = clone(model).set_params(n_estimators=model.n_rounds_, max_seconds=None)
            twin.fit(X[fit], y[fit], class_weights(y[fit], balance))
            scores.append(ClassModel(twin, task.is_normal).decide(X[normal]).score)
    if (count := sum(map(len, scores))) + 1 < 1 / rate:
        note(
            f"{count:,} distinct normal rows cannot show a rate as low as {rate:g}. Expect about {1 / (count + 1):.2g}."
        )
    return threshold_for_rate(np.concatenate(scores), rate)


METHOD = Method(fit, None, options=("fpr", "time_limit"))
