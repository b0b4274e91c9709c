"""How kernels are compiled and cached."""

import sys
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

from rateagain.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

# Without Numba's runtime a kernel cannot allocate, and pays for no reference counts in its loops.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@cache
def _fingerprint(module: str) -> int:
    """A checksum of a module, and of those whose compiled steps and tuples it uses."""
    contents = vars(sys.modules[module])
    sources = {
        value.__module__
        for value in contents.values()
        if isinstance(value, numba.core.dispatcher.Dispatcher | numba.core.extending._Intrinsic)
        or (isinstance(value, type) and issubclass(value, tuple))
    }
    checksum = zlib.crc32(Path(contents["__file__"]).read_bytes())
    for source in sorted(sources - {module}):
        checksum = zlib.crc32(_fingerprint(source).to_bytes(4), checksum)
    return checksum


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """Numba readies its whole compiler, and imports SciPy, before it reads any cached function.

    That is a third of a short command's time, and code without its runtime needs none of it.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. It is cached on disk, and cannot allocate."""
    # Numba notices changes to a kernel's own file only, so the others go into the cache's name.
    function.__qualname__ += f"_{_fingerprint(function.__module__):08x}"
    compiled: Any = numba.njit(**_OPTIONS)(function)
    compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def step(function: Function) -> Function:
    """A compiled function that only kernels call."""
    return cast(
        Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)
    )


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the one long pause, which is the first run's."""

    explained = False

    def on_start(self, compiling: Any) -> None:
        is_ours = compiling.data["dispatcher"].py_func.__module__.startswith("rateagain.")
        if is_ours and not self.explained:
            self.explained = True
            log.info("Compiling for this processor: some seconds, and only once for each feature.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
