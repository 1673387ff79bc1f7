"""Choose a table's test rows: at random within each class, by file order, or by whole groups."""

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.progress import note
from antlion.tables.audit import Dataset
from antlion.tables.split import assign_folds, first_equal, hold_out


class Splitter:
    """`how` is "stratified", "ordered", "group:COLUMN" or "group:COLUMN=VALUE"; None is the layout's way."""

    def __init__(self, dataset: Dataset, how: str | None, equal_to: np.ndarray, rng: np.random.Generator) -> None:
        self.how = how or dataset.layout.split
        self._dataset, self._equal_to, self._rng = dataset, equal_to, rng
        self._ordered = "ordered" in (self.how, dataset.layout.split if dataset.group is not None else None)
        self._strata = dataset.labels.codes
        self.left_out = np.zeros(len(equal_to), bool)
        if self._ordered and dataset.layout.split == "ordered":
            # Each file is a recording of its own, so each gives its last rows.
            self._strata = dataset.files * len(dataset.labels.classes) + self._strata

    def test_rows(self, normal_share: float, attack_share: float) -> np.ndarray:
        """A mask over all rows."""
        codes = self._dataset.labels.codes
        if not normal_share and not attack_share:
            return np.zeros(len(codes), bool)
        shares = np.where(self._dataset.is_normal, normal_share, attack_share)[codes]
        if self._dataset.group is None:
            return hold_out(self._equal_to, self._strata, shares, None if self._ordered else self._rng)
        held = self._whole_groups(self._dataset.group, float(shares.mean()))
        trained_on = np.zeros(len(codes), bool)
        trained_on[self._equal_to[~held]] = True
        if repeats := np.count_nonzero(held & trained_on[self._equal_to]):
            note(f"{repeats:,} held-out rows equal training rows, so they are left out of both sides.")
        self.left_out = held & trained_on[self._equal_to]
        return held & ~trained_on[self._equal_to]

    def split(self, rows: np.ndarray, share: float) -> tuple[np.ndarray, np.ndarray]:
        """Split training rows again, into a part to fit on and a `share` to check on."""
        groups = first_equal(self._equal_to[rows])
        held = hold_out(groups, self._strata[rows], share, None if self._ordered else self._rng)
        return rows[~held], rows[held]

    def folds(self, rows: np.ndarray, count: int) -> np.ndarray:
        """A fold for each of these training rows. In an ordered split, fold 0 has the last rows."""
        groups = first_equal(self._equal_to[rows])
        return assign_folds(groups, self._strata[rows], count, None if self._ordered else self._rng)

    def copies(self, rows: np.ndarray) -> np.ndarray:
        """How many rows of the table equal each of these. They are all on its side of the split."""
        return np.bincount(self._equal_to[~self.left_out])[self._equal_to[rows]]

    def _whole_groups(self, column: pl.Series, share: float) -> np.ndarray:
        column = column.str.strip_chars().fill_null("")
        names = column.unique().sort()
        _, has_value, value = self.how.partition("=")
        if has_value:
            if value not in names:
                raise InputError(f"No row has {value!r} in {column.name!r}. It has {listed(names.head(100))}.")
            return (column == value).to_numpy()
        groups, codes = column.rank("dense").to_numpy().astype(np.int64) - 1, self._dataset.labels.codes
        members = np.split(codes[np.argsort(groups, kind="stable")], np.cumsum(np.bincount(groups))[:-1])
        left, wanted = np.bincount(codes), share * len(codes)
        chosen: list[int] = []
        for group in self._rng.permutation(len(names)):
            taken = np.bincount(members[group], minlength=len(left))
            # Skip a group that would overshoot by more than it adds, or take the last rows of a class.
            if (not chosen or len(members[group]) < 2 * wanted) and (taken < left).all():
                chosen.append(int(group))
                left, wanted = left - taken, wanted - len(members[group])
        if not chosen:
            raise InputError(
                f"Every value of {column.name!r} holds all the rows of some class. "
                f"Split by another column, or name the value to hold out: --split group:{column.name}=VALUE."
            )
        note(f"Held out {len(chosen):,} of {len(names):,} values of {column.name!r}: {listed(names[chosen], 5)}.")
        return np.isin(groups, chosen)


def group_column(how: str | None) -> str | None:
    """Check a split's name, and return the column that it needs."""
    if how in (None, "stratified", "ordered"):
        return None
    kind, _, rest = str(how).partition(":")
    if kind != "group" or not rest.partition("=")[0]:
        raise InputError(f"There is no split {how!r}. Choose stratified, ordered, group:COL or group:COL=VALUE.")
    return rest.partition("=")[0]
