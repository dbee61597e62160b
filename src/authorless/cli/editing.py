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
Merge = Annotated[
    list[str] | None,
    typer.Option(help="Topics to merge into the first of them, as in 3,7. May be repeated.", metavar="TOPICS"),
]
Drop = Annotated[
    list[str] | None, typer.Option(help="A topic to remove with its tokens. May be repeated.", metavar="TOPIC")
]


@with_options(TreatSettings, ComputeSettings)
def edit(
    run: Run,
    output: Output,
    merge: Merge = None,
    drop: Drop = None,
    treatment: Treatment = "none",
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Merge or drop topics, or stop, stem, de-duplicate or subsample a trained model. The original stays.

    Example: authorless edit run -o tidy --merge 3,7 --drop 5 --stoplist my-words.txt
    """
    model = authorless.edit(run, output, merge=merge, drop=drop, treatment=treatment, overwrite=overwrite, **options)
    say_results(model, output)
