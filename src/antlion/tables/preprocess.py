"""From a table's columns to the numbers that a model sees. Training and detection share one object."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.threads import threads

Scaling = Literal["log", "standard", "minmax"]

_MOST_CATEGORIES = 1000
_FARTHEST = 1e15
_HASH_CELLS = 1 << 24
_WORTH_THREADS = 20_000


def signed_log(values: np.ndarray) -> np.ndarray:
    return np.copysign(np.log1p(np.abs(values)), values)


@dataclass(frozen=True)
class Encoder:
    """One column's way to one number.

    A category becomes its rank by frequency, and an unseen one the rank after the rarest. Infinities go
    just beyond the training range. So do missing values if training had any, since being missing may
    mean something; otherwise they take the median.
    """

    name: str
    categories: list[str | None] | None
    log: bool
    missing: float = 0.0
    below: float = 0.0
    above: float = 0.0
    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def fit(cls, column: pl.Series, scaling: Scaling) -> Self:
        categories = None
        if column.dtype == pl.String:
            counts = column.rename("value").value_counts().sort("count", "value", descending=[True, False])
            categories = counts["value"].head(_MOST_CATEGORIES).to_list()
        encoder = cls(column.name, categories, scaling == "log")
        values = encoder._numbers(column)
        finite = values[np.isfinite(values)]
        if not len(finite):
            finite = np.zeros(1)
        step = float(finite.std()) or 1.0
        below, above = float(finite.min()) - step, float(finite.max()) + step
        missing = below if np.isnan(values).any() else float(np.median(finite))
        values = np.nan_to_num(values, nan=missing, posinf=above, neginf=below)
        centre, spread = (values.min(), np.ptp(values)) if scaling == "minmax" else (values.mean(), values.std())
        spread = spread if np.ptp(values) else 1.0
        return replace(encoder, missing=missing, below=below, above=above, centre=float(centre), spread=float(spread))

    def __call__(self, column: pl.Series) -> np.ndarray:
        values = self._numbers(column)
        if not np.isfinite(values).all():
            values = np.nan_to_num(values, nan=self.missing, posinf=self.above, neginf=self.below)
        return np.minimum(np.maximum((values - self.centre) / self.spread, -_FARTHEST), _FARTHEST)

    def _numbers(self, column: pl.Series) -> np.ndarray:
        if self.categories is not None:
            known, ranks = pl.Series(self.categories, dtype=pl.String), np.arange(len(self.categories))
            self._refuse_recoded(column, known)
            column = column.replace_strict(known, pl.Series(ranks), default=len(known))
        values = column.to_numpy().astype(float)
        return signed_log(values) if self.log else values

    def _refuse_recoded(self, column: pl.Series, known: pl.Series) -> None:
        """6 and 17 where training had tcp and udp are another coding, and not just unseen categories."""
        start = column.head(100).drop_nulls()
        numeric = [part.cast(pl.Float64, strict=False).is_not_null() for part in (start, known) if len(start) >= 50]
        if numeric and numeric[0].all() and not numeric[1].any() and known.count():
            raise InputError(
                f"Column {self.name!r} holds numbers, but in training it held words: {listed(known.drop_nulls(), 4)}. "
                "Write it in the same way."
            )


@dataclass(frozen=True)
class Preprocessor:
    encoders: list[Encoder]

    @classmethod
    def fit(cls, frame: pl.DataFrame, scaling: Scaling = "log") -> Self:
        return cls([Encoder.fit(column, scaling) for column in frame])

    @property
    def names(self) -> list[str]:
        return [encoder.name for encoder in self.encoders]

    def only(self, positions: Sequence[int] | np.ndarray) -> "Preprocessor":
        return Preprocessor([self.encoders[position] for position in positions])

    def transform(self, frame: pl.DataFrame, n_jobs: int | None = 1) -> np.ndarray:
        columns = np.empty((len(self.encoders), frame.height), np.float32)

        def encode(values: np.ndarray, encoder: Encoder) -> None:
            values[:] = encoder(frame.get_column(encoder.name))

        with threads(n_jobs if frame.height > _WORTH_THREADS else 1) as mapper:
            list(mapper(encode, columns, self.encoders))
        return np.ascontiguousarray(columns.T)

    def state(self) -> dict[str, Any]:
        return {"encoders": [asdict(encoder) for encoder in self.encoders]}

    @classmethod
    def restore(cls, state: dict[str, Any]) -> Self:
        return cls([Encoder(**encoder) for encoder in state["encoders"]])


def row_hashes(frame: pl.DataFrame) -> np.ndarray:
    """Equal for rows that a model cannot tell apart: the same categories and float32 logarithms."""

    def as_seen(column: pl.Series) -> pl.Series:
        return column if column.dtype == pl.String else pl.Series(column.name, signed_log(column.to_numpy()))

    slices = frame.iter_slices(max(_HASH_CELLS // frame.width, 1))
    return np.concatenate([pl.DataFrame(list(map(as_seen, part))).hash_rows().to_numpy() for part in slices])
