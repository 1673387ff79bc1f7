"""From captures to a table."""

from collections.abc import Iterator, Sequence
from itertools import chain
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.features.extractor import Rows, find_extractor
from antlion.features.labelling import Labeller
from antlion.packets.capture import Capture, Paths
from antlion.packets.fields import PACKET
from antlion.progress import note
from antlion.tables.layouts import EXTRACTOR


class Extraction:
    """Iterate over it for the table, a block at a time. `settings` go to the feature set."""

    def __init__(
        self,
        captures: Paths,
        features: str,
        *,
        columns: Sequence[str] | None = None,
        label: str | None = None,
        labels: str | PathLike[str] | None = None,
        **settings: Any,
    ) -> None:
        kind = find_extractor(features)
        settings = {name: value for name, value in settings.items() if value is not None}
        for name in settings.keys() - set(kind.SETTINGS):
            raise InputError(f"--{name.replace('_', '-')} means nothing to {features}. Leave it out.")
        self.capture, self.extractor = Capture(captures), kind(columns, **settings)
        self._labeller = Labeller(labels, label) if label or labels else None

    def __iter__(self) -> Iterator[pl.DataFrame]:
        # An empty batch gives the columns, even if no packet follows.
        for rows in self.extractor.run(chain(self.capture, [np.zeros(0, PACKET)])):
            yield self._frame(rows)
        if self.extractor.evicted:
            note(f"To keep within its memory, it gave up the state of {self.extractor.evicted:,} stream(s) early.")
        if others := self.extractor.passed_over:
            note(f"{others:,} packet(s) belong to no local device, and have no row. --home-net says what is local.")
        if self._labeller and (unused := self._labeller.unused):
            note(f"{len(unused)} rule(s) of --labels matched no row: {listed(unused)}. Times with no zone are UTC.")

    def _frame(self, rows: Rows) -> pl.DataFrame:
        columns = self.extractor.context(rows) | rows.features
        columns[EXTRACTOR] = pl.Series([self.extractor.stamp]).new_from_index(0, len(rows.packets))
        if self._labeller:
            columns["label"] = self._labeller(rows.packets)
        return pl.DataFrame(columns)


def extract(captures: Paths, features: str, **options: Any) -> pl.DataFrame:
    """What `antlion extract` writes, in memory. For more than fits, iterate over `antlion.Extraction`."""
    return pl.concat(Extraction(captures, features, **options))
