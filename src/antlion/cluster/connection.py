"""A Dask client that sends each function, with the data in it, to each worker once."""

import logging
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib import metadata
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from distributed.client import FutureCancelledError
from distributed.comm import CommClosedError

from antlion.errors import InputError
from antlion.threads import one_native_thread

_CONNECT_SECONDS = 4
_WORKERLESS_SECONDS = 60
_PREFIX = "antlion:"


class _Shared(WorkerPlugin):
    """Unlike scattered data, a plugin outlives a worker, and also reaches one that joins later."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._pickled = cloudpickle.dumps(function)

    @cached_property
    def function(self) -> Callable[..., Any]:
        return cloudpickle.loads(self._pickled)


def _call(name: str, call: bytes) -> Any:
    plugin: Any = get_worker().plugins[name]
    try:
        function, arguments = plugin.function, cloudpickle.loads(call)
    except ImportError as error:
        raise InputError(f"A worker cannot import your code ({error}). Install it there too.") from None
    with one_native_thread():
        return function(*arguments)


class Connection:
    def __init__(self, address: str) -> None:
        self._address, self._shared = address, list[tuple[Callable[..., Any], str]]()
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address} ({str(error)[:150]}). Start one with `dask scheduler`, "
                "and give its address as tcp://HOST:8786."
            ) from None
        try:
            with self._losing_it_is_an_error():
                self._check_cluster()
        except BaseException:
            self._client.close()
            raise

    def as_completed(self, function: Callable[..., Any], calls: Sequence[tuple[Any, ...]]) -> Iterator[tuple[int, Any]]:
        """Each call's place and result. If a worker dies, Dask gives its calls to another."""
        with self._losing_it_is_an_error():
            name, done = self._share(function), SimpleQueue[Any]()
            # Opaque bytes: Dask would search the arguments for its own keys and tasks.
            futures = [self._client.submit(_call, name, cloudpickle.dumps(call), pure=False) for call in calls]
            places = {future.key: place for place, future in enumerate(futures)}
            for future in futures:
                future.add_done_callback(done.put)
            for _ in futures:
                future = self._next(done)
                yield places[future.key], future.result()

    @staticmethod
    def send_whole(module: str) -> None:
        """By its code and not its name, since a worker would keep the version that it first imported."""
        cloudpickle.register_pickle_by_value(sys.modules[module])

    def close(self) -> None:
        with suppress(OSError, AttributeError):
            for _, name in self._shared if self._client.status == "running" else ():
                self._client.unregister_worker_plugin(name)
        self._client.close(timeout=_CONNECT_SECONDS)

    def _share(self, function: Callable[..., Any]) -> str:
        for known, name in self._shared:
            if known == function:
                return name
        name = f"{_PREFIX}{len(self._shared)}:{self._client.id}"
        self._client.register_plugin(_Shared(function), name=name)
        self._shared.append((function, name))
        return name

    def _next(self, done: "SimpleQueue[Any]") -> Any:
        had_workers = time.monotonic()
        while time.monotonic() - had_workers < _WORKERLESS_SECONDS:
            with suppress(Empty):
                return done.get(timeout=2)
            if self._client.status != "running":
                raise ConnectionError
            had_workers = time.monotonic() if self._client.nthreads() else had_workers
        raise InputError(f"Every worker of {self._address} has gone. Start some, and run this again.")

    def _check_cluster(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=2 * _CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(f"The scheduler has no worker. Start some with: dask worker {self._address}") from None
        ours = metadata.version("antlion")
        for worker, theirs in self._client.run(metadata.version, "antlion", on_error="return").items():
            if theirs != ours:
                raise InputError(f"The worker {worker} does not have Antlion {ours}. Install it there.")

        def orphans(dask_scheduler: Any) -> list[str]:
            names = (name for name in dask_scheduler.worker_plugins if name.startswith(_PREFIX))
            return [name for name in names if name.split(":", 2)[2] not in dask_scheduler.clients]

        for name in self._client.run_on_scheduler(orphans):  # The data of clients that were killed.
            self._client.unregister_worker_plugin(name)

    @contextmanager
    def _losing_it_is_an_error(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise InputError("One task has killed several workers. Give them more memory.") from None
        except (FutureCancelledError, CommClosedError, ConnectionError):
            raise InputError(f"The scheduler at {self._address} has gone. Start it, and run this again.") from None
