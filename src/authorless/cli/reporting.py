"""Showing a model, at the command line: `report` and `figure`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import authorless
from authorless.cli.closing import say_where
from authorless.cli.options import Output, Overwrite, Run, one_of, with_options
from authorless.cli.output import say
from authorless.settings import ComputeSettings

Labels = Annotated[
    Path | None,
    typer.Option(help="Names for topics: the columns topic and label, as the report saves.", metavar="FILE"),
]
Passages = Annotated[
    bool | None, typer.Option("--passages/--no-passages", help="Show running text in the report, or leave it all out.")
]
Copy = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="Write only a report, to this file, and leave the run alone.", metavar="FILE"),
]


@with_options(ComputeSettings)
def report(
    run: Run,
    labels: Labels = None,
    passages: Passages = None,
    output: Copy = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Write a run's tables and report again, with names for its topics or without passages.

    Example: authorless report run --labels labels.csv
    """
    model = authorless.report(run, output, labels=labels, passages=passages, overwrite=overwrite, **options)
    if "label" in model.topics.columns:
        say(f"Named topics: {model.topics['label'].count():,} of {len(model.topics):,}.")
    if not model.settings.prepare.passages:
        say("The report and the tables hold no running text. Keep model/ to yourself: it has the words in order.")
    if output is None:
        say_where(run)
    else:
        say(f"Wrote {output}.")


FIGURES = "map", "before_after", "trace", "words", "prevalence", "source", "word", "document"

Name = Annotated[str, one_of(FIGURES, "FIGURE")]
Of = Annotated[
    str | None, typer.Argument(help="The topic, source, word or document; or topics, as in 3,7,12.", metavar="OF")
]
By = Annotated[
    str | None,
    typer.Option(help="The column for prevalence or source; for words, relevance or frex.", metavar="NAME"),
]


@with_options(ComputeSettings)
def figure(
    run: Run, name: Name, output: Output, of: Of = None, by: By = None, overwrite: Overwrite = False, **options: Any
) -> None:
    """Draw a figure for an article, such as topics over time, as .pdf, .svg or .png.

    Example: authorless figure run prevalence 3,7,12 --by year -o topics.pdf
    """
    authorless.figure(run, name, of, output, by=by, overwrite=overwrite, **options)
    say(f"Wrote {output}.")
