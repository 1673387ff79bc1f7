"""How hot loops are compiled: cached on disk, without the GIL, and with a word to a user who has to wait."""

from collections.abc import Callable
from functools import cache
from typing import Any

from numba import njit
from numba.core import event

from antlion.progress import note


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a loop that allocates nothing, and so needs no reference counts on its array views."""
    return njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function)


@cache
def _announce() -> None:
    note("Compiling for this machine. This happens once and takes a few seconds.")


class _CompileListener(event.Listener):
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("antlion."):
            _announce()

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())
