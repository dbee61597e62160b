"""The one place for Numba's settings. Only kernel modules import this, and they are imported late."""

import hashlib
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.extending import _Intrinsic


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function of arrays on first use, cache it, and let it run without the GIL."""
    return _cached(_compiled(function))


def bare_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `kernel` that makes no array, and so spends no time on counting references to them."""
    return _cached(_compiled(function, _nrt=False))


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A step of a `bare_kernel`, which costs no call. Python cannot call it."""
    return _compiled(function, _nrt=False, forceinline=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    return numba.njit(nogil=True, error_model="numpy", **options)(function)


def _cached(dispatcher: Any) -> Callable[..., Any]:
    # Numba falls back on the user's cache folder, and raises this where that is read-only too.
    with suppress(RuntimeError):
        dispatcher._cache = _Cache(dispatcher.py_func)
    return dispatcher


class _Cache(FunctionCache):
    """Numba's cache watches only a function's own file. This one also watches those of the compiled code it imports."""

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        modules = _compiled_imports(self._py_func.__module__, set())
        return *super()._index_key(sig, codegen), *map(_digest, sorted(modules))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # An index is unpickled before its age is checked, and an earlier version's may name classes that are gone.
        try:
            return super().load_overload(sig, target_context)
        except (AttributeError, ImportError, TypeError, EOFError, UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        # A full disk only means compiling again next time.
        with suppress(OSError, AttributeError, ImportError):
            super().save_overload(sig, data)


def _compiled_imports(module: str, found: set[str]) -> set[str]:
    if module not in found:
        found.add(module)
        for value in list(vars(sys.modules[module]).values()):
            # Named tuples are the kernels' arguments, and their modules hold the constants that go with them.
            if isinstance(value, Dispatcher | _Intrinsic) or (isinstance(value, type) and hasattr(value, "_fields")):
                _compiled_imports(value.__module__, found)
    return found


@cache
def _digest(module: str) -> str:
    return hashlib.sha256(Path(sys.modules[module].__file__ or "").read_bytes()).hexdigest()
