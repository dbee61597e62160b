"""Rich's progress bars, in a terminal or a notebook."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from contextvars import copy_context
from importlib import import_module

from rich import progress
from rich.console import Console
from rich.text import Text

NOTEBOOK_SECONDS = 0.5  # between drawings


class _TimeLeft(progress.TimeRemainingColumn):
    """Blank until there is an estimate."""

    def render(self, task: progress.Task) -> Text:
        return Text() if task.time_remaining is None else Text.assemble("(", super().render(task), " left)")


@contextmanager
def bars() -> Iterator[progress.Progress]:
    """A display whose bars vanish when the block ends. Where standard error is a file, it gets only the notes."""
    console = Console(stderr=True, highlight=False)
    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        _TimeLeft(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=console.is_jupyter or not console.is_interactive,
    )
    with _in_notebook(display) if console.is_jupyter else nullcontext() if display.disable else display:
        yield display


@contextmanager
def _in_notebook(display: progress.Progress) -> Iterator[None]:
    """Redraw one output of the cell. Rich's own way needs ipywidgets, and without it only warns."""
    nothing, ended = {"text/plain": ""}, threading.Event()
    output = import_module("IPython.display").display(nothing, raw=True, display_id=True)

    def redraw() -> None:
        while not ended.wait(NOTEBOOK_SECONDS):
            output.update(display.make_tasks_table(display.tasks))

    # The context tells the kernel which cell a thread's output belongs to.
    drawing = threading.Thread(target=copy_context().run, args=[redraw], daemon=True)
    drawing.start()
    try:
        yield
    finally:
        ended.set()
        drawing.join()
        output.update(nothing, raw=True)
