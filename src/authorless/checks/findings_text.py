"""The parts of what `check` tells, in the same words in a terminal and in a notebook."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from typing import Any

import polars as pl

from authorless.measure.dropped import FATE_REASONS
from authorless.measure.words import first_words
from authorless.prepare.languages import language_name
from authorless.runtime.errors import listing
from authorless.runtime.wording import cell, counted, series

SHOWN_SOURCES, SHOWN_GROUPS, SHOWN_IDS, SHOWN_WORDS, SHOWN_EXAMPLES, SHOWN_CHARACTERS = 60, 10, 8, 6, 12, 200
_TREATED = {
    "duplicate": "--dedupe removes {:,} tokens of repeated text.",
    "stopped": "--stoplist removes {:,} tokens.",
    "common": "--thin-common leaves {:,} tokens of common words out of training. The words stay, and count in full.",
}

Shown = tuple[str | pl.DataFrame, str]  # a sentence and its style, as Rich names it; or a table and its title


def on_input(summary: Mapping[str, Any]) -> Iterator[Shown]:
    """What was read."""
    yield "Read {documents:,} documents: {words_read:,} words in {pages:,} pages.".format_map(summary), "bold"
    if summary["columns"]:
        yield f"Columns: {listing(summary['columns'], 40)}.", ""
    yield (
        f"{summary['sources']:,} sources, from {summary['source_origin']}." if summary["sources"] else "No source.",
        "",
    )
    if summary["languages"]:
        yield f"Language: {series([language_name(code) for code in summary['languages']])}.", ""
    if summary["phrases"]:
        yield f"{summary['phrases']:,} pairs of words are joined as phrases.", ""
    yield "", ""


def on_sources(sources: pl.DataFrame) -> Iterator[Shown]:
    """The largest sources."""
    if sources["source"].count():
        table = sources.head(SHOWN_SOURCES).select(
            pl.col("source").fill_null("(none)"),
            pl.col("documents").alias("docs"),
            "tokens",
            pl.col("tokens_removed").alias("removed"),
            *[first_words("words", SHOWN_WORDS).alias("would lose most")] * (sources["words"] != "").any(),
        )
        yield table, "Sources" if len(sources) <= SHOWN_SOURCES else f"The {SHOWN_SOURCES} largest sources"


def on_words(limits: pl.DataFrame, dropped: pl.DataFrame, removed_as: Mapping[str, int]) -> Iterator[Shown]:
    """What each limit and each treatment takes, if anything."""
    yield "Words and pages", "bold"
    for limit in limits.filter(pl.col("tokens") + pl.col("pages") > 0).iter_rows(named=True):
        value = "" if limit["value"] is None else f" {round(limit['value'], 4):.10g}"
        things = counted(limit["pages"], "page") if limit["pages"] else counted(limit["types"], "word")
        yield f"{limit['limit']}{value} drops {things}, {limit['tokens']:,} tokens: {limit['reason']}.", ""
        yield from _examples(limit["examples"])
    for fate, reason in FATE_REASONS.items():
        if (name := fate.name.lower()) in _TREATED and removed_as[name]:
            words = dropped.filter(pl.col("reason").str.starts_with(reason))["word"].head(SHOWN_EXAMPLES)
            yield _TREATED[name].format(removed_as[name]), ""
            yield from _examples(" ".join(words) if name != "duplicate" else "")
    yield "", ""


def _examples(words: str) -> Iterator[Shown]:
    if words:
        yield f"    {words[:SHOWN_CHARACTERS]}", "dim"


def on_duplicates(groups: pl.DataFrame) -> Iterator[Shown]:
    """The largest groups of repeated text."""
    if len(groups):
        rest = f"; the {SHOWN_GROUPS} largest" if len(groups) > SHOWN_GROUPS else ""
        yield f"Repeated text: {counted(len(groups), 'group')}{rest}", "bold"
        for group in groups.head(SHOWN_GROUPS).iter_rows(named=True):
            what = "A passage" if group["kind"] == "passages" else f"{group['kind'].capitalize()} copies"
            ids = listing(group["ids"], SHOWN_IDS)
            yield f"{what} of {group['tokens']:,} tokens in {counted(group['documents'], 'document')}: {ids}", ""
            yield from _examples(group["words"])
        yield "", ""


def on_outcome(summary: Mapping[str, Any]) -> Iterator[Shown]:
    """What subsampling takes, and what is left."""
    taken = f"Subsampling ({summary['treatment']}) would remove {summary['tokens_removed_as']['thinned']:,} tokens. "
    left = "fit would train on {tokens:,} of the {tokens_prepared:,} prepared tokens, of {types:,} words."
    yield taken * (summary["treatment"] != "none") + left.format_map(summary), "bold"


def as_html(shown: Iterable[Shown]) -> str:
    """Sentences and tables for a notebook, which must not take dollar signs for mathematics."""
    parts = (_line(part, how) if isinstance(part, str) else _table(part, how) for part, how in shown)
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
