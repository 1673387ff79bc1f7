"""A `map` that runs in threads."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from joblib import effective_n_jobs

Mapper = Callable[..., Iterator[Any]]


@contextmanager
def threads(n_jobs: int | None) -> Iterator[Mapper]:
    """`n_jobs` counts as in scikit-learn: -1 is every core."""
    workers = effective_n_jobs(n_jobs)
    if workers == 1:
        yield map
        return
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool.map
    finally:
        pool.shutdown(cancel_futures=True)
