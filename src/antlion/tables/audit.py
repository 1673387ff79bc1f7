"""Read a table for training: find its label, and drop what would leak."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha1
from typing import Any

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.tables.labels import Labels, find_label, find_normal, require_label
from antlion.tables.layouts import EXTRACTED, EXTRACTOR, Layout
from antlion.tables.leaks import LeakFinder, is_label_name, leak_by_name, unexplained
from antlion.tables.names import find, key
from antlion.tables.preprocess import row_hashes
from antlion.tables.reader import Reader, Wanted
from antlion.tables.split import first_equal

COPY_OF = "copy of "

_JUDGED_ROWS = 100_000


@dataclass(frozen=True)
class ColumnChoices:
    """What the user said about columns and classes."""

    label: str | None = None
    normal: Sequence[str] = ()
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    text: Sequence[str] = ()
    group: str | None = None
    spared: str = ""
    """A pattern of columns to keep if the table has them."""


@dataclass(frozen=True)
class Dataset:
    name: str
    layout: Layout
    columns: list[str]
    features: pl.DataFrame
    dropped: dict[str, str]
    label: str | None
    labels: Labels
    normal: list[str]
    hashes: np.ndarray
    equal_to: np.ndarray
    """For each row, the first row with the same features."""
    files: np.ndarray
    group: pl.Series | None
    extractor: str | None
    """The feature set and its version, if `antlion extract` made the table."""

    @property
    def is_normal(self) -> np.ndarray:
        """For each class."""
        return np.isin(self.labels.classes, self.normal)

    def take(self, rows: np.ndarray) -> "Dataset":
        present, codes = np.unique(self.labels.codes[rows], return_inverse=True)
        return replace(
            self,
            features=self.features[rows],
            labels=Labels(codes.astype(np.int32), [self.labels.classes[code] for code in present]),
            hashes=self.hashes[rows],
            equal_to=first_equal(self.hashes[rows]),
            files=self.files[rows],
            group=None if self.group is None else self.group[rows],
        )

    def without(self, names: Sequence[str]) -> "Dataset":
        hashes = row_hashes(features := self.features.drop(names))
        return replace(self, features=features, hashes=hashes, equal_to=first_equal(hashes))


def audit(data: Any, choices: ColumnChoices, for_training: bool = True) -> Dataset:
    """Unless it is `for_training`, a table may have no label, and so one nameless class, or no features."""
    reader = Reader(data)
    label = find_label(reader, choices.label)
    if for_training:
        require_label(label, reader)

    def named(names: Sequence[str], option: str) -> list[str]:
        return [find(name, reader.columns, reader.name, option) for name in names]

    keep, drop, text = (named(choices.keep, "--keep"), named(choices.drop, "--drop"), named(choices.text, "--text"))
    group = named([choices.group], "--split")[0] if choices.group else None
    if clash := [name for name in keep if name in drop or (label and name == label.name)]:
        raise InputError(f"--keep {listed(clash)} clashes with --drop or with the label. Choose one.")
    keep += [name for name in reader.columns if choices.spared and re.fullmatch(choices.spared, key(name))]

    dropped = dict.fromkeys(drop, "--drop")
    columns = [name for name in reader.columns if not (label and name == label.name)]
    for name in columns:
        reason = "defines the split" if name == group else leak_by_name(name, reader.layout)
        if reason and name not in keep:
            dropped.setdefault(name, reason)
    candidates = [name for name in columns if name not in dropped]
    guessed = label and not choices.label and not reader.layout.labels
    rivals = [name for name in dropped if guessed and is_label_name(name) and not reader.lacking([name])]
    stamped = [name for name in dropped if reader.layout is EXTRACTED and key(name) == EXTRACTOR]
    aside = [*(label.columns if label else []), *([group] if group else []), *rivals, *stamped]
    if both := [name for name in candidates if name in aside]:
        raise InputError(f"{listed(both)} cannot be both a feature and the label or the split. Drop --keep.")
    either = [name for name in candidates if name not in text]
    as_text = [name for name in candidates if name in text]
    table = reader.read(Wanted(categories=as_text, either=either, verbatim=list(dict.fromkeys(aside))))

    labels = label.read(table.frame, table.place) if label else Labels(np.zeros(table.frame.height, np.int32), [""])
    normal = find_normal(labels.classes, choices.normal, reader.name, label.name) if label else []
    for name in rivals:
        other = table.frame[name].str.strip_chars().str.to_lowercase().rank("dense").fill_null(0).to_numpy()
        if label and min(unexplained(other, labels.codes), unexplained(labels.codes, other)) > 0.5 and np.ptp(other):
            raise InputError(
                f"{reader.name}: {label.name!r} and {name!r} could each be the label. Name it with --label."
            )
    files = table.file_numbers()
    features = pl.DataFrame([table.frame[name] for name in candidates])
    dropped |= _judge_values(features, set(keep), files, labels, normal, reader.layout)
    features = pl.DataFrame([column for column in features if column.name not in dropped])
    if for_training and not features.width:
        reasons = "; ".join(f"{name}: {reason}" for name, reason in list(dropped.items())[:8])
        raise InputError(f"{reader.name} has no usable feature ({reasons}). Bring one back with --keep.")
    hashes = row_hashes(features) if features.width else np.zeros(len(files), np.uint64)
    return Dataset(
        name=reader.name,
        layout=reader.layout,
        columns=columns,
        features=features,
        dropped={name: dropped[name] for name in columns if name in dropped},
        label=label.name if label else None,
        labels=labels,
        normal=normal,
        hashes=hashes,
        equal_to=first_equal(hashes),
        files=files,
        group=table.frame[group] if group else None,
        extractor=_one_extractor(table.frame[stamped[0]], reader.name) if stamped else None,
    )


def _one_extractor(stamps: pl.Series, source: str) -> str | None:
    found = stamps.drop_nulls().unique().sort()
    if len(found) > 1:
        raise InputError(f"{source} mixes the feature sets {listed(found)}. Extract all captures in the same way.")
    return next(iter(found), None)


def _judge_values(
    features: pl.DataFrame, keep: set[str], files: np.ndarray, labels: Labels, normal: list[str], layout: Layout
) -> dict[str, str]:
    rows = np.arange(len(files))
    if len(rows) > _JUDGED_ROWS:
        rows = np.sort(np.random.default_rng(0).choice(len(rows), _JUDGED_ROWS, replace=False))
    codes = labels.codes[rows]
    runs = files[rows].astype(np.int64) * len(labels.classes) + codes
    leak_in = LeakFinder(runs, codes, labels.classes, ~np.isin(labels.classes, normal)[codes])
    dropped: dict[str, str] = {}
    alike: dict[bytes, list[pl.Series]] = {}
    for column in features:
        if column.dtype != pl.String and column.is_nan().any():
            column = column.fill_nan(None)
        sample = column.gather(rows)
        # The sample only points at suspects. Constants and copies are confirmed on every row.
        earlier = alike.setdefault(sha1(sample.hash().to_numpy().tobytes()).digest(), [])
        if column.name in keep:
            reason = None
        elif sample.n_unique() == 1 and column.n_unique() == 1:
            reason = "constant"
        else:
            copied = next((other.name for other in earlier if other.equals(column)), None)
            reason = COPY_OF + copied if copied else None
            # Our own features are known to be honest, though a count that fades slowly looks like a clock.
            reason = reason or (None if layout is EXTRACTED else leak_in(sample))
        if reason:
            dropped[column.name] = reason
        else:
            earlier.append(column)
    return dropped
