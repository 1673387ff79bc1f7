"""From a labelled table to a measured detector: audit, split, fit, test."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from antlion.errors import InputError, listed, require_count
from antlion.methods import DEFAULT_METHOD
from antlion.methods.detector import Detector, TrainingTable
from antlion.methods.evaluation import Outcome, evaluate
from antlion.methods.inspection import describe
from antlion.methods.method import SPECIAL_OPTIONS, find_method
from antlion.methods.task import Options, Task
from antlion.progress import note
from antlion.tables.audit import ColumnChoices, Dataset, audit
from antlion.tables.labels import Labels
from antlion.tables.partition import Splitter, group_column
from antlion.tables.reader import Reader
from antlion.tables.split import balanced_sample, distinct_rows

Names = Sequence[str] | str


def train(
    data: Any,
    method: str = DEFAULT_METHOD,
    *,
    label: str | None = None,
    normal: Names = (),
    drop: Names = (),
    keep: Names = (),
    text: Names = (),
    test: Any = None,
    test_share: float | tuple[float, float] | None = None,
    split: str | None = None,
    seed: int = 0,
    **settings: Any,
) -> Detector:
    """What `antlion train` does. `data` and `test` are paths, or polars or pandas frames.

    `test_share` may be a pair: one share for normal rows and one for attacks. `settings` are the fields
    of `antlion.methods.task.Options`, such as `max_features`.

    >>> from antlion.tables.simulated import simulated_flows
    >>> detector = train(simulated_flows(), "ssa-alo", max_features=3)
    >>> detector.metrics["g_mean"] > 0.98
    True
    """
    start = time.perf_counter()
    chosen, options = find_method(method), Options(**settings)
    paper = chosen.paper if options.as_published else None
    for name in SPECIAL_OPTIONS:
        if getattr(options, name) is not None and name not in chosen.options:
            raise InputError(f"--{name} means nothing to {method}. Leave it out, or choose another --method.")
    require_count("The seed", seed, least=0)
    shares = _test_shares(test, test_share, paper.test_share if paper else 0.2)
    if test is not None:
        Reader(test)  # A bad path should fail now, not after the search.
    names = [[given] if isinstance(given, str | int) else given for given in (normal, drop, keep, text)]
    normal, drop, keep, text = ([str(name) for name in given] for given in names)
    spared = paper.spared if paper else ""
    dataset = audit(data, ColumnChoices(label, normal, drop, keep, text, group_column(split), spared))
    _require_both_sides(dataset, dataset.labels.codes, "")
    findings = describe(dataset)

    rng = np.random.default_rng(seed)
    if paper and paper.balanced:
        dataset = dataset.take(balanced_sample(dataset.labels.codes, rng))
    equal_to = np.arange(len(dataset.equal_to)) if paper else dataset.equal_to
    splitter = Splitter(dataset, split or (paper.split if paper else None), equal_to, rng)
    is_test = splitter.test_rows(*shares)
    training = np.flatnonzero(~is_test & ~splitter.left_out)
    rows = _rows_to_learn(training, equal_to, dataset.labels.codes)
    _require_both_sides(dataset, dataset.labels.codes[rows], " outside the test rows")
    task = Task(dataset, rows, splitter, paper.scaling if paper else "log", options, rng)
    fitted = chosen.fit(task)

    classes = _normal_and_attack(dataset) if chosen.one_class else dataset.labels.classes
    preprocessor = task.preprocessor.only(fitted.columns)
    detector = Detector(method, classes, _outline(dataset), preprocessor, fitted.model)
    metrics = None
    if test is not None:
        metrics = evaluate(detector, test, seen=dataset.hashes)
    elif any(shares):
        metrics = _held_out_metrics(detector, dataset, is_test, bool(paper))
    report = {
        "method": method,
        "as_published": options.as_published,
        "seed": seed,
        "extractor": dataset.extractor,
        "features": detector.features,
        "dropped": findings.pop("dropped"),
        "metrics": metrics,
        "split": splitter.how,
        "training_rows": len(training),
        "samples": task.samples,
        "audit": findings,
        "details": fitted.details,
        "seconds": time.perf_counter() - start,
    }
    return replace(detector, report=report)


def _test_shares(test: Any, asked: Any, default: float | tuple[float, float]) -> tuple[float, float]:
    if test is not None:
        if asked:
            raise InputError("--test and --test-share both say where the test rows come from. Give one.")
        return 0.0, 0.0
    normal, attack = np.broadcast_to(default if asked is None else asked, 2)
    if not (0 <= normal < 1 and 0 <= attack < 1):
        raise InputError(f"--test-share must be at least 0 and below 1, not {asked}.")
    return float(normal), float(attack)


def _require_both_sides(dataset: Dataset, codes: np.ndarray, where: str) -> None:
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
