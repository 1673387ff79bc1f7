"""From an audited table to a measured detector: split, fit, test."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.methods.detector import Detector, TrainingTable
from antlion.methods.evaluation import Outcome
from antlion.methods.method import Method, Paper
from antlion.methods.task import Options, Task
from antlion.progress import note
from antlion.tables.audit import Dataset
from antlion.tables.labels import Labels
from antlion.tables.partition import Splitter
from antlion.tables.split import balanced_sample, distinct_rows, stratified_sample


@dataclass(frozen=True)
class Protocol:
    """Which rows train and which test. With one seed, every method gets the same."""

    split: str | None = None
    test_shares: tuple[float, float] = (0.2, 0.2)
    """Of normal rows, and of attacks."""
    paper: Paper | None = None
    fold: tuple[int, int] | None = None
    """Test on this fold of that many, in place of a share."""
    binary: bool = False
    unseen: str | None = None
    """An attack that is not trained on, and is the only one tested."""
    training_share: float = 1.0
    tests_training_rows: bool = False


def fit_detector(
    dataset: Dataset, name: str, method: Method, options: Options, protocol: Protocol, seed: int, started: float
) -> Detector:
    rng, paper = np.random.default_rng(seed), protocol.paper
    if paper and paper.balanced:
        dataset = dataset.take(balanced_sample(dataset.labels.codes, rng))
    equal_to = np.arange(len(dataset.equal_to)) if paper else dataset.equal_to
    splitter = Splitter(dataset, protocol.split or (paper.split if paper else None), equal_to, rng)
    training, is_test = _sides(dataset, splitter, protocol)
    if protocol.binary:
        is_attack = ~dataset.is_normal[dataset.labels.codes]
        classes = _normal_and_attack(dataset)
        dataset = replace(dataset, labels=Labels(is_attack.astype(np.int32), classes), normal=classes[:1])
    codes = dataset.labels.codes
    rows = _rows_to_learn(training, equal_to, codes)
    rows = rows[stratified_sample(codes[rows], round(protocol.training_share * len(rows)), rng)]
    require_both_sides(dataset, codes[rows], " outside the test rows")
    task = Task(dataset, rows, splitter, paper.scaling if paper else "log", options, rng, started)
    fitted = method.fit(task)

    classes = _normal_and_attack(dataset) if method.one_class else dataset.labels.classes
    detector = Detector(name, classes, _outline(dataset), task.preprocessor.only(fitted.columns), fitted.model)
    report = {
        "method": name,
        "as_published": options.as_published,
        "seed": seed,
        "extractor": dataset.extractor,
        "features": detector.features,
        "metrics": _held_out_metrics(detector, dataset, is_test, bool(paper)) if any(protocol.test_shares) else None,
        "split": splitter.how,
        "training_rows": len(training),
        "samples": task.samples,
        "details": fitted.details,
    }
    return replace(detector, report=report)


def _sides(dataset: Dataset, splitter: Splitter, protocol: Protocol) -> tuple[np.ndarray, np.ndarray]:
    """The training rows' positions, and a mask of the test rows."""
    codes = dataset.labels.codes
    if protocol.fold:
        is_test = splitter.folds(np.arange(len(codes)), protocol.fold[1]) == protocol.fold[0]
    else:
        is_test = splitter.test_rows(*protocol.test_shares)
    trains = ~is_test & ~splitter.left_out
    if protocol.unseen is not None:
        unseen = codes == dataset.labels.classes.index(protocol.unseen)
        trains &= ~np.isin(dataset.equal_to, dataset.equal_to[unseen])
        is_test = unseen | (is_test & dataset.is_normal[codes])
    return np.flatnonzero(trains), is_test | protocol.tests_training_rows


def require_both_sides(dataset: Dataset, codes: np.ndarray, where: str) -> None:
    present = np.flatnonzero(np.bincount(codes))
    classes = listed(dataset.labels.classes[code] for code in present)
    if len(present) < 2:
        raise InputError(
            f"{dataset.name}: column {dataset.label!r} has one class only{where}: {classes}. "
            "Training needs both normal and attack rows."
        )
    if not dataset.is_normal[present].any():
        raise InputError(
            f"{dataset.name}: no class of {dataset.label!r}{where} is known to be normal traffic. "
            f"Name it with --normal, or add normal rows. The classes are {classes}."
        )
    if dataset.is_normal[present].all():
        raise InputError(
            f"{dataset.name}: every class{where} counts as normal: {classes}. Add attack rows, or set --normal."
        )


def _rows_to_learn(rows: np.ndarray, equal_to: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """One of each set of equal rows, under the label that most of the set has, or each of those that tie."""
    first, copies = distinct_rows(equal_to[rows], codes[rows])
    sets = equal_to[rows[first]]
    commonest = np.zeros(len(equal_to), copies.dtype)
    np.maximum.at(commonest, sets, copies)
    fair = copies == commonest[sets]
    # A class that exists only as such a minority still has to be learned from something.
    fair |= ~np.isin(codes[rows[first]], codes[rows[first[fair]]])
    return rows[first[fair]]


def _normal_and_attack(dataset: Dataset) -> list[str]:
    commonest = np.argmax(np.bincount(dataset.labels.codes) * dataset.is_normal)
    return [dataset.labels.classes[commonest], "attack"]


def _outline(dataset: Dataset) -> TrainingTable:
    features = dataset.features
    categorical = [name for name, dtype in features.schema.items() if dtype == pl.String]
    names = dataset.labels.classes, dataset.normal, dataset.columns, features.columns, categorical
    return TrainingTable(str(dataset.label), *names, dataset.extractor)


def _held_out_metrics(
    detector: Detector, dataset: Dataset, is_test: np.ndarray, count_repeats: bool
) -> dict[str, Any] | None:
    if not is_test.any():
        note("No row could be held out, as all of them equal training rows, so there are no metrics.")
        return None
    outcome = Outcome(detector, [dataset.features[detector.features].filter(is_test)])
    truth = Labels(dataset.labels.codes[is_test], dataset.labels.classes)
    hashes = np.arange(is_test.sum()) if count_repeats else dataset.hashes[is_test]
    return outcome.metrics(truth, dataset.normal, hashes)
