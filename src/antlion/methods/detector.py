"""A trained model with all that it needs to read a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.methods import model_file
from antlion.methods.method import Decisions, Model
from antlion.tables.layouts import EXTRACTED, EXTRACTOR
from antlion.tables.preprocess import Preprocessor
from antlion.tables.reader import Reader, Wanted
from antlion.tables.source import Block

_BLOCK_CELLS = 1 << 22


@dataclass(frozen=True)
class TrainingTable:
    """What the table that a detector learned from looked like."""

    label: str
    classes: list[str]
    normal: list[str]
    columns: list[str]
    """All but the label."""
    audited: list[str]
    """The features that passed the audit. Rows are equal when these agree."""
    categorical: list[str]
    extractor: str | None

    def blocks(self, reader: Reader, names: list[str], verbatim: Sequence[str] = ()) -> Iterator[Block]:
        """Read columns as they were read for training."""
        is_category = set(self.categorical).__contains__
        stamps = [EXTRACTOR] if self.extractor and reader.layout is EXTRACTED else []
        numbers, categories = list(filterfalse(is_category, names)), list(filter(is_category, names))
        for block in reader.blocks(Wanted(numbers, categories, verbatim=[*verbatim, *stamps])):
            if stamps and (others := set(block.frame[EXTRACTOR].drop_nulls().unique()) - {self.extractor}):
                raise InputError(
                    f"{block.origin.source} was extracted as {listed(others)}, but the model was trained on "
                    f"{self.extractor!r}. Extract it in the same way, or train again."
                )
            yield block


@dataclass(frozen=True)
class Detector:
    """Made by `antlion.train` or `antlion.load`.

    `data` is a path, a list of paths, a polars or pandas frame, or a numpy array. Columns are found by
    name. An array has none, so it must hold, in order, the `features`, or all the training table's
    columns but the label, or those that passed the audit.
    """

    method: str
    classes: list[str]
    """What it can predict."""
    table: TrainingTable = field(repr=False)
    preprocessor: Preprocessor = field(repr=False)
    model: Model = field(repr=False)
    report: dict[str, Any] = field(repr=False, default_factory=dict)
    """What `antlion train --json` prints."""

    @property
    def features(self) -> list[str]:
        return self.preprocessor.names

    @property
    def metrics(self) -> dict[str, Any] | None:
        return self.report.get("metrics")

    def predict(self, data: Any) -> np.ndarray:
        """A class for each row. Classes that were all whole numbers are integers."""
        codes = [decisions.codes for decisions in self._decisions(data)]
        return self._labels.to_numpy()[np.concatenate(codes)]

    def detect(self, data: Any) -> pl.DataFrame:
        """For each row, `prediction` and `score`: from 0 to 1, higher is more likely an attack."""
        return pl.concat(self.stream(data))

    def stream(self, data: Any) -> Iterator[pl.DataFrame]:
        """`detect`, a block at a time, for tables larger than memory."""
        labels = self._labels
        for found in self._decisions(data):
            yield pl.DataFrame({"prediction": labels.gather(found.codes), "score": found.score, **found.extras})

    def save(self, path: str | PathLike[str]) -> None:
        model_file.save(self, Path(path))

    def decide(self, frame: pl.DataFrame) -> Iterator[Decisions]:
        """Judge rows that the reader has settled."""
        for rows in frame.iter_slices(_BLOCK_CELLS // max(len(self.features), len(self.classes), 16)):
            yield self.model.decide(self.preprocessor.transform(rows, n_jobs=-1))

    def _decisions(self, data: Any) -> Iterator[Decisions]:
        reader = Reader(self._with_names(data) if isinstance(data, np.ndarray) else data)
        for block in self.table.blocks(reader, self.features):
            yield from self.decide(block.frame)

    @cached_property
    def _labels(self) -> pl.Series:
        labels = pl.Series(self.classes)
        whole = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name, re.ASCII) for name in self.classes)
        return labels.cast(pl.Int64) if whole else labels

    def _with_names(self, array: np.ndarray) -> pl.DataFrame:
        choices = {len(names): names for names in (self.table.columns, self.table.audited, self.features)}
        if array.ndim != 2 or array.shape[1] not in choices:
            raise InputError(
                f"An array of shape {array.shape} does not fit. Give a row for each sample, with the "
                f"{len(self.features)} feature(s) {listed(self.features)}, or use a frame with named columns."
            )
        columns = dict(zip(choices[array.shape[1]], array.T, strict=True))
        as_text = array.dtype.kind not in "biuf"
        return pl.DataFrame({name: columns[name].astype(str) if as_text else columns[name] for name in self.features})

    def state(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "classes": self.classes,
            "table": vars(self.table),
            "preprocessor": self.preprocessor.state(),
            "model": self.model,
            "report": _without_timings(self.report),
        }

    @classmethod
    def restore(cls, state: dict[str, Any]) -> "Detector":
        table, preprocessor = TrainingTable(**state["table"]), Preprocessor.restore(state["preprocessor"])
        detector = cls(state["method"], state["classes"], table, preprocessor, state["model"], state["report"])
        # Parts that do not fit together fail here, and not halfway through a user's table.
        blank = pl.DataFrame({name: [None] for name in detector.features})
        kinds = {name: pl.String if name in table.categorical else pl.Float32 for name in detector.features}
        detector._labels.gather(next(detector.decide(blank.cast(pl.Schema(kinds)))).codes)
        return detector


def _without_timings(report: dict[str, Any]) -> dict[str, Any]:
    """So that the same seed gives the same file."""
    return {
        name: _without_timings(value) if name in ("metrics", "all_rows", "unseen_rows") and value else value
        for name, value in report.items()
        if name not in ("seconds", "predict_seconds")
    }
