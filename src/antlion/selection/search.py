"""One search for a feature subset, with any optimiser and any loss."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from antlion.errors import InputError, choose, require_count
from antlion.selection.objective import Loss, SubsetObjective
from antlion.selection.refine import refine
from antlion.swarm import find_optimizer
from antlion.swarm.driver import run
from antlion.swarm.features import Features
from antlion.swarm.search import Optimizer, Search

SIZE_WEIGHT = 0.01


@dataclass(frozen=True)
class Selection:
    mask: np.ndarray
    loss: float
    fitness: float
    history: np.ndarray
    n_subsets: int
    """How many different subsets the evaluations came to."""


class _SparseSearch(Search):
    """Starts agents at subsets of all sizes, spread on a log scale.

    Uniform positions all hold about half of the features, and a swarm that starts there rarely finds
    its way down to a handful.
    """

    def scatter(self, count: int) -> np.ndarray:
        sizes = np.rint(self.dimensions ** self.rng.random((count, 1)) * 0.5).clip(1)
        ranks = self.rng.random((count, self.dimensions)).argsort(axis=1)
        return (super().scatter(count) + (ranks < sizes)) / 2


def select_features(
    loss: Loss,
    rows: np.ndarray,
    optimizer: str | Optimizer,
    rng: np.random.Generator,
    *,
    population: int,
    evaluations: int,
    max_features: int | None = None,
    size_weight: float = SIZE_WEIGHT,
    start: str = "sparse",
    refining: int = 0,
    n_jobs: int | None = -1,
) -> Selection:
    """Spend `evaluations` on the optimiser, then at most `refining` more on single moves. Ant colonies study `rows`."""
    n_features = rows.shape[1]
    if max_features is not None:
        require_count("max_features", max_features)
    if not 0 <= size_weight < 1:
        raise InputError(f"size_weight must be at least 0 and below 1, not {size_weight!r}.")
    starting = choose("start", start, {"sparse": _SparseSearch, "uniform": Search})
    search = starting(n_features, population, rng, features=Features(rows), max_features=max_features)
    objective = SubsetObjective(loss, n_features, max_features, size_weight, rng)
    result = run(find_optimizer(optimizer), objective, search, evaluations, n_jobs, "Selecting features")
    if not np.isfinite(result.fun):
        raise InputError("No subset got a finite score. Check that the scoring suits these labels.")
    mask = objective.masks(result.x[None])[0]
    history = result.history
    if refining:
        finish = partial(refine, mask=mask, max_features=max_features or n_features)
        result = run(finish, objective, Search(n_features, population, rng), refining, n_jobs, "Refining the subset")
        mask, history = result.x >= 0.5, np.append(history, result.history)
    return Selection(mask, objective.losses[mask.tobytes()], result.fun, history, objective.n_subsets)
