"""Which column is the label, what its classes are, and which of them are normal."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from antlion.errors import InputError, listed
from antlion.tables.layouts import Layout
from antlion.tables.limits import MAX_CLASSES
from antlion.tables.names import find, key
from antlion.tables.reader import Reader

# Categories come before yes-or-no labels.
_USUAL_LABELS = """attack_cat attack_category attack_type attack_name category label labels class attack_label
    attack target is_attack malicious"""
_USUAL_NORMAL = re.compile(r"(normal|benign|legitimate|legit)([ _-]?(traffic|flow))?\.?|0|false|no")


def class_key(label: str) -> str:
    """What the spellings of one class share: case and spaces do not count, and 1.0 is 1."""
    return re.sub(r"^([+-]?\d+)[.,]0+$", r"\1", " ".join(label.casefold().split()))


def sounds_normal(label: str) -> bool:
    return bool(_USUAL_NORMAL.fullmatch(class_key(label)))


@dataclass(frozen=True)
class Labels:
    """`codes` index `classes`, which are spelled as most rows spell them."""

    codes: np.ndarray
    classes: list[str]


@dataclass(frozen=True)
class LabelColumn:
    name: str
    stand_in: str | None = None
    layout: Layout | None = None

    @property
    def columns(self) -> list[str]:
        return [self.name, self.stand_in] if self.stand_in else [self.name]

    def read(self, frame: pl.DataFrame, place: Callable[[int], str]) -> Labels:
        text = _trimmed(frame[self.name])
        if self.stand_in:
            text = _trimmed(frame[self.stand_in]).zip_with(text.is_in(["", "-"]), text)
        counts = text.rename("label").value_counts()
        if counts.height > 10 * MAX_CLASSES:
            self._refuse_too_many(place(0))
        respell = self.layout.respell if self.layout else {}
        spellings: dict[str, Counter[str]] = {}
        keys = {}
        for spelling, rows in sorted(counts.iter_rows()):
            name = respell.get(class_key(spelling), spelling)
            keys[spelling] = class_key(name)
            spellings.setdefault(class_key(name), Counter())[name] += rows
        if blank := [spelling for spelling, known_as in keys.items() if known_as in ("", "nan")]:
            rows = text.is_in(blank).arg_true()
            raise InputError(
                f"{place(rows[0])}: no label in column {self.name!r} ({len(rows):,} such row(s)). "
                "Label or remove those rows."
            )
        if len(spellings) > MAX_CLASSES:
            self._refuse_too_many(place(0))
        code_of = {known_as: code for code, known_as in enumerate(sorted(spellings))}
        codes = text.replace_strict({spelling: code_of[keys[spelling]] for spelling in keys}, return_dtype=pl.Int32)
        return Labels(codes.to_numpy(), [spellings[known_as].most_common(1)[0][0] for known_as in code_of])

    def _refuse_too_many(self, place: str) -> None:
        raise InputError(
            f"{place} and on: column {self.name!r} has more than {MAX_CLASSES:,} classes, the limit. "
            "Name the column of classes with --label."
        )


def _trimmed(labels: pl.Series) -> pl.Series:
    """Without the spaces, and the invisible padding, that exports leave."""
    return labels.str.strip_chars().str.strip_chars(" \0\ufeff\u200b").fill_null("")


def find_label(reader: Reader, asked: str | None) -> LabelColumn | None:
    """The column asked for; else the layout's default; else one with a usual name."""
    spellings = {key(name): name for name in reader.columns}
    declared = [spellings[name] for name in reader.layout.labels if name in spellings]
    usual = [spellings[name] for name in _USUAL_LABELS.split() if name in spellings]
    name = find(asked, reader.columns, reader.name, "--label") if asked else next(iter(declared + usual), None)
    if name is None:
        return None
    if len(declared) > 1 and name == declared[0] and not reader.lacking(declared[:2]):
        return LabelColumn(name, declared[1], reader.layout)
    return LabelColumn(name)


def require_label(label: LabelColumn | None, reader: Reader) -> LabelColumn:
    if label is None:
        raise InputError(
            f"{reader.name} has no label column that Antlion knows. Name one with --label; "
            f"the last columns are {listed(reader.columns[-8:])}."
        )
    return label


def find_normal(classes: Sequence[str], asked: Sequence[str], source: str, column: str = "") -> list[str]:
    spellings = {class_key(name): name for name in classes}
    if unknown := [name for name in asked if class_key(name) not in spellings]:
        raise InputError(f"{source} has no class {listed(unknown)} for --normal. It has {listed(classes)}.")
    if asked:
        return [name for name in classes if class_key(name) in map(class_key, asked)]
    # In a column called is_benign, 0 is an attack.
    if re.fullmatch(r"(is_?)?(normal|benign|legitimate|legit|safe|clean)(_?(flag|traffic))?", key(column)):
        return [name for name in classes if class_key(name) in ("1", "true", "yes", "normal", "benign")]
    return list(filter(sounds_normal, classes))
