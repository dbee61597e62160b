"""From topics to claims, at the command line: `effects` and `passages`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import authorless
from authorless.cli.options import Overwrite, Run, with_options
from authorless.cli.output import say, show
from authorless.runtime.wording import counted, series
from authorless.settings.study import EFFECT_RUNS

TableFile = Annotated[
    Path | None, typer.Option("--output", "-o", help="A .csv or .parquet file to write.", metavar="FILE")
]
TopicNumbers = Annotated[
    list[str] | None, typer.Option("--topic", help="A topic, or several as in 3,7. May be repeated.", metavar="N")
]
Containing = Annotated[
    list[str] | None,
    typer.Option(help="Words that must all occur; inner quotes make a phrase, and * is any letters.", metavar="WORDS"),
]
Where = Annotated[
    list[str] | None,
    typer.Option(help="Only documents such as 'year>=1900' or 'party=Whig'. May be repeated.", metavar="CONDITION"),
]
Top = Annotated[int, typer.Option(help="How many passages, for each topic.", metavar="N")]
Spread = Annotated[bool, typer.Option("--spread/--no-spread", help="Prefer passages from different sources.")]


By = Annotated[
    list[str],
    typer.Option(help="A column of groups, or of numbers or dates. Give one of each for both.", metavar="COLUMN"),
]
Control = Annotated[
    list[str] | None, typer.Option(help="A column to hold constant. May be repeated.", metavar="COLUMN")
]
Cluster = Annotated[
    str | None,
    typer.Option(help="Within which documents are not independent; the source if not given.", metavar="COLUMN"),
]
Reference = Annotated[
    str | None, typer.Option(help="The group or period to compare with; the first if not given.", metavar="VALUE")
]
RunCount = Annotated[int, typer.Option(help="Runs to draw on. Further ones are trained once, and kept.", metavar="N")]
Every = Annotated[
    str | None, typer.Option(help="Compare periods of this length: such as 25, decade or month.", metavar="LENGTH")
]
Split = Annotated[
    list[str] | None, typer.Option(help="Compare the periods between such dates as 1914,1945.", metavar="VALUES")
]
AsGroups = Annotated[
    list[str] | None, typer.Option(help="A column whose numbers stand for groups. May be repeated.", metavar="COLUMN")
]
Words = Annotated[
    str | None,
    typer.Option("--words", help="Your own words to count as a check, or a file of them.", metavar="WORDS"),
]
FigureFile = Annotated[
    Path | None, typer.Option(help="Draw the topics ranked by their estimates: .svg, .png or .pdf.", metavar="FILE")
]
ShareFiles = Annotated[
    list[Path] | None,
    typer.Option(help="The shares by group and over time, as a figure or a table. May be repeated.", metavar="FILE"),
]
SHOWN_ROWS = 16


@with_options("threads", "device")
def effects(
    run: Run,
    by: By,
    output: TableFile = None,
    control: Control = None,
    cluster: Cluster = None,
    reference: Reference = None,
    runs: RunCount = EFFECT_RUNS,
    every: Every = None,
    split: Split = None,
    as_groups: AsGroups = None,
    where: Where = None,
    topic: TopicNumbers = None,
    words: Words = None,
    figure: FigureFile = None,
    shares: ShareFiles = None,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Test how topics differ between groups, and which rise and fall, with intervals fit to publish.

    Example: authorless effects run --by party --control year -o effects.csv

    Example: authorless effects run --by party --by year --shares trends.pdf
    """
    from authorless.commands.analysing import methods_path

    options |= {"by": by, "control": control, "cluster": cluster, "reference": reference, "as_groups": as_groups}
    options |= {"every": every, "split": split, "where": where, "topic": topic, "words": words, "runs": runs}
    options |= {"figure": figure, "shares": shares, "overwrite": overwrite}
    found = authorless.effects(run, output, **options)
    table, title, caption = found.overview(SHOWN_ROWS)
    show(table, title, caption)
    for note in found.notes:
        say(f"Note: {note}", "yellow")
    if written := [path for path in (output, output and methods_path(output), figure, *(shares or ())) if path]:
        say(f"Wrote {series(map(str, written))}.")
    if output is None:
        say("With -o FILE, the whole table and a methods paragraph are written.", "dim")


@with_options("threads")
def passages(
    run: Run,
    output: TableFile = None,
    topic: TopicNumbers = None,
    containing: Containing = None,
    where: Where = None,
    top: Top = 10,
    spread: Spread = True,
    overwrite: Overwrite = False,
    **options: Any,
) -> None:
    """Find passages to read and quote, by topic, words and metadata. Without -o, they are printed.

    Example: authorless passages run --topic 7 --where 'year>=1900' --top 50 -o passages.csv
    """
    options |= {"topic": topic, "containing": containing, "where": where, "top": top, "spread": spread}
    table = authorless.passages(run, output, overwrite=overwrite, **options)
    if output is None:
        for number, share, citation, text in table.select("topic", "share", "citation", "text").iter_rows():
            say(citation + ("" if number is None else f": {share:.0%} topic {number}"), "bold")
            say(" ".join(text.split()) + "\n")
    if not len(table):
        say("No passage meets all the conditions.", "yellow")
    if output is not None:
        sources = table["source"].drop_nulls().n_unique()
        origin = f" from {counted(sources, 'source')}" if sources else ""
        say(f"Wrote {counted(len(table), 'passage')}{origin} to {output}.")
