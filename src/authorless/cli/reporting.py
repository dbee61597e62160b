"""Showing a model, at the command line: `open`, `report` and `figure`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import authorless
from authorless.cli.closing import say_where
from authorless.cli.options import Output, Overwrite, Run, one_of, with_options
from authorless.cli.output import say
from authorless.settings import ComputeSettings

Port = Annotated[
    int | None, typer.Option(help="Where to listen on this machine. A free port if not given.", metavar="N")
]
Browser = Annotated[bool, typer.Option("--browser/--no-browser", help="Open the address in a web browser.")]


def open(run: Run, port: Port = None, browser: Browser = True) -> None:
    """Read and search the texts, and name, merge and drop topics, in your browser.

    Example: authorless open run
    """
    workbench = authorless.open(run, port=port, browser=browser)
    print(workbench.url, flush=True)
    say("The workbench is open at that address, on this machine only. Press Ctrl-C to close it.")
    try:
        workbench.wait()
    except KeyboardInterrupt as interrupt:
        stale = " To bring the tables up to date, run `authorless report` on it." * workbench.tables_are_stale
        interrupt.add_note(f"Your changes are saved in {str(run)!r}.{stale}")
        raise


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
