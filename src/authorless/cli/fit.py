"""`authorless fit`."""

from typing import Annotated, Any

import typer

import authorless
from authorless.cli.closing import say_results
from authorless.cli.options import Inputs, Output, Overwrite, with_options
from authorless.settings import STAGES

Baseline = Annotated[bool, typer.Option("--baseline", help="Also train without subsampling, and show both.")]


@with_options(*STAGES)
def command(
    inputs: Inputs, output: Output, baseline: Baseline = False, overwrite: Overwrite = False, **options: Any
) -> None:
    """Find themes across sources: read, prepare, treat, train, measure and report.

    Example: authorless fit novels/ -o run --topics 100 --baseline
    """
    say_results(authorless.fit(inputs, output, baseline=baseline, overwrite=overwrite, **options), output)
