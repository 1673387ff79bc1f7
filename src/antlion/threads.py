"""A `map` that runs in threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from threadpoolctl import ThreadpoolController

Mapper = Callable[..., Iterator[Any]]

_workers = cache(effective_n_jobs)  # Counting the cores reads several files.
_libraries = cache(ThreadpoolController)
_limits: list[Any] = []
_limits_lock = Lock()


@contextmanager
def threads(n_jobs: int | None) -> Iterator[Mapper]:
    """`n_jobs` counts as in scikit-learn: -1 is every core."""
    workers = effective_n_jobs(None) if n_jobs is None else _workers(n_jobs)
    if workers == 1:
        yield map
        return
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def one_native_thread() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread. BLAS has one setting for the process, so the last to leave restores it."""
    with _limits_lock:
        _limits.append(_libraries().select(user_api="blas").limit(limits=1))
    try:
        with _libraries().select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _limits_lock:
            _limits.pop().restore_original_limits()


def in_pieces(
    function: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, n_jobs: int | None, size: int = 2048
) -> np.ndarray:
    """`function(rows)`, worked out `size` rows at a time."""
    if len(rows) <= size:
        return function(rows)
    with threads(n_jobs) as mapper:
        return np.concatenate(list(mapper(function, np.split(rows, range(size, len(rows), size)))))
