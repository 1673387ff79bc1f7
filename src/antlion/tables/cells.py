"""Text cells as numbers or as categories."""

from dataclasses import dataclass

import polars as pl

MISSING = ["", "-", "--", "?", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "(empty)", "\\n"]
BOOLEANS = {"true": "1", "false": "0", "t": "1", "f": "0", "yes": "1", "no": "0"}


def grouped(mark: str) -> str:
    """The pattern of a whole number with `mark` between its thousands."""
    return rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+"


@dataclass(frozen=True)
class NumberStyle:
    """How a file writes numbers."""

    decimal_comma: bool = False
    thousands: str = ""
    unsure: str = ""
    """A mark that could be either, as the point in 1.234, when nothing in the file settles it."""


def tidy(cells: pl.Series) -> pl.Series:
    """Lower case with single spaces, and null for the ways of writing that a value is missing."""
    text = cells.str.strip_chars().str.to_lowercase().str.replace_all(r"\s+", " ")
    return text.set(text.is_in(MISSING).fill_null(False), None)


def to_numbers(text: pl.Series, style: NumberStyle) -> pl.Series:
    """Tidy text as float64, null where it is not a number."""
    cell = pl.col("cell")
    marks = f" '{style.thousands}"
    whole = pl.when(cell.str.contains(rf"^{grouped(marks)}(?:[.,]\d+)?$"))
    plain = whole.then(cell.str.replace_all(f"[{marks}]", "")).otherwise(cell)
    if style.decimal_comma:
        plain = plain.str.replace(",", ".", literal=True)
    plain = plain.str.replace_many({"\u2212": "-", "∞": "inf"})
    hexadecimal = cell.str.extract("^0x([0-9a-f]+)$").str.to_integer(base=16, strict=False)
    number = pl.coalesce(plain.cast(pl.Float64, strict=False), hexadecimal.cast(pl.Float64))
    return text.to_frame("cell").select(number.alias(text.name)).to_series()


def as_category(values: pl.Series) -> pl.Series:
    """Numbers as the text of a category, so that 80, 80.0 and "80" are one."""
    return values.cast(pl.Float32).fill_nan(None).cast(pl.String).str.strip_suffix(".0")


def is_numeric(cells: pl.Series, numbers: pl.Series) -> bool:
    """Whether a column that has words is a numeric one with strays, and not one of categories."""
    found, words = numbers.drop_nulls(), cells.count() - numbers.count()
    if not len(found) or (kinds := found.n_unique()) == 1:
        return False  # One number among words is a placeholder, as in 0, 0, GET.
    if kinds <= 20:
        return words < len(found) and words < max(5, len(cells) / 50)
    return kinds > cells.filter(numbers.is_null()).n_unique()
