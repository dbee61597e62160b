"""From topics to claims, at the command line: `effects` and `passages`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import authorless
from authorless.cli.options import Overwrite, Run, with_options
from authorless.cli.output import say
from authorless.runtime.wording import counted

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
    search = {"topic": topic, "containing": containing, "where": where, "top": top, "spread": spread}
    table = authorless.passages(run, output, overwrite=overwrite, **search, **options)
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
