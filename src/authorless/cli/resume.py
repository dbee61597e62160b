"""`authorless resume`."""

from typing import Annotated, Any

import typer

import authorless
from authorless.cli.closing import say_results
from authorless.cli.options import Run, with_options
from authorless.settings import ComputeSettings

Sweeps = Annotated[int | None, typer.Option(help="Go on to this many sweeps in all.")]


@with_options(ComputeSettings)
def command(run: Run, sweeps: Sweeps = None, **options: Any) -> None:
    """Finish an interrupted run, or train a finished one further.

    Example: authorless resume run --sweeps 2000
    """
    say_results(authorless.resume(run, sweeps=sweeps, **options), run)
