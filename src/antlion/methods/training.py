"""From a labelled table to a measured detector."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from antlion.errors import InputError, require_count
from antlion.methods import DEFAULT_METHOD
from antlion.methods.detector import Detector
from antlion.methods.evaluation import evaluate
from antlion.methods.fitting import Protocol, fit_detector, require_both_sides
from antlion.methods.inspection import describe
from antlion.methods.method import SPECIAL_OPTIONS, find_method
from antlion.methods.task import Options
from antlion.tables.audit import ColumnChoices, Dataset, audit
from antlion.tables.partition import group_column
from antlion.tables.reader import Reader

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
    start = time.monotonic()
    chosen, options = find_method(method), Options(**settings)
    paper = chosen.paper if options.as_published else None
    for name in SPECIAL_OPTIONS:
        if getattr(options, name) is not None and name not in chosen.options:
            option = name.replace("_", "-")
            raise InputError(f"--{option} means nothing to {method}. Leave it out, or choose another --method.")
    if options.as_published and not paper:
        raise InputError(f"{method} comes from no paper, so --as-published means nothing to it. Choose a --method.")
    require_count("The seed", seed, least=0)
    shares = _test_shares(test, test_share, paper.test_share if paper else 0.2)
    if test is not None:
        Reader(test)  # A bad path should fail now, not after the search.
    dataset = training_table(data, label, normal, drop, keep, text, group_column(split), paper.spared if paper else "")
    findings = describe(dataset)
    detector = fit_detector(dataset, method, chosen, options, Protocol(split, shares, paper), seed, start)
    report = detector.report | {"dropped": findings.pop("dropped"), "audit": findings}
    if test is not None:
        report["metrics"] = evaluate(detector, test, seen=dataset.hashes)
    return replace(detector, report=report | {"seconds": time.monotonic() - start})


def training_table(
    data: Any,
    label: str | None = None,
    normal: Names = (),
    drop: Names = (),
    keep: Names = (),
    text: Names = (),
    group: str | None = None,
    spared: str = "",
) -> Dataset:
    """Audited, and with both normal rows and attacks."""
    names = [[given] if isinstance(given, str | int) else given for given in (normal, drop, keep, text)]
    normal, drop, keep, text = ([str(name) for name in given] for given in names)
    dataset = audit(data, ColumnChoices(label, normal, drop, keep, text, group, spared))
    require_both_sides(dataset, dataset.labels.codes, "")
    return dataset


def _test_shares(test: Any, asked: Any, default: float | tuple[float, float]) -> tuple[float, float]:
    if test is not None:
        if asked:
            raise InputError("--test and --test-share both say where the test rows come from. Give one.")
        return 0.0, 0.0
    normal, attack = np.broadcast_to(default if asked is None else asked, 2)
    if not (0 <= normal < 1 and 0 <= attack < 1):
        raise InputError(f"--test-share must be at least 0 and below 1, not {asked}.")
    return float(normal), float(attack)
