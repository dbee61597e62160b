"""How long work tells of its progress. Nothing is shown unless somebody asks for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from authorless.terminal import plain

if TYPE_CHECKING:
    from rich.progress import Progress

_display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def shown(wanted: bool = True) -> Iterator[None]:
    """Draw progress bars and notes on standard error while the block runs."""
    if not wanted or _display.get() is not None:
        yield
        return
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, highlight=False)
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TextColumn("left"),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as display:
        token = _display.set(display)
        try:
            yield
        finally:
            _display.reset(token)


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Open a progress bar, and yield the function that advances it."""
    display = _display.get()
    if display is None:
        yield lambda amount: None
        return
    bar = display.add_task(plain(description), total=total)
    try:
        yield lambda amount: display.advance(bar, amount)
    finally:
        display.remove_task(bar)


def say(message: str) -> None:
    """Show one line above the bars."""
    if (display := _display.get()) is not None:
        display.console.print(plain(message), markup=False, emoji=False, soft_wrap=True)
