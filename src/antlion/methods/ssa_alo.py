"""SSA–ALO chooses the features in which attacks lie furthest from their nearest normal rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from antlion.errors import InputError
from antlion.methods.method import Decisions, Fitted, Method, Paper
from antlion.methods.task import Task, search_details
from antlion.models.novelty import KNNNoveltyDetector
from antlion.models.threshold import best_cut
from antlion.selection.neighbour_loss import NoveltyLoss
from antlion.selection.objective import Hopeless

NEIGHBOURS = 5
_SEARCH_ROWS = 10_000
_MODEL_ROWS = 100_000


@dataclass(frozen=True)
class OneClassModel:
    novelty: KNNNoveltyDetector

    def decide(self, rows: np.ndarray) -> Decisions:
        distance, threshold = -self.novelty.score_samples(rows), -self.novelty.offset_
        # The score passes 0.5 at the threshold.
        score = distance / np.maximum(distance + threshold, np.finfo(float).tiny)
        return Decisions((distance > threshold).astype(int), score)

    def state(self) -> dict[str, Any]:
        return {"novelty": self.novelty}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls(state["novelty"])


def fit(task: Task) -> Fitted:
    is_attack = task.is_attack(task.rows)
    attack = task.rows[is_attack]
    known, normal = task.split(task.rows[~is_attack], 0.5)
    if not len(normal):
        raise InputError("ssa-alo learns from normal rows, and needs two or more distinct ones for training.")

    loss = NoveltyLoss(
        task.matrix(task.sample(known, _SEARCH_ROWS, "as the search's normal rows")),
        task.matrix(task.sample(normal, _SEARCH_ROWS, "to count the search's false alarms")),
        task.matrix(task.sample(attack, _SEARCH_ROWS, "to count the search's misses")),
        NEIGHBOURS,
    )

    def equation_15(columns: np.ndarray, hopeless: Hopeless) -> float:
        cut = loss.cut(columns)
        return cut.fpr * (1 - cut.tpr)

    if task.options.as_published:
        selection = task.select(equation_15, "ssa-alo", iterations=100, rounds=2, size_weight=0)
    else:
        selection = task.select(loss, "ssa-alo", iterations=100, rounds=2)

    columns = np.flatnonzero(selection.mask)
    known_rows = task.matrix(task.sample(known, _MODEL_ROWS, "as the model's normal rows"), columns)
    novelty = KNNNoveltyDetector(NEIGHBOURS, threshold=0.0, n_jobs=task.options.n_jobs).fit(known_rows)
    checked = (task.matrix(task.sample(rows, _MODEL_ROWS), columns) for rows in (normal, attack))
    threshold = best_cut(*(-novelty.score_samples(rows) for rows in checked)).threshold
    model = OneClassModel(novelty.set_params(threshold=threshold).fit(known_rows))
    return Fitted(columns, model, {"search": search_details(selection), "threshold": threshold})


METHOD = Method(
    fit,
    Paper("minmax", spared=r"(mi_dir|h|hh|hh_jit|hphp)_l[\d.]+_\w+", split="ordered", test_share=(1 / 3, 2 / 3)),
    one_class=True,
)
