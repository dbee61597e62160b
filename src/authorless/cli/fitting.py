"""Making a model, at the command line: `demo`, `fit`, `check` and `resume`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import authorless
from authorless.cli.closing import say_before_and_after, say_outcome, say_results, say_where
from authorless.cli.options import Inputs, Output, Overwrite, Run, with_options
from authorless.cli.output import say, show
from authorless.cli.studying import say_study
from authorless.sample import CREDIT
from authorless.settings import STAGES, ComputeSettings, PrepareSettings, ReadSettings, TrainSettings, TreatSettings


@with_options(PrepareSettings, TreatSettings, TrainSettings, ComputeSettings)
def demo(output: Output = Path("demo-run"), overwrite: Overwrite = False, **options: Any) -> None:
    """Model bundled excerpts of 96 novels by 33 authors, with and without subsampling.

    Example: authorless demo -o demo-run
    """
    model = authorless.demo(output, overwrite=overwrite, **options)
    say(CREDIT, "dim")
    say_outcome(model)
    say_before_and_after(model)
    say_where(output)


Baseline = Annotated[bool, typer.Option("--baseline", help="Also train without subsampling, and show both.")]


@with_options(*STAGES)
def fit(
    inputs: Inputs, output: Output, baseline: Baseline = False, overwrite: Overwrite = False, **options: Any
) -> None:
    """Find themes across sources: read, prepare, treat, train, measure and report.

    Example: authorless fit novels/ -o run --topics 100 --baseline
    """
    say_results(authorless.fit(inputs, output, baseline=baseline, overwrite=overwrite, **options), output)


@with_options(ReadSettings, PrepareSettings, TreatSettings, "topics", "seed", ComputeSettings)
def check(inputs: Inputs, **options: Any) -> None:
    """Show what fit would read, drop and remove, with advice. Trains nothing and writes nothing.

    Example: authorless check speeches.csv --source speaker
    """
    for part, how in authorless.check(inputs, **options).shown():
        if isinstance(part, str):
            say(part, how)
        else:
            show(part, how)


Sweeps = Annotated[int | None, typer.Option(help="Go on to this many sweeps in all.")]


@with_options(ComputeSettings)
def resume(run: Run, sweeps: Sweeps = None, **options: Any) -> None:
    """Finish an interrupted run or study, or train a finished run further.

    Example: authorless resume run --sweeps 2000
    """
    from authorless.model import Model

    outcome = authorless.resume(run, sweeps=sweeps, **options)
    if isinstance(outcome, Model):
        say_results(outcome, run)
    else:
        say_study(outcome, run)
