"""`authorless check`."""

from typing import TYPE_CHECKING, Any

import authorless
from authorless.cli.options import Inputs, with_options
from authorless.cli.output import say, show
from authorless.errors import listing
from authorless.settings import ComputeSettings, PrepareSettings, ReadSettings, TreatSettings

if TYPE_CHECKING:
    from authorless.measure.findings import Findings

SHOWN_SOURCES, SHOWN_GROUPS, SHOWN_IDS, SHOWN_WORDS = 60, 10, 8, 6


@with_options(ReadSettings, PrepareSettings, TreatSettings, "topics", "seed", ComputeSettings)
def command(inputs: Inputs, **options: Any) -> None:
    """Show what fit would read, drop and remove, with advice. Trains nothing and writes nothing.

    Example: authorless check speeches.csv --source speaker
    """
    findings = authorless.check(inputs, **options)
    _say_input(findings)
    _say_sources(findings)
    _say_limits(findings)
    _say_duplicates(findings)
    for note in findings.notes:
        say(f"Note: {note}", "yellow")
    for advice in findings.advice:
        say(f"Advice: {advice}", "cyan")
    for problem in findings.problems:
        say(f"fit would stop: {problem}", "bold red")
    if not findings.problems:
        summary = findings.summary
        say(
            f"Treatments ({summary['treatment']}) would remove {summary['tokens_removed']:,} of "
            f"{summary['tokens_prepared']:,} tokens. fit would train on {summary['tokens']:,} tokens of "
            f"{summary['types']:,} words.",
            "bold",
        )


def _say_input(findings: "Findings") -> None:
    summary = findings.summary
    say(
        f"Read {summary['documents']:,} documents: {summary['words_read']:,} words in {summary['pages']:,} pages.",
        "bold",
    )
    if summary["columns"]:
        say(f"Columns: {listing(summary['columns'], 40)}.")
    say(f"{summary['sources']:,} sources, from {summary['source_origin']}." if summary["sources"] else "No source.")
    if summary["phrases"]:
        say(f"{summary['phrases']:,} pairs of words are joined as phrases.")
    say("")


def _say_sources(findings: "Findings") -> None:
    import polars as pl

    sources = findings.sources
    if findings.summary["sources"]:
        table = sources.head(SHOWN_SOURCES).select(
            pl.col("source").fill_null("(none)"),
            pl.col("documents").alias("docs"),
            "tokens",
            pl.col("tokens_removed").alias("removed"),
            pl.col("words").str.split(" ").list.head(SHOWN_WORDS).list.join(" ").alias("would lose most"),
        )
        show(table, "Sources" if len(sources) <= SHOWN_SOURCES else f"The {SHOWN_SOURCES} largest sources")


def _say_limits(findings: "Findings") -> None:
    say("Limits", "bold")
    for limit in findings.limits.iter_rows(named=True):
        value = "" if limit["value"] is None else f" {round(limit['value'], 4):.10g}"
        things = f"{limit['pages']:,} pages" if limit["limit"] == "--min-tokens" else f"{limit['types']:,} words"
        say(f"{limit['limit']}{value} drops {things}, {limit['tokens']:,} tokens: {limit['reason']}.")
        if limit["examples"]:
            say(f"    {limit['examples'][:200]}", "dim")
    say("")


def _say_duplicates(findings: "Findings") -> None:
    groups = findings.duplicates
    if len(groups):
        rest = f"; the {SHOWN_GROUPS} largest" if len(groups) > SHOWN_GROUPS else ""
        say(f"Repeated text: {len(groups):,} group(s){rest}", "bold")
        for group in groups.head(SHOWN_GROUPS).iter_rows(named=True):
            what = "A passage" if group["kind"] == "passages" else f"{group['kind'].capitalize()} copies"
            ids = listing(group["ids"], SHOWN_IDS)
            say(f"{what} of {group['tokens']:,} tokens in {group['documents']:,} document(s): {ids}")
            say(f"    {group['words'][:200]}", "dim")
        say("")
