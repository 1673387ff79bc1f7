"""How the library reports without printing: notes go to the `antlion` logger, progress to a listener."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float], None]

_quiet = ContextVar("quiet", default=False)
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def note(message: str) -> None:
    if not _quiet.get():
        logging.getLogger("antlion").info(message)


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


@contextmanager
def quietly() -> Iterator[None]:
    """For one of many like steps, whose notes and progress would drown the whole's."""
    token = _quiet.set(True)
    try:
        with listening(lambda *_: None):
            yield
    finally:
        _quiet.reset(token)
