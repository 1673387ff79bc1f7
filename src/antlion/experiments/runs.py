"""Carry out runs, here or on a cluster. Each is saved as it finishes, and never done twice."""

import json
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from antlion import __version__
from antlion.errors import InputError
from antlion.experiments.contenders import Contender
from antlion.files import written_whole
from antlion.methods.fitting import Protocol, fit_detector
from antlion.methods.task import Options
from antlion.progress import advance, note, quietly
from antlion.selection.estimator_loss import ESTIMATORS
from antlion.tables.audit import Dataset
from antlion.threads import current_cluster

Result = dict[str, Any]
"""A run's `case`, `contender`, `seed` and `fold`, with the report of its training."""


@dataclass(frozen=True)
class Run:
    case: str
    table: str
    contender: Contender
    protocol: Protocol
    options: Options
    seed: int

    @property
    def labels(self) -> dict[str, Any]:
        fold = self.protocol.fold[0] if self.protocol.fold else None
        return {"case": self.case, "contender": self.contender.name, "seed": self.seed, "fold": fold}


def repeats(protocol: Protocol, seeds: Sequence[int], folds: int | None) -> list[tuple[Protocol, int]]:
    parts = [replace(protocol, fold=(fold, folds)) for fold in range(folds)] if folds else [protocol]
    return [(part, seed) for seed in seeds for part in parts]


def carry_out(runs: Sequence[Run], tables: Mapping[str, Dataset], folder: Path) -> list[Result]:
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    digests = {name: _table_digest(table) for name, table in tables.items()}
    files = [folder / "runs" / f"{_key(run, digests[run.table])}.json" for run in runs]
    results = list(map(_saved, files))
    missing = [place for place, result in enumerate(results) if result is None]
    if len(missing) < len(runs):
        note(f"{len(runs) - len(missing):,} of {len(runs):,} runs are in {folder} already.")
    for done, (number, result) in enumerate(_finished([runs[place] for place in missing], tables), 1):
        with written_whole(files[missing[number]]) as stream:
            stream.write(json.dumps(result).encode())
        results[missing[number]] = _saved(files[missing[number]])
        advance(f"Run {done:,} of {len(missing):,}", done / len(missing))
    return [(result or {}) | run.labels for run, result in zip(runs, results, strict=True)]


def _finished(runs: list[Run], tables: Mapping[str, Dataset]) -> Iterator[tuple[int, Result]]:
    execute = partial(_execute, {name: tables[name] for name in {run.table for run in runs}})
    if runs and (cluster := current_cluster.get()):
        for module in {module for run in runs for module in run.contender.local_modules}:
            cluster.send_whole(module)
        return cluster.as_completed(execute, [(replace(run, options=replace(run.options, n_jobs=1)),) for run in runs])
    return enumerate(map(execute, runs))


def _execute(tables: Mapping[str, Dataset], run: Run) -> Result:
    _load_libraries()
    contender, start = run.contender, time.monotonic()
    options, table = replace(run.options, **contender.options), tables[run.table]
    protocol = replace(run.protocol, binary=True) if contender.binary else run.protocol
    try:
        with quietly(), warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            report = fit_detector(table, contender.name, contender.method, options, protocol, run.seed, start).report
    except Exception as error:
        if not (contender.users_code or isinstance(error, InputError)):
            raise
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}."
        raise InputError(f"{contender.name} failed on {run.case}: {cause} The runs that finished are kept.") from error
    if report["metrics"] is None:
        raise InputError(f"{run.case} has too few distinct rows to test on. Use fewer --folds, or a larger table.")
    return report | {"seconds": time.monotonic() - start, "table_features": table.features.width}


@cache
def _load_libraries() -> None:
    """So that no contender is charged for it."""
    rows, labels = np.arange(40, dtype=np.float32).reshape(20, 2), np.arange(20) % 2
    for make in ESTIMATORS.values():
        make().fit(rows, labels).predict(rows)


def _saved(file: Path) -> Result | None:
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def _key(run: Run, table_digest: str) -> str:
    """Of all that a result depends on."""
    contender, options = run.contender, replace(run.options, n_jobs=None)
    parts = __version__, table_digest, contender.name, contender.options, contender.users_code, run.protocol, options
    return sha256(repr((*parts, run.seed)).encode()).hexdigest()[:24]


def _table_digest(table: Dataset) -> str:
    groups = None if table.group is None else table.group.hash().to_numpy().tobytes()
    digest = sha256(repr((table.features.columns, table.labels.classes, table.normal, table.layout.name)).encode())
    for part in (table.hashes.tobytes(), table.labels.codes.tobytes(), table.files.tobytes(), groups or b""):
        digest.update(part)
    return digest.hexdigest()
