"""The one place for Numba's settings. Only kernel modules import this, and they are imported late."""

from collections.abc import Callable
from typing import Any

import numba


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function of arrays on first use, cache it, and let it run without the GIL."""
    return numba.njit(nogil=True, cache=True, error_model="numpy")(function)
