"""What `check` tells, in the same words in a terminal and in a notebook."""

from collections.abc import Iterable, Iterator
from html import escape
from typing import TYPE_CHECKING

import polars as pl

from authorless.measure.words import first_words
from authorless.runtime.errors import listing
from authorless.runtime.wording import cell, counted

if TYPE_CHECKING:
    from authorless.checks.findings import Findings

SHOWN_SOURCES, SHOWN_GROUPS, SHOWN_IDS, SHOWN_WORDS, SHOWN_CHARACTERS = 60, 10, 8, 6, 200

Part = tuple[str | pl.DataFrame, str]  # a sentence and its style, as Rich names it; or a table and its title


def told(findings: "Findings") -> Iterator[Part]:
    """The input, its sources, what the limits drop, repeated text, and what follows from these."""
    yield from (*_input(findings), *_sources(findings), *_limits(findings), *_duplicates(findings))
    yield from ((f"Note: {note}", "yellow") for note in findings.notes)
    yield from ((f"Advice: {advice}", "cyan") for advice in findings.advice)
    yield from ((f"fit would stop: {problem}", "bold red") for problem in findings.problems)
    if not findings.problems:
        outcome = (
            "Treatments ({treatment}) would remove {tokens_removed:,} of {tokens_prepared:,} tokens. "
            "fit would train on {tokens:,} tokens of {types:,} words."
        )
        yield outcome.format_map(findings.summary), "bold"


def _input(findings: "Findings") -> Iterator[Part]:
    summary = findings.summary
    yield "Read {documents:,} documents: {words_read:,} words in {pages:,} pages.".format_map(summary), "bold"
    if summary["columns"]:
        yield f"Columns: {listing(summary['columns'], 40)}.", ""
    yield (
        f"{summary['sources']:,} sources, from {summary['source_origin']}." if summary["sources"] else "No source.",
        "",
    )
    if summary["phrases"]:
        yield f"{summary['phrases']:,} pairs of words are joined as phrases.", ""
    yield "", ""


def _sources(findings: "Findings") -> Iterator[Part]:
    if findings.summary["sources"]:
        table = findings.sources.head(SHOWN_SOURCES).select(
            pl.col("source").fill_null("(none)"),
            pl.col("documents").alias("docs"),
            "tokens",
            pl.col("tokens_removed").alias("removed"),
            first_words("words", SHOWN_WORDS).alias("would lose most"),
        )
        yield table, "Sources" if len(findings.sources) <= SHOWN_SOURCES else f"The {SHOWN_SOURCES} largest sources"


def _limits(findings: "Findings") -> Iterator[Part]:
    yield "Limits", "bold"
    for limit in findings.limits.iter_rows(named=True):
        value = "" if limit["value"] is None else f" {round(limit['value'], 4):.10g}"
        things = f"{limit['pages']:,} pages" if limit["limit"] == "--min-tokens" else f"{limit['types']:,} words"
        yield f"{limit['limit']}{value} drops {things}, {limit['tokens']:,} tokens: {limit['reason']}.", ""
        if limit["examples"]:
            yield f"    {limit['examples'][:SHOWN_CHARACTERS]}", "dim"
    yield "", ""


def _duplicates(findings: "Findings") -> Iterator[Part]:
    if len(groups := findings.duplicates):
        rest = f"; the {SHOWN_GROUPS} largest" if len(groups) > SHOWN_GROUPS else ""
        yield f"Repeated text: {counted(len(groups), 'group')}{rest}", "bold"
        for group in groups.head(SHOWN_GROUPS).iter_rows(named=True):
            what = "A passage" if group["kind"] == "passages" else f"{group['kind'].capitalize()} copies"
            ids = listing(group["ids"], SHOWN_IDS)
            yield f"{what} of {group['tokens']:,} tokens in {counted(group['documents'], 'document')}: {ids}", ""
            yield f"    {group['words'][:SHOWN_CHARACTERS]}", "dim"
        yield "", ""


def as_html(findings: "Findings") -> str:
    """The same for a notebook, which must not take dollar signs for mathematics."""
    parts = (_line(part, how) if isinstance(part, str) else _table(part, how) for part, how in told(findings))
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _line(text: str, style: str) -> str:
    look = "font-weight: bold" if "bold" in style else "opacity: 0.7" if style == "dim" else ""
    return f'<div style="white-space: pre-wrap; min-height: 1em; {look}">{escape(text)}</div>'


def _table(table: pl.DataFrame, title: str) -> str:
    sides = ["right" if kind.is_numeric() else "left" for kind in table.dtypes]

    def row(tag: str, values: Iterable[object]) -> str:
        cells = zip(values, sides, strict=True)
        return "".join(f'<{tag} style="text-align: {side}">{escape(cell(value))}</{tag}>' for value, side in cells)

    body = "".join(f"<tr>{row('td', values)}</tr>" for values in table.iter_rows())
    return f"{_line(title, 'bold')}<table><thead><tr>{row('th', table.columns)}</tr></thead>{body}</table>"
