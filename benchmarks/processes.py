"""Run a program to its end, and measure its time and peak memory. This needs Linux or macOS."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Finished:
    """`lines` has each line of output, with the seconds after which it came."""

    seconds: float
    peak_mb: float
    status: int
    lines: list[tuple[float, str]]

    def tail(self) -> str:
        """The end of the output."""
        return "".join(line for _, line in self.lines[-12:])


def measured(command: list[Any], *, check: bool = True, **options: Any) -> Finished:
    """Run a command. Its peak memory is at least that of this process, from which it was forked."""
    began = time.perf_counter()
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
    with subprocess.Popen(list(map(str, command)), **streams, **options) as process:
        lines = [(time.perf_counter() - began, line) for line in process.stdout]
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    done = Finished(time.perf_counter() - began, usage.ru_maxrss * _BYTES / 1e6, process.returncode, lines)
    if check and done.status:
        raise RuntimeError(f"{' '.join(map(str, command))} ended with status {done.status}:\n{done.tail()}")
    return done


def own_peak_mb() -> float:
    """This process's peak memory so far."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES / 1e6


class Stopwatch:
    """Adds up the time spent in its `with` blocks."""

    seconds = 0.0

    def __enter__(self) -> "Stopwatch":
        self._began = time.perf_counter()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter() - self._began

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave a block inside one of them out."""
        self.__exit__()
        try:
            yield
        finally:
            self.__enter__()
