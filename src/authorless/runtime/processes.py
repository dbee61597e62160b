"""Processes for work that threads cannot share, or in which a library may crash or run away with the memory.

They are started afresh. Those of `multiprocessing` would be forks of a process with threads, or would run the user's
script again, and its pools cannot say which call a process died in.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self, TypeVar

import psutil

Result = TypeVar("Result")

_OVER_LIMIT = 86  # the exit status after `memory_limit` was passed
_WATCH_SECONDS = 0.02
_serving = threading.Event()  # set in a process that `Processes` started


class ProcessDiedError(Exception):
    """A process ended in the middle of a call."""

    def __init__(self, status: int) -> None:
        super().__init__(status)
        self.status, self.over_limit = status, status == _OVER_LIMIT


class Processes:
    """As many processes as there are calls at a time, each started when first needed. Use it in a `with` block."""

    def __init__(self) -> None:
        self._started: list[subprocess.Popen[bytes]] = []
        self._idle: list[subprocess.Popen[bytes]] = []
        self._lock, self._closed = threading.Lock(), False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
        for process in self._started:
            process.kill()
        for process in self._started:
            with suppress(OSError), process:  # closes its pipes, and waits for it
                pass

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """`function(*arguments)`, computed in another process while this thread waits."""
        process = self._take()
        assert process.stdin and process.stdout  # noqa: PT018
        try:
            process.stdin.write(pickle.dumps((function, arguments)))
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as broken:
            raise ProcessDiedError(process.wait()) from broken
        self._idle.append(process)
        if error is not None:
            raise error
        return result

    def _take(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise ValueError("the processes have been stopped")
            if self._idle:
                return self._idle.pop()
            alone = dict.fromkeys(("POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS"), "1")
            environment = os.environ | alone | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
            command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
            pipe = subprocess.PIPE  # In a session of its own, it is left to this process to answer Ctrl-C.
            self._started.append(
                subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, start_new_session=True)
            )
            return self._started[-1]


def serve() -> None:
    """Answer the calls on standard input until it ends, as it does when the caller dies."""
    _serving.set()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, BrokenPipeError), os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # what a library prints is no answer
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                answer: tuple[Any, Exception | None] = function(*arguments), None
            except Exception as error:
                answer = None, error
            answers.write(pickle.dumps(answer))
            answers.flush()


@contextmanager
def memory_limit(most: int) -> Iterator[None]:
    """End this process, if `Processes` started it, once the block has taken more than `most` bytes."""
    this, done = psutil.Process(), threading.Event()
    ceiling = this.memory_info().rss + most

    def watch() -> None:
        while not done.wait(_WATCH_SECONDS):
            if this.memory_info().rss > ceiling:
                os._exit(_OVER_LIMIT)

    if _serving.is_set():
        threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
