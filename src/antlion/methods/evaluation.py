"""Measure a detector on labelled rows: on the distinct ones, and on all."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.methods.detector import Detector
from antlion.methods.method import Decisions
from antlion.models.metrics import accuracy, alarm_curves, alarm_metrics, class_metrics, confusion_matrix, macro_f1
from antlion.progress import note
from antlion.tables.labels import Labels, class_key, find_label, find_normal, require_label, sounds_normal
from antlion.tables.names import key
from antlion.tables.preprocess import row_hashes
from antlion.tables.reader import Reader, Table
from antlion.tables.split import distinct_rows, first_equal


class Outcome:
    """A detector's answers for some rows, gathered block by block."""

    def __init__(self, detector: Detector, frames: Iterable[pl.DataFrame]) -> None:
        self._detector = detector
        self._seconds = 0.0
        found: list[Decisions] = []
        for frame in frames:
            start = time.perf_counter()
            found += detector.decide(frame)
            self._seconds += time.perf_counter() - start
        self._predicted = np.concatenate([decisions.codes for decisions in found])
        self._score = np.concatenate([decisions.score for decisions in found])
        self._members = {name: np.concatenate([part.members[name] for part in found]) for name in found[0].members}

    def metrics(
        self, truth: Labels, normal: Sequence[str], hashes: np.ndarray, seen: np.ndarray | None = None
    ) -> dict[str, Any]:
        """`seen` holds the hashes of the training rows, where those are known."""
        distinct, _ = distinct_rows(first_equal(hashes), truth.codes)
        metrics = self._measure(truth, normal, distinct)
        metrics |= {"predict_seconds": self._seconds, "all_rows": self._measure(truth, normal, slice(None))}
        metrics["curves"] = alarm_curves(~np.isin(truth.classes, normal)[truth.codes[distinct]], self._score[distinct])
        if seen is not None:
            repeated = np.isin(hashes, seen)
            unseen = distinct[~repeated[distinct]]
            metrics["rows_also_in_training"] = int(repeated.sum())
            metrics["unseen_rows"] = self._measure(truth, normal, unseen) if len(unseen) else None
        return metrics

    def _measure(self, truth: Labels, normal: Sequence[str], rows: np.ndarray | slice) -> dict[str, Any]:
        detector = self._detector
        codes, predicted = truth.codes[rows], self._predicted[rows]
        is_attack = ~np.isin(truth.classes, normal)
        alarms = ~np.isin(detector.classes, detector.table.normal)[predicted]
        names, as_predicted = _in_model_terms(truth.classes, is_attack, detector)
        sizes, raised = np.bincount(codes), np.bincount(codes, alarms)
        detection = alarm_metrics(is_attack[codes], alarms, self._score[rows])
        caught = is_attack[codes] & alarms
        names_attacks = np.count_nonzero(~np.isin(detector.classes, detector.table.normal)) > 1 and caught.any()
        return {
            **class_metrics(as_predicted[codes], predicted, names),
            **detection,
            "level_1": class_metrics(is_attack[codes], alarms, ["normal", "attack"]) | detection,
            "level_2": class_metrics(as_predicted[codes[caught]], predicted[caught], names) if names_attacks else None,
            "alarm_rate": {truth.classes[code]: float(raised[code] / sizes[code]) for code in np.flatnonzero(sizes)},
            **self._agreement(as_predicted[codes], rows, len(names)),
        }

    def _agreement(self, truth: np.ndarray, rows: np.ndarray | slice, n_classes: int) -> dict[str, Any]:
        if not self._members:
            return {}
        agree = {name: codes[rows] == self._predicted[rows] for name, codes in self._members.items()}
        confusions = {name: confusion_matrix(truth, codes[rows], n_classes) for name, codes in self._members.items()}
        members = {
            name: {
                "accuracy": accuracy(confusion),
                "macro_f1": macro_f1(confusion),
                "agrees": float(agree[name].mean()),
            }
            for name, confusion in confusions.items()
        }
        return {"members": members, "unanimous": float(np.all(list(agree.values()), axis=0).mean())}


def evaluate(
    detector: Detector,
    data: Any,
    *,
    label: str | None = None,
    normal: Sequence[str] | str = (),
    seen: np.ndarray | None = None,
) -> dict[str, Any]:
    """The metrics of `detector` on a labelled table. By default its label is the column that training used."""
    reader, trained = Reader(data), detector.table
    if label is None and key(trained.label) in map(key, reader.columns):
        label = trained.label
    column = require_label(find_label(reader, label), reader)
    # Rows are equal if they agree in all the audited columns that this table has, selected or not.
    lacking = set(reader.lacking(trained.audited)) - set(detector.features)
    compared = [name for name in trained.audited if name not in lacking]
    if key(column.name) in map(key, compared):
        raise InputError(f"{column.name!r} was a feature in training, so it cannot be the label. Name another.")
    hashes, labels, origins = [], [], []

    def frames() -> Iterable[pl.DataFrame]:
        for block in trained.blocks(reader, compared, column.columns):
            hashes.append(row_hashes(block.frame[compared]))
            labels.append(block.frame[column.columns])
            origins.append(block.origin)
            yield block.frame

    outcome = Outcome(detector, frames())
    table = Table(pl.concat(labels), origins)
    truth = column.read(table.frame, table.place)
    normal = _normal_classes(truth.classes, [normal] if isinstance(normal, str) else normal, detector, reader.name)
    return outcome.metrics(truth, normal, np.concatenate(hashes), seen)


def _normal_classes(classes: list[str], asked: Sequence[str], detector: Detector, source: str) -> list[str]:
    if asked:
        return find_normal(classes, asked, source)
    was_normal = {class_key(name): name in detector.table.normal for name in detector.table.classes}
    normal = [name for name in classes if was_normal.get(class_key(name), sounds_normal(name))]
    if new := [name for name in classes if class_key(name) not in was_normal and name not in normal]:
        note(f"Training had no class {listed(new)}. Counting that as an attack; --normal says otherwise.")
    return normal


def _in_model_terms(classes: list[str], is_attack: np.ndarray, detector: Detector) -> tuple[list[str], np.ndarray]:
    """The model's classes followed by those it does not know, and where each true class stands among them."""
    names = list(detector.classes)
    known = {class_key(name): code for code, name in enumerate(names)}
    says_normal = np.isin(names, detector.table.normal)
    places = []
    for name, attack in zip(classes, is_attack, strict=True):
        own_side = np.flatnonzero(says_normal != attack)
        if known.get(class_key(name)) in own_side:
            places.append(known[class_key(name)])
        elif len(own_side) == 1 and (not attack or len(names) == 2):
            # A model with one word for normal, or a yes-or-no model, covers every such class with it.
            places.append(int(own_side[0]))
        else:
            places.append(len(names))
            names.append(name)
    return names, np.array(places)
