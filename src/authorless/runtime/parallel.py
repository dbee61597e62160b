"""Where work runs: on this machine's threads, or on a Dask cluster."""

import os
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, partial
from itertools import starmap
from typing import Any, Protocol, TypeVar

from authorless.runtime import forks, progress
from authorless.runtime.errors import UserError, import_extra

Result = TypeVar("Result")

CONNECT_SECONDS = 10
POLL_SECONDS = 0.1
ATTEMPTS = 8  # of one call, if the workers that hold it keep dying


@dataclass(frozen=True)
class Workers:
    """What the current stage may use. `client` is a Dask client, or None on one machine."""

    threads: int
    client: Any = None


class Choice(Protocol):
    """Where the user wants work to run, as `ComputeSettings` has it."""

    @property
    def threads(self) -> int | None: ...
    @property
    def scheduler(self) -> Any: ...
    @property
    def progress(self) -> bool: ...


@cache
def _cores() -> int:
    """The cores that this process may run on, and that its container's quota pays for."""
    import proclimits

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, int(proclimits.get_cpu_limit() or cores)))


_workers: ContextVar[Workers | None] = ContextVar("workers", default=None)


def workers() -> Workers:
    """The workers in force: all cores, unless a caller chose otherwise with `using`."""
    forks.refuse_if_forked()
    return _workers.get() or Workers(_cores())


@contextmanager
def _in_force(chosen: Workers) -> Iterator[None]:
    token = _workers.set(chosen)
    try:
        yield
    finally:
        _workers.reset(token)


@contextmanager
def using(settings: Choice) -> Iterator[None]:
    """Run the block on the threads or the cluster that the settings name, showing progress if they ask."""
    with ExitStack() as stack:
        client = settings.scheduler or workers().client
        if client is not None and not hasattr(client, "submit"):
            client = stack.enter_context(_connect(client))
        stack.enter_context(_in_force(Workers(settings.threads or workers().threads, client)))
        stack.enter_context(progress.shown(settings.progress))
        try:
            yield
        except Exception as error:
            # Without its scheduler, a client fails in many ways, none of which names the cause.
            if client is None or client.status == "running":
                raise
            gone = ConnectionError("the connection to the Dask scheduler is closed. See whether it is still running.")
            gone.__notes__ = getattr(error, "__notes__", [])
            raise gone from error


def _connect(scheduler: Any) -> Any:
    distributed = import_extra("distributed", "cluster", "--scheduler")
    try:
        return distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise UserError(
            f"No Dask scheduler answers at {scheduler!r} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error


def each(function: Callable[..., Result], calls: Iterable[tuple[Any, ...]], *, local: bool = False) -> Iterator[Result]:
    """Yield `function(*call)` for each call, in order, computed side by side.

    Only a few calls are taken ahead of the results, so a stream is never held whole. On a cluster the function
    and its arguments are sent to a worker, unless `local` keeps the work on this machine's threads.
    """
    current, tasks = workers(), (_Task(function, call) for call in calls)
    if current.client is not None and not local:
        ahead = 2 * sum(wait_for_workers(current.client).values())
        yield from _in_order(partial(_Remote, current.client), _Remote.result, tasks, ahead)
    elif current.threads == 1:
        yield from starmap(function, calls)
    else:
        pool = ThreadPoolExecutor(current.threads)
        try:
            yield from _in_order(lambda task: pool.submit(task.run), _awaited, tasks, current.threads + 1)
        finally:
            pool.shutdown(wait=False)  # an interrupt must not wait for work that nobody wants


class _Task:
    """One call. Dask does not look inside it, as it would in a tuple or a dataclass."""

    def __init__(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.function, self.arguments = function, arguments

    def run(self) -> Any:
        # Work that was handed out does not hand out work again.
        with _in_force(Workers(1)):
            return self.function(*self.arguments)


class _Remote:
    """A task on a cluster. It is sent as data, since the scheduler keeps whatever is in the graph.

    Dask cannot compute data again, so a task is sent again if the worker that holds it dies.
    """

    def __init__(self, client: Any, task: _Task) -> None:
        self.client, self.task, self.attempts = client, task, 0
        self._send()

    def _send(self) -> None:
        if self.attempts == ATTEMPTS:
            raise ConnectionError(
                f"the cluster lost the same task {ATTEMPTS} times. See the workers' logs; they may need more memory."
            )
        self.attempts += 1
        wait_for_workers(self.client)
        name = getattr(self.task.function, "__name__", "task")  # as Dask's dashboard shows it
        try:
            (self.sent,) = self.client.scatter([self.task], hash=False)
            self.future = self.client.submit(_Task.run, self.sent, key=f"{name}-{uuid.uuid4().hex}")
        except (OSError, KeyError, CancelledError):  # the worker died while it was taking the data
            time.sleep(POLL_SECONDS * 2**self.attempts)  # until the scheduler has noticed
            self._send()

    def result(self) -> Any:
        while True:
            try:
                return _awaited(self.future)
            except lost_work():
                self._send()

    def cancel(self) -> None:
        self.future.release()


def lost_work() -> tuple[type[Exception], ...]:
    """What Dask raises in place of a result when workers die, through no fault of the function."""
    from distributed import KilledWorker

    return CancelledError, KilledWorker


def wait_for_workers(client: Any) -> dict[str, int]:
    """The threads of each worker, by its address, once the cluster has any."""
    if not (threads := client.nthreads()):
        progress.say("Waiting for a worker to join the cluster.")
    while not threads:
        time.sleep(POLL_SECONDS)
        threads = client.nthreads()
    return threads


def _in_order(
    submit: Callable[[_Task], Any], result: Callable[[Any], Any], tasks: Iterable[_Task], ahead: int
) -> Iterator[Any]:
    pending: deque[Any] = deque()
    try:
        for task in tasks:
            pending.append(submit(task))
            if len(pending) >= ahead:
                yield result(pending.popleft())
        while pending:
            yield result(pending.popleft())
    finally:
        for future in pending:
            future.cancel()


def _awaited(future: Any) -> Any:
    """A wait without a limit would not notice Ctrl-C, on Windows or once Polars handles the signal."""
    finished = threading.Event()
    future.add_done_callback(lambda _: finished.set())
    while not (future.done() or finished.wait(POLL_SECONDS)):
        pass
    return future.result()
