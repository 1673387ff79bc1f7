"""How the library reports without printing: notes go to the `antlion` logger, progress to a listener."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]

note = logging.getLogger("antlion").info
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def advance(task: str, share_done: float) -> None:
    if listener := _listener.get():
        listener(task, share_done)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
