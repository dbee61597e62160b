"""Changing a trained model, at the command line: `edit`."""

from typing import Annotated, Any

import typer

import authorless
from authorless.cli.closing import say_results
from authorless.cli.options import Output, Overwrite, Run, with_options
from authorless.settings import ComputeSettings, TreatSettings

Treatment = Annotated[
    str,
    typer.Option(
        "--treatment",
        help="Subsampling to apply to the trained tokens, such as cp-05.",
        metavar="NAME",
        rich_help_panel=TreatSettings.__doc__,
    ),
]


@with_options(TreatSettings, ComputeSettings)
def edit(run: Run, output: Output, treatment: Treatment = "none", overwrite: Overwrite = False, **options: Any) -> None:
    """Stop, stem, de-duplicate or subsample a trained model. Tokens keep their topics; the original stays.

    Example: authorless edit run -o run-stemmed --stoplist my-words.txt --stem english
    """
    say_results(authorless.edit(run, output, treatment=treatment, overwrite=overwrite, **options), output)
