"""Send costly work to a Dask cluster."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from antlion.errors import require_extra


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """In this block, the runs of `compare` and `reproduce`, or else a search's evaluations, go to that scheduler.

    The results are the same as without it. With None, it does nothing.
    """
    if address is None:
        yield
        return
    require_extra("cluster", "--cluster", "distributed")
    from antlion.cluster.connection import Connection
    from antlion.threads import current_cluster

    with closing(Connection(address)) as connection:
        token = current_cluster.set(connection)
        try:
            yield
        finally:
            current_cluster.reset(token)
