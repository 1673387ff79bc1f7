"""A method's view of the table: training rows only."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from antlion.progress import note
from antlion.selection.objective import Loss
from antlion.selection.search import SIZE_WEIGHT, Selection, select_features
from antlion.tables.audit import Dataset
from antlion.tables.partition import Splitter
from antlion.tables.preprocess import Preprocessor, Scaling
from antlion.tables.split import stratified_sample

_SCALING_ROWS = 100_000


@dataclass(frozen=True)
class Options:
    max_features: int | None = None
    population: int = 10
    iterations: int | None = None
    n_jobs: int | None = -1
    as_published: bool = False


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
    ) -> None:
        self._dataset = dataset
        self.rows, self.options, self.rng = rows, options, rng
        self.split = splitter.split
        self._copies = splitter.copies
        self.is_normal = dataset.is_normal
        self.samples: dict[str, dict[str, int]] = {}
        self.preprocessor = Preprocessor.fit(dataset.features[self.sample(rows, _SCALING_ROWS)], scaling)

    def labels(self, rows: np.ndarray) -> np.ndarray:
        return self._dataset.labels.codes[rows]

    def is_attack(self, rows: np.ndarray) -> np.ndarray:
        return ~self.is_normal[self.labels(rows)]

    def weights(self, rows: np.ndarray) -> np.ndarray:
        """Whole numbers: half of the total is shared equally, and half by how often each row repeats.

        A flood may repeat one row a million times. Counted once it is not worth catching; counted every
        time, nothing else is.
        """
        copies = self._copies(rows)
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

    def select(
        self, loss: Loss, optimizer: str, iterations: int, rounds: int = 1, size_weight: float = SIZE_WEIGHT
    ) -> Selection:
        """Search as the options say. `rounds` is how many times an iteration scores the population."""
        options = self.options
        iterations = iterations if options.iterations is None else options.iterations
        evaluations = options.population * (rounds * iterations + 1)
        return select_features(
            loss,
            len(self.preprocessor.encoders),
            optimizer,
            self.rng,
            population=options.population,
            evaluations=evaluations,
            refining=0 if options.as_published else evaluations,
            max_features=options.max_features,
            size_weight=size_weight,
            start="uniform" if options.as_published else "sparse",
            n_jobs=options.n_jobs,
        )


def search_details(selection: Selection) -> dict[str, Any]:
    """The course of a search, as the evaluations at which the best fitness fell."""
    history = selection.history
    falls = np.flatnonzero(history < np.append(np.inf, history[:-1]))
    return {
        "evaluations": len(history),
        "subsets": selection.n_subsets,
        "loss": float(selection.loss),
        "convergence": [[int(step) + 1, float(history[step])] for step in falls],
    }
