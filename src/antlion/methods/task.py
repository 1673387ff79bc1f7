"""A method's view of the table: training rows only."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from antlion.errors import InputError, require_count
from antlion.progress import note
from antlion.selection.estimator_loss import estimator_loss
from antlion.selection.folds import Fold
from antlion.selection.objective import Loss
from antlion.selection.search import SIZE_WEIGHT, Selection, select_features
from antlion.swarm.search import Optimizer
from antlion.tables.audit import COPY_OF, Dataset
from antlion.tables.partition import Splitter
from antlion.tables.preprocess import Preprocessor, Scaling
from antlion.tables.split import stratified_sample

_SCALING_ROWS = 100_000
_SEARCH_ROWS = 12_000
_FEWEST_CHECKED = 2_500


@dataclass(frozen=True)
class Options:
    max_features: int | None = None
    classifier: str | None = None
    candidates: int | None = None
    population: int | None = None
    iterations: int | None = None
    evaluations: int | None = None
    """All that a search may spend, its finishing moves included."""
    optimizer: str | Optimizer | None = None
    """In place of the method's own."""
    fpr: float | None = None
    time_limit: float | None = None
    n_jobs: int | None = -1
    as_published: bool = False

    def __post_init__(self) -> None:
        for name, least in (
            ("max_features", 1),
            ("candidates", 1),
            ("population", 2),
            ("iterations", 0),
            ("evaluations", 1),
        ):
            if getattr(self, name) is not None:
                require_count(name, getattr(self, name), least)
        if self.fpr is not None and not 0 < self.fpr < 1:
            raise InputError(f"--fpr must be above 0 and below 1, such as 0.01 for 1%, not {self.fpr}.")
        if self.time_limit is not None and not self.time_limit > 0:
            raise InputError(f"--time-limit must be above 0 seconds, not {self.time_limit}.")


class Task:
    """`rows` are the training rows' positions in the table. Every other method takes some of them."""

    def __init__(
        self,
        dataset: Dataset,
        rows: np.ndarray,
        splitter: Splitter,
        scaling: Scaling,
        options: Options,
        rng: np.random.Generator,
        started: float,
    ) -> None:
        self._ends = started + (options.time_limit or np.inf)
        self._dataset, self._splitter = dataset, splitter
        self.rows, self.options, self.rng = rows, options, rng
        self.split = splitter.split
        self.is_normal = dataset.is_normal
        self.scoring = "accuracy" if options.as_published else "f1_macro"
        self.samples: dict[str, dict[str, int]] = {}
        self.preprocessor = Preprocessor.fit(dataset.features[self.sample(rows, _SCALING_ROWS)], scaling)
        self._begun = time.monotonic()

    def deadline(self, share: float) -> float:
        """By `time.monotonic`: when that share of the method's time is gone."""
        return self._begun + share * (self._ends - self._begun)

    def is_past(self, share: float) -> bool:
        return time.monotonic() > self.deadline(share)

    def seconds_left(self, share: float) -> float | None:
        """That share of them, if there is a limit."""
        return share * (self._ends - time.monotonic()) if self.options.time_limit else None

    def seed(self) -> int:
        return int(self.rng.integers(2**31))

    def column_places(self) -> dict[str, int]:
        """Where each feature stands in `matrix`. A column dropped as a copy has its original's place."""
        places = {name: place for place, name in enumerate(self.preprocessor.names)}
        copies = {name: why for name, why in self._dataset.dropped.items() if why.startswith(COPY_OF)}
        return places | {name: places[why.removeprefix(COPY_OF)] for name, why in copies.items()}

    def labels(self, rows: np.ndarray) -> np.ndarray:
        return self._dataset.labels.codes[rows]

    def is_attack(self, rows: np.ndarray) -> np.ndarray:
        return ~self.is_normal[self.labels(rows)]

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Whole numbers: half of the total is shared equally, and half by how often each row repeats.

        A flood may repeat one row a million times. Counted once it is not worth catching; counted every
        time, nothing else is.
        """
        copies = self._splitter.copies(rows)
        return copies + round(copies.mean())

    def matrix(self, rows: np.ndarray, columns: np.ndarray | None = None) -> np.ndarray:
        preprocessor = self.preprocessor if columns is None else self.preprocessor.only(columns)
        return preprocessor.transform(self._dataset.features[preprocessor.names][rows])

    def labelled(self, rows: np.ndarray, columns: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        return self.matrix(rows, columns), self.labels(rows)

    def sample(self, rows: np.ndarray, limit: int, purpose: str | None = None) -> np.ndarray:
        """At most `limit` of the rows, stratified. With a `purpose`, the user is told if that is fewer."""
        chosen = rows[stratified_sample(self.labels(rows), limit, self.rng)]
        if purpose and len(chosen) < len(rows):
            self.samples[purpose] = {"rows": len(chosen), "of": len(rows)}
            note(f"Using a stratified sample of {len(chosen):,} of {len(rows):,} rows {purpose}.")
        return chosen

    def validation_loss(self, estimator: Any) -> Loss:
        """How well `estimator` does with a subset on training rows that it was not fitted on."""
        rows = self.sample(self.rows, _SEARCH_ROWS, "for the search")
        # A small table is checked on more of its folds.
        folds = self.folds(rows, 3)[: -(-3 * _FEWEST_CHECKED // len(rows))]
        return estimator_loss(estimator, *self.labelled(rows), folds, self.scoring)

    def folds(self, rows: np.ndarray, count: int) -> list[Fold]:
        """Places among `rows`. If there is nothing to hold out, they can only be checked on themselves."""
        fold = self._splitter.folds(rows, count)
        checked = (fold == number for number in np.unique(fold))
        return [(np.flatnonzero(~held | held.all()), np.flatnonzero(held)) for held in checked]

    def budget(self, population: int, iterations: int, rounds: int = 1) -> tuple[int, int]:
        """Population and evaluations, by the options or else these defaults. An iteration has `rounds` of scoring."""
        population = self.options.population or population
        iterations = iterations if self.options.iterations is None else self.options.iterations
        return population, self.options.evaluations or population * (rounds * iterations + 1)

    def select(
        self,
        loss: Loss,
        optimizer: str | Optimizer,
        iterations: int,
        rounds: int = 1,
        size_weight: float = SIZE_WEIGHT,
        refine: bool = True,
    ) -> Selection:
        options = self.options
        population, evaluations = self.budget(10, iterations, rounds)
        refining = evaluations * (refine and not options.as_published)
        if options.evaluations:
            refining //= 3
            evaluations -= refining
        return select_features(
            loss,
            self.matrix(self.rows[:: 1 + len(self.rows) // _SEARCH_ROWS]),
            options.optimizer or optimizer,
            self.rng,
            population=population,
            evaluations=evaluations,
            refining=refining,
            max_features=options.max_features,
            size_weight=size_weight,
            start="uniform" if options.as_published else "sparse",
            n_jobs=options.n_jobs,
        )


def search_details(selection: Selection) -> dict[str, Any]:
    return {"subsets": selection.n_subsets, "loss": float(selection.loss), **convergence(selection.history)}


def convergence(history: np.ndarray) -> dict[str, Any]:
    """The course of a search, as the evaluations at which the best fitness fell."""
    falls = np.flatnonzero(history < np.append(np.inf, history[:-1]))
    return {"evaluations": len(history), "convergence": [[int(step) + 1, float(history[step])] for step in falls]}
