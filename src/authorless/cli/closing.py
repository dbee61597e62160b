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
SHOWN_BEFORE, SHOWN_AFTER = 4, 12
LEAST_WORKS = 5  # of a decade, for it to count as a theme's peak
THINNED_AS = {"common": "as common words", "thinned": "as over-used by a source"}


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


def say_topics(results: "Results", most: int = SHOWN_TOPICS) -> None:
    """Print the first topics, themes before the rest."""
    import polars as pl

    from authorless.measure.words import first_words

    topics = results.listed
    named = ["label"] * ("label" in topics.columns)
    whose = pl.when(pl.col("kind") == "source", "source_specific").then(pl.format("source: {}", "major_source"))
    listed = topics.head(most).select(
        "topic",
        *named,
        first_words("words", SHOWN_WORDS),
        share=pl.format("{}%", (100 * pl.col("share")).round(1)),
        kind=pl.coalesce(whose, "kind"),
    )
    show(listed, "Topics" if len(topics) <= most else f"The first {most} of {len(topics):,} topics")


def say_results(results: "Results", folder: Path) -> None:
    """Print the topics, what was read and removed, and how many topics are source-specific."""
    say_topics(results)
    say_most_removed(results.removed)
    say_outcome(results)
    say_where(folder)


def say_before_and_after(results: "Results") -> None:
    """Print, on one screen, topics that authors had to themselves without subsampling, and the themes found with it."""
    import polars as pl

    from authorless.measure.words import first_words

    assert results.baseline is not None
    words, topics = first_words("words", SHOWN_WORDS - 2), len(results.topics)
    before = results.baseline.listed.filter("source_specific")
    owned = before.unique("major_source", keep="first", maintain_order=True).head(SHOWN_BEFORE)
    say(f"\nBefore: in ordinary LDA, {len(before)} of {topics} topics belong to one author.", "bold")
    show(owned.select(words, author="major_source"))
    themes = results.topics.filter(kind="theme")
    clearest = themes.sort("cohesion", descending=True).head(SHOWN_AFTER)
    shares = [pl.col(f"topic_{topic}") for topic in clearest["topic"]]
    decades = results.documents.group_by(decade=pl.col("year").cast(pl.Int64) // 10 * 10).agg(
        pl.len(), *((share * pl.col("tokens")).sum() / pl.sum("tokens") for share in shares)
    )
    decades = decades.filter(pl.col("len") >= LEAST_WORKS).with_columns(pl.format("{}s", "decade"))
    leaders = {
        name: pl.Series([table.top_k(1, by=share)[column].item() for share in shares], dtype=pl.String)
        for name, table, column in (("most_in", results.sources, "source"), ("peak", decades, "decade"))
    }
    left = results.summary["source_specific_topics"]
    say(f"After: {left} of {topics} belong to one author, and {len(themes)} are themes, such as these.", "bold")
    show(clearest.select(words, **leaders))


def say_outcome(results: "Results") -> None:
    """Print the notes and the counts of a run."""
    from authorless.prepare.languages import language_name
    from authorless.reports.prose import spare_topics
    from authorless.run.results import column_suffix

    summary, preparation = results.summary, results.corpus.preparation
    for note in results.notes:
        say(f"Note: {note}", "yellow")
    say_read(summary)
    if preparation.function_words and preparation.languages:
        say(f"Left out the function words of {', '.join(map(language_name, preparation.languages))}.")
    lost, whole = summary["tokens_removed_as"], summary["tokens_prepared"]
    thinned = [f"{lost[key] / whole:.1%} {why}" for key, why in THINNED_AS.items() if lost[key]]
    if removed := summary["tokens_removed"] - sum(lost[key] for key in THINNED_AS):
        say(f"Treatments removed {removed:,} of {whole:,} tokens ({removed / whole:.1%}).")
    if thinned:
        say(f"Of {whole:,} tokens, training left out {' and '.join(thinned)}. They still count in every share.")
    say(
        f"The model has {summary['tokens']:,} tokens of {counted(summary['types'], 'word')}, "
        f"from {counted(summary['documents_trained'], 'document')}."
    )
    for column in results.corpus.catalogue.source_columns if summary["sources"] > 1 else ():
        key = f"source_specific_topics{column_suffix(column)}"
        before = f", against {summary['baseline'][key]} without subsampling" if summary["baseline"] else ""
        by = "" if column == "source" else f" by {column}"
        say(f"Source-specific topics{by}: {summary[key]} of {summary['topics']}{before}.", "bold")
    if spare := spare_topics(results):
        say(" ".join(spare))


def say_where(folder: Path) -> None:
    """Print where a run's report is."""
    say(f"Open {folder / 'report.html'} in a browser. The tables and methods.txt are beside it.")
