"""SSA–ALO chooses the features in which attacks lie furthest from their nearest normal rows."""

from dataclasses import dataclass

import numpy as np

from antlion.errors import InputError
from antlion.methods.method import Decisions, Fitted, Method, Paper
from antlion.methods.task import Task, search_details
from antlion.models.novelty import KNNNoveltyDetector
from antlion.models.threshold import best_threshold
from antlion.selection.neighbour_loss import NoveltyLoss
from antlion.selection.objective import Hopeless

NEIGHBOURS = 5
MARGIN = 2
_SEARCH_ROWS = 4_000
_MODEL_ROWS = 50_000


@dataclass(frozen=True)
class OneClassModel:
    novelty: KNNNoveltyDetector

    def decide(self, rows: np.ndarray) -> Decisions:
        distance, threshold = -self.novelty.score_samples(rows), -self.novelty.offset_
        # The score passes 0.5 at the threshold.
        score = distance / np.maximum(distance + threshold, np.finfo(float).tiny)
        return Decisions((distance > threshold).astype(int), score)


def fit(task: Task) -> Fitted:
    is_attack = task.is_attack(task.rows)
    attack = task.rows[is_attack]
    known, normal = task.split(task.rows[~is_attack], 0.5)
    if not len(normal):
        raise InputError("ssa-alo learns from normal rows, and needs two or more distinct ones for training.")

    attack_sample = task.sample(attack, _SEARCH_ROWS, "to count the search's misses")
    loss = NoveltyLoss(
        task.matrix(task.sample(known, _SEARCH_ROWS, "as the search's normal rows")),
        task.matrix(task.sample(normal, _SEARCH_ROWS, "to count the search's false alarms")),
        task.matrix(attack_sample),
        task.weights(attack_sample),
        NEIGHBOURS,
        margin=1 if task.options.as_published else MARGIN,
    )

    def equation_15(columns: np.ndarray, hopeless: Hopeless) -> float:
        cut = loss.cut(columns)
        return cut.fpr * (1 - cut.tpr)

    if task.options.as_published:
        selection = task.select(equation_15, "ssa-alo", iterations=100, rounds=2, size_weight=0)
    else:
        selection = task.select(loss, "ssa-alo", iterations=100, rounds=2)

    columns = np.flatnonzero(selection.mask)
    novelty = _calibrated(task, known, normal, task.sample(attack, _MODEL_ROWS), columns)
    details = {"search": search_details(selection), "threshold": novelty.threshold}
    return Fitted(columns, OneClassModel(novelty), details)


def _calibrated(
    task: Task, known: np.ndarray, normal: np.ndarray, attack: np.ndarray, columns: np.ndarray
) -> KNNNoveltyDetector:
    def detector(rows: np.ndarray, threshold: float = 0.0) -> KNNNoveltyDetector:
        return KNNNoveltyDetector(NEIGHBOURS, threshold, n_jobs=task.options.n_jobs).fit(rows)

    halves = [
        task.matrix(task.sample(rows, _MODEL_ROWS, "as the model's normal rows"), columns) for rows in (known, normal)
    ]
    # The paper never learns from the second half. By default it first shows how far new normal rows stray.
    kept = halves[0] if task.options.as_published else np.vstack(halves)
    strays = -detector(halves[0]).score_samples(halves[1])
    attacks = -detector(kept).score_samples(task.matrix(attack, columns))
    return detector(kept, best_threshold(strays, attacks, task.weights(attack)))


METHOD = Method(
    fit,
    Paper("minmax", spared=r"(mi_dir|h|hh|hh_jit|hphp)_l[\d.]+_\w+", split="ordered", test_share=(1 / 3, 2 / 3)),
    one_class=True,
)
