"""Weighing many models, at the command line: `study` and `compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import authorless
from authorless.cli.options import Inputs, Output, Overwrite, one_of, with_options
from authorless.cli.output import say, show
from authorless.settings import STAGES
from authorless.settings.study import KINDS, RUNS

if TYPE_CHECKING:
    from authorless.studies.outcome import Study

SHOWN_ROWS = 40

Kind = Annotated[str, one_of(KINDS, "KIND")]
Runs = Annotated[int, typer.Option(help="Seeds for each setting.")]
Full = Annotated[bool, typer.Option("--full", help="Use the paper's grid, which takes many times longer.")]
Treatments = Annotated[
    list[str] | None, typer.Option(help="Treatments to compare, such as none,cp-05. May be repeated.", metavar="NAMES")
]
Topics = Annotated[
    list[str] | None, typer.Option(help="Numbers of topics, such as 25,50,100. May be repeated.", metavar="NUMBERS")
]
Tagger = Annotated[
    str | None,
    typer.Option(help="A spaCy pipeline, such as en_core_web_sm, for the loss by part of speech.", metavar="NAME"),
]


@with_options(*STAGES)
def study(
    kind: Kind,
    inputs: Inputs,
    output: Output,
    runs: Runs = RUNS,
    full: Full = False,
    treatment: Treatments = None,
    topics: Topics = None,
    tagger: Tagger = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Train many models to learn which treatment, stemmer or number of topics suits a corpus.

    Example: authorless study authorless novels/ -o study --topics 100 --runs 5

    Example: authorless study topics speeches.csv -o how-many --topics 25,50,100
    """
    options |= {"runs": runs, "full": full, "treatment": treatment, "topics": topics, "tagger": tagger}
    say_study(authorless.study(kind, inputs, output, overwrite=overwrite, **options), output)


def say_study(study: "Study", folder: Path) -> None:
    """Print a study's main tables, its notes and its recommendation."""
    for section in study.main:
        table = next(iter(section.tables.values()))
        rest = f" The first {SHOWN_ROWS} rows." * (len(table.frame) > SHOWN_ROWS)
        show(table.frame.head(SHOWN_ROWS), section.title, table.caption + rest)
    for note in study.notes:
        say(f"Note: {note}", "yellow")
    say(study.recommendation, "bold")
    say(f"Open {folder / 'report.html'} in a browser. The tables and figures are beside it.")


RunFolders = Annotated[list[Path], typer.Argument(help="Two or more run folders.", metavar="RUN")]


@with_options("threads")
def compare(runs: RunFolders, output: Output, overwrite: Overwrite = False, **options: Any) -> None:
    """Match the topics of several runs, and say which of them recur.

    Example: authorless compare run-1 run-2 run-3 -o comparison
    """
    say_study(authorless.compare(runs, output, overwrite=overwrite, **options), output)
