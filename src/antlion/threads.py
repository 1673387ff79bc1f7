"""A `map` that runs in threads, or on a cluster if one is in use."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

Mapper = Callable[..., Iterator[Any]]

_workers = cache(effective_n_jobs)  # Counting the cores reads several files.
current_cluster: ContextVar[Any] = ContextVar("cluster", default=None)


@contextmanager
def threads(n_jobs: int | None) -> Iterator[Mapper]:
    """`n_jobs` counts as in scikit-learn: -1 is every core."""
    workers = effective_n_jobs(None) if n_jobs is None else _workers(n_jobs)
    if workers == 1:
        yield map
        return
    pool = ThreadPoolExecutor(workers)
    with one_native_thread():
        try:
            yield pool.map
        finally:
            pool.shutdown(cancel_futures=True)


def map_costly(mapper: Mapper, function: Callable[..., Any], *columns: Iterable[Any]) -> list[Any]:
    """For work that is worth sending to a cluster. `function` must change nothing, since a copy of it may run."""
    if not (cluster := current_cluster.get()):
        return list(mapper(function, *columns))
    results = dict(cluster.as_completed(function, list(zip(*columns, strict=True))))
    return [results[place] for place in range(len(results))]


def one_native_thread() -> Any:
    """A context that holds BLAS and OpenMP to one thread."""
    return _libraries(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _libraries(modules_imported: int) -> ThreadpoolController:
    """Finding them is slow, so it is done again only after an import."""
    return ThreadpoolController()


def in_pieces(
    function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, n_jobs: int | None, size: int = 2048
) -> np.ndarray:
    """`function(rows)`, worked out `size` rows at a time."""
    if len(rows) <= size:
        return function(rows)
    with threads(n_jobs) as mapper:
        return np.concatenate(list(mapper(function, np.split(rows, range(size, len(rows), size)))))
