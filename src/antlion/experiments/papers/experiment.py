"""What a paper's experiment is made of."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from antlion.experiments.contenders import Contender
from antlion.experiments.pairs import ALL, fit_pair
from antlion.methods.fitting import Protocol
from antlion.methods.method import Method, find_method
from antlion.tables.audit import Dataset

MEAN = "mean"
"""The case that stands for the mean of the others."""


class Case(NamedTuple):
    name: str
    table: Dataset
    protocol: Protocol


class Figure(NamedTuple):
    """A number that the paper reports. `path` leads to it in a run's result, unless that is a function."""

    path: str | Callable[[dict[str, Any]], float]
    digits: int = 4

    def of(self, run: Any) -> float | None:
        if callable(self.path):
            return self.path(run)
        for key in self.path.split("."):
            run = (run or {}).get(key)
        return run


FEATURES = Figure(lambda run: len(run["features"]), 1)
SECONDS, PREDICT_SECONDS = Figure("seconds", 2), Figure("metrics.predict_seconds", 3)
MACRO = {
    "precision": Figure("metrics.macro_precision"),
    "recall": Figure("metrics.macro_recall"),
    "F1": Figure("metrics.macro_f1"),
}


@dataclass(frozen=True)
class Experiment:
    data: str
    """The data set that the paper used."""
    is_its_data: Callable[[Dataset], bool]
    rows: int | None
    """How many the whole set has, if that is known."""
    cases: Callable[[Dataset, Protocol], Iterator[Case]]
    """Is given the audited table and the usual protocol, as published or sound."""
    contenders: Sequence[Contender]
    against_random: Mapping[str, str]
    """Each of the paper's own contenders, and its twin with random search."""
    figures: Mapping[str, Figure]
    """The first is the main one, and higher is better."""
    published: Mapping[tuple[str, str], Mapping[str, float]]
    """By case and contender."""
    notes: Sequence[str]
    group: str | None = None
    """A column that parts the cases, if the table has it."""
    folds: int | None = None
    averages_cases: bool = False


def variant(name: str, method: str, **options: Any) -> Contender:
    return Contender(name, find_method(method), options)


def on_all_features(name: str, classifier: Any, most_rows: int = 300_000) -> Contender:
    return Contender(name, Method(partial(fit_pair, search=ALL, classifier=classifier, most_rows=most_rows), None))


def parsed(text: str, figures: Sequence[str]) -> dict[tuple[str, str], dict[str, float]]:
    """Lines of `case | contender | a value for each figure`, with - where the paper has none."""
    lines = ([cell.strip() for cell in line.split("|")] for line in text.strip().splitlines())
    return {
        (case, contender): {
            name: float(value) for name, value in zip(figures, values.split(), strict=True) if value != "-"
        }
        for case, contender, values in lines
    }
