"""Where work runs: on this machine's threads, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from typing import Any, TypeVar

from authorless import progress
from authorless.errors import UserError, import_extra
from authorless.settings import ComputeSettings

Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    """What the current stage may use. `client` is a Dask client, or None on one machine."""

    threads: int
    client: Any = None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


_workers: ContextVar[Workers | None] = ContextVar("workers", default=None)


def workers() -> Workers:
    """The workers in force: all cores, unless a caller chose otherwise with `using`."""
    return _workers.get() or Workers(_cores())


@contextmanager
def _in_force(chosen: Workers) -> Iterator[None]:
    token = _workers.set(chosen)
    try:
        yield
    finally:
        _workers.reset(token)


@contextmanager
def using(settings: ComputeSettings) -> Iterator[None]:
    """Run the block on the threads or the cluster that the settings name, showing progress if they ask."""
    with ExitStack() as stack:
        client = settings.scheduler or workers().client
        if isinstance(client, str):
            client = stack.enter_context(_connect(client))
        stack.enter_context(_in_force(Workers(settings.threads or workers().threads, client)))
        stack.enter_context(progress.shown(settings.progress))
        yield


def _connect(address: str) -> Any:
    distributed = import_extra("distributed", "cluster", "--scheduler")
    try:
        return distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"No Dask scheduler answers at {address!r} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error


def _alone(function: Callable[..., Result], *arguments: Any) -> Result:
    """Work that was handed out does not hand out work again."""
    with _in_force(Workers(1)):
        return function(*arguments)


def each(function: Callable[..., Result], calls: Iterable[tuple[Any, ...]], *, local: bool = False) -> Iterator[Result]:
    """Yield `function(*call)` for each call, in order, computed side by side.

    Only a few calls are taken ahead of the results, so a stream is never held whole. On a cluster the function
    and its arguments are sent to a worker, unless `local` keeps the work on this machine's threads.
    """
    current = workers()
    if current.client is not None and not local:
        submit = partial(current.client.submit, pure=False)
        yield from _in_order(submit, function, calls, 2 * max(1, sum(current.client.nthreads().values())))
    elif current.threads == 1:
        yield from starmap(function, calls)
    else:
        with ThreadPoolExecutor(current.threads) as pool:
            yield from _in_order(pool.submit, function, calls, current.threads + 1)


def _in_order(
    submit: Callable[..., Any], function: Callable[..., Result], calls: Iterable[tuple[Any, ...]], ahead: int
) -> Iterator[Result]:
    pending: deque[Any] = deque()
    try:
        for call in calls:
            pending.append(submit(_alone, function, *call))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
