"""The best subset of each size, by add, swap and drop moves."""

from collections.abc import Generator, Iterable

import numpy as np

from antlion.selection.objective import Loss, SubsetObjective
from antlion.swarm.driver import run
from antlion.swarm.search import Ask, Search, Steps

_SWAPS = 3
_WORTH_DROPPING_TO = 0.01
_BATCH = 8
Subset = frozenset[int]


def best_of_each_size(
    loss: Loss,
    n_features: int,
    most: int,
    rng: np.random.Generator,
    n_jobs: int | None,
    evaluations: int | None,
    deadline: float,
) -> tuple[list[np.ndarray], np.ndarray]:
    """The subsets, smallest first, and the search's history. A filter should have put its favourites first."""
    most = min(most, n_features)
    objective = SubsetObjective(loss, n_features, None, 0, rng)
    at_most = most * n_features + _SWAPS * (n_features + 1) + most**2
    search = Search(n_features, _BATCH, rng, max_features=most)
    result = run(
        _stepwise, objective, search, min(evaluations or at_most, at_most), n_jobs, "Selecting features", deadline
    )
    worst_first = sorted(objective.losses.items(), key=lambda item: item[::-1], reverse=True)
    best = {len(columns): columns for columns in (np.flatnonzero(np.frombuffer(key, bool)) for key, _ in worst_first)}
    return [best[size] for size in sorted(best) if size <= most], result.history


def _stepwise(search: Search) -> Steps:
    everything, most = Subset(range(search.dimensions)), search.max_features or search.dimensions

    def best_of(subsets: Iterable[Subset]) -> Generator[Ask, np.ndarray, tuple[float, Subset]]:
        candidates, fitness = list(subsets), list[float]()
        masks = np.array([np.isin(np.arange(search.dimensions), list(subset)) for subset in candidates], float)
        for start in range(0, len(masks), _BATCH):  # Small batches, so that a time limit is kept.
            fitness += (yield Ask(masks[start : start + _BATCH])).tolist()
        return min(fitness), candidates[int(np.argmin(fitness))]

    def adds(subset: Subset) -> list[Subset]:
        return [subset | {feature} for feature in sorted(everything - subset)]

    def drops(subset: Subset) -> list[Subset]:
        return [subset - {feature} for feature in sorted(subset, reverse=True)]

    # The filter's own choice also finds features that are useless alone, which adding one at a time does not.
    best = yield from best_of(Subset(range(size)) for size in range(most, 0, -1))
    grown = Subset()
    while len(grown) < most:
        found = yield from best_of(adds(grown))
        best, grown = found if found[0] < best[0] else best, found[1]
    for _ in range(_SWAPS * (best[1] != everything)):
        _, larger = yield from best_of(adds(best[1]))
        found = yield from best_of(drops(larger))
        if found[0] >= best[0]:
            break
        best = found
    found = best
    while len(found[1]) > 1 and found[0] <= best[0] + _WORTH_DROPPING_TO:
        found = yield from best_of(drops(found[1]))
