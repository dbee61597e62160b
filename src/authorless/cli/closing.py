"""What a command prints about the model that it has made."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from authorless.cli.output import say, show
from authorless.runtime.wording import counted

if TYPE_CHECKING:
    import polars as pl

    from authorless.run.results import Results

SHOWN_TOPICS, SHOWN_WORDS, SHOWN_SOURCES = 50, 8, 8


def say_most_removed(removed: "pl.DataFrame") -> None:
    """Print the words that the most thinned sources lost most."""
    import polars as pl

    ranked = removed.filter(pl.col("removed") > 0).sort("removed", descending=True, maintain_order=True)
    by_source = ranked.group_by("source").agg(pl.sum("removed"), words=pl.col("word").head(SHOWN_WORDS).str.join(" "))
    if len(by_source):
        show(by_source.sort("removed", "source", descending=[True, False]).head(SHOWN_SOURCES), "Most thinned")


def say_read(summary: Mapping[str, Any]) -> None:
    """Print how much was read, and what was taken as the source."""
    sources = f"{counted(summary['sources'], 'source')} ({summary['source_origin']})" * (summary["sources"] > 0)
    pages = f" in {counted(summary['pages'], 'page')}" * (summary["pages"] > summary["documents"])
    say(f"Read {counted(summary['documents'], 'document')}{pages}, from {sources or 'no known source'}.")


def say_results(results: "Results", folder: Path) -> None:
    """Print the topics, what was read and removed, and how many topics are source-specific."""
    from authorless.measure.words import first_words
    from authorless.reports.prose import spare_topics
    from authorless.reports.topic_tables import flags
    from authorless.run.results import column_suffix

    summary, topics = results.summary, results.topics.hstack(flags(results).select("specific_to"))
    listed = topics.sort("rank").head(SHOWN_TOPICS)
    words = first_words("words", SHOWN_WORDS)
    title = "Topics" if len(topics) <= SHOWN_TOPICS else f"The first {SHOWN_TOPICS} of {len(topics):,} topics"
    flagged = ["specific_to"] * bool(listed["specific_to"].fill_null("").ne("").any())
    named = ["label"] * ("label" in listed.columns)
    show(listed.select("topic", *named, "kind", "tokens", words, *flagged), title)
    say_most_removed(results.removed)
    for note in results.notes:
        say(f"Note: {note}", "yellow")
    say_read(summary)
    removed, whole = summary["tokens_removed"], summary["tokens_prepared"]
    say(
        f"Treatments removed {removed:,} of {whole:,} tokens ({removed / whole:.1%}). "
        * (removed > 0)
        + f"The model has {summary['tokens']:,} tokens of {counted(summary['types'], 'word')}, "
        f"from {counted(summary['documents_trained'], 'document')}."
    )
    for column in results.corpus.catalogue.source_columns if summary["sources"] > 1 else ():
        key = f"source_specific_topics{column_suffix(column)}"
        before = f", against {summary['baseline'][key]} without subsampling" if summary["baseline"] else ""
        by = "" if column == "source" else f" by {column}"
        say(f"Source-specific topics{by}: {summary[key]} of {summary['topics']}{before}.", "bold")
    if spare := spare_topics(results):
        say(" ".join(spare))
    say_where(folder)


def say_where(folder: Path) -> None:
    """Print where a run's report is."""
    say(f"Open {folder / 'report.html'} in a browser. The tables and methods.txt are beside it.")
