"""What a command prints about the model that it has made."""

from pathlib import Path
from typing import TYPE_CHECKING

from authorless.cli.output import say, show

if TYPE_CHECKING:
    import polars as pl

    from authorless.results import Results

SHOWN_TOPICS, SHOWN_WORDS, SHOWN_SOURCES = 50, 8, 8


def say_most_removed(removed: "pl.DataFrame") -> None:
    """Print the words that the most thinned sources lost most."""
    import polars as pl

    ranked = removed.filter(pl.col("removed") > 0).sort("removed", descending=True, maintain_order=True)
    by_source = ranked.group_by("source").agg(pl.sum("removed"), words=pl.col("word").head(SHOWN_WORDS).str.join(" "))
    if len(by_source):
        show(by_source.sort("removed", "source", descending=[True, False]).head(SHOWN_SOURCES), "Most thinned")


def say_results(results: "Results", folder: Path) -> None:
    """Print the topics, what was read and removed, and how many topics are source-specific."""
    import polars as pl

    summary, topics = results.summary, results.topics
    listed = topics.sort("tokens", descending=True, maintain_order=True).head(SHOWN_TOPICS)
    words = pl.col("words").str.split(" ").list.head(SHOWN_WORDS).list.join(" ")
    only = pl.when("source_specific").then("major_source").alias("specific to")
    title = "Topics" if len(topics) <= SHOWN_TOPICS else f"The {SHOWN_TOPICS} largest of {len(topics):,} topics"
    show(listed.select("topic", "tokens", words, only), title)
    say_most_removed(results.removed)
    for note in results.notes:
        say(f"Note: {note}", "yellow")
    sources = (
        f"{summary['sources']:,} sources ({summary['source_origin']})" if summary["sources"] else "no known source"
    )
    say(f"Read {summary['documents']:,} documents in {summary['pages']:,} pages, from {sources}.")
    removed = summary["tokens_removed"]
    say(
        f"Treatments removed {removed:,} of {summary['tokens_prepared']:,} tokens "
        f"({removed / summary['tokens_prepared']:.1%}). The model has {summary['tokens']:,} tokens of "
        f"{summary['types']:,} words, from {summary['documents_trained']:,} documents."
    )
    for column in results.corpus.catalogue.source_columns if summary["sources"] > 1 else ():
        key = f"source_specific_topics{results.suffix(column)}"
        before = f", against {summary['baseline'][key]} without subsampling" if summary["baseline"] else ""
        by = "" if column == "source" else f" by {column}"
        say(f"Source-specific topics{by}: {summary[key]} of {summary['topics']}{before}.", "bold")
    say(f"Open {folder / 'report.html'} in a browser. The tables are beside it.")
