"""`authorless resume`."""

from typing import Annotated, Any

import typer

import authorless
from authorless.cli.closing import say_results
from authorless.cli.options import Run, with_options
from authorless.cli.study import say_study
from authorless.settings import ComputeSettings

Sweeps = Annotated[int | None, typer.Option(help="Go on to this many sweeps in all.")]


@with_options(ComputeSettings)
def command(run: Run, sweeps: Sweeps = None, **options: Any) -> None:
    """Finish an interrupted run or study, or train a finished run further.

    Example: authorless resume run --sweeps 2000
    """
    from authorless.model import Model

    outcome = authorless.resume(run, sweeps=sweeps, **options)
    if isinstance(outcome, Model):
        say_results(outcome, run)
    else:
        say_study(outcome, run)
