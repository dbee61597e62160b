"""A forked process has Polars' pool of threads without the threads, so its first query would wait for ever."""

import os
import re
from contextlib import suppress
from pathlib import Path

from authorless.runtime.errors import UserError

_pool_started = _pool_lost = False


def watch() -> None:
    """From now on, notice a fork that leaves the pool behind. Only Linux forks by default, and only it has `/proc`."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=_look_for_pool, after_in_child=_lose_pool)


def _look_for_pool() -> None:
    global _pool_started
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):  # the thread has just ended
            _pool_started = _pool_started or bool(re.match(rb"polars-\d", name.read_bytes()))


def _lose_pool() -> None:
    global _pool_lost
    _pool_lost = _pool_started


def refuse_if_forked() -> None:
    """Raise an error with the cure, in a process where work would hang."""
    if _pool_lost:
        raise UserError(
            "This process was forked from one that had already used Polars, whose threads do not survive a fork. "
            'Start it afresh instead: multiprocessing.get_context("spawn").Pool(), or mp_context= for an executor.'
        )
