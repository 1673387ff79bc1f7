"""How hot loops are compiled: cached on disk, without the GIL, and with a word to a user who has to wait."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from antlion.progress import note


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a loop that allocates nothing, and so needs no reference counts on its array views."""
    compiled = njit(nogil=True, error_model="numpy", forceinline=True, _nrt=False)(function)
    try:
        compiled._cache = _Cache(function)
    except RuntimeError:  # Neither the install folder nor the user's cache folder can be written.
        _announce("Compiled code cannot be kept, so every start is slow. Set NUMBA_CACHE_DIR to a folder of your own.")
    return compiled


class _Cache(FunctionCache):
    """The only place that uses numba's private names."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # numba watches only the loop's own file, but the code that it calls is compiled in too.
        self._cache_file._source_stamp = _stamps(function.__module__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import all of its compiler, which is over a third of a short run.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@cache
def _stamps(module: str) -> tuple[Any, ...]:
    names = vars(sys.modules[module])
    compiled = (value for value in names.values() if type(value).__module__.startswith("numba."))
    others = {getattr(value, "__module__", "") for value in compiled} - {module}
    file = Path(names["__file__"]).stat()
    return file.st_mtime, file.st_size, *(_stamps(name) for name in sorted(others) if name.startswith("antlion."))


@cache
def _announce(message: str) -> None:
    note(message)


class _CompileListener(event.Listener):
    def on_start(self, compilation: Any) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith("antlion."):
            _announce("Compiling for this machine. This happens once, and takes up to a minute.")

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())
