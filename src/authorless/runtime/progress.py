"""How long work tells of its progress. Nothing is shown unless somebody asks for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from authorless.runtime.terminal import plain

if TYPE_CHECKING:
    from rich.progress import Progress

_display: ContextVar["Progress | None"] = ContextVar("display", default=None)


@contextmanager
def shown(wanted: bool = True) -> Iterator[None]:
    """Draw progress bars and notes while the block runs: on standard error, or under a notebook's cell."""
    if not wanted or _display.get() is not None:
        yield
        return
    from authorless.runtime.progress_bars import bars

    with bars() as display:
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
    """Show one line beside the bars."""
    if (display := _display.get()) is not None:
        display.console.print(plain(message), markup=False, emoji=False, soft_wrap=not display.console.is_jupyter)
