"""The report of a run: its tables, figures and sentences, put into one page."""

from typing import Any

import polars as pl

from authorless.measure.convergence import trend
from authorless.measure.distinctive import one_source_bits
from authorless.reports import entry_tables, methods, overview_tables, prose, topic_tables
from authorless.reports.assets import run_figures
from authorless.reports.columns import Columns, shows_passages
from authorless.reports.html import render
from authorless.reports.packing import packed
from authorless.run.passages import MARKS
from authorless.run.results import Results

SCRIPTS = "tables", "figures", "data", "labels", "binding", "lists", "run"
GROUPS, GROUP_IDS = 20, 200  # of repeated text
_DRAWN_ONLY = "word_sources", "document_pages"  # the bulk of the file, for which three digits are enough


def _tables(columns: Columns) -> dict[str, pl.DataFrame]:
    """Each table's name begins with its key: `topic_words` is looked up by topic, and `words` by word."""
    results = columns.results
    tables = {
        "topics": topic_tables.topics(results),
        "topic_metrics": topic_tables.topic_metrics(results),
        "topic_words": topic_tables.topic_words(results),
        "topic_sources": topic_tables.topic_sources(results),
        "topic_documents": topic_tables.topic_documents(columns),
        "topic_prevalence": topic_tables.topic_prevalence(columns),
    }
    if shows_passages(results):
        tables["topic_passages"] = topic_tables.topic_passages(columns)
    tables["topic_map"] = overview_tables.map_rows(tables["topics"])

    def named(column: str) -> pl.Series:
        return pl.concat(
            [table[column] for name, table in tables.items() if name.startswith("topic") and column in table]
        )

    tables |= entry_tables.source_tables(results, pl.concat([named("source"), named("major_source")]))
    tables |= entry_tables.document_tables(columns, named("document"))
    return tables | entry_tables.word_tables(results, named("word"), tables["source_words"]["now"])


def _repeats(results: Results) -> list[dict[str, Any]]:
    groups = results.repeats.groups.sort(pl.col("topics").list.len() == 0, maintain_order=True).head(GROUPS)
    words = pl.col("words") if shows_passages(results) else pl.lit("")
    return groups.with_columns(pl.col("ids").list.head(GROUP_IDS), words=words).to_dicts()


def _data(results: Results, tables: dict[str, pl.DataFrame]) -> dict[str, Any]:
    overview = {"trace": overview_tables.trace_rows(results).to_dicts()}
    if results.baseline is not None:
        overview["before_after"] = overview_tables.before_after_rows(results).to_dicts()
        overview["successors"] = overview_tables.successors(results).to_dicts()
    return {
        "model": results.job.identity,
        "marks": MARKS,
        "overview": overview,
        "tables": {
            name: packed(table, name.split("_")[0].removesuffix("s"), 3 if name in _DRAWN_ONLY else 6)
            for name, table in tables.items()
        },
    }


def report_html(results: Results) -> str:
    """The whole file."""
    columns = Columns(results)
    tables, paragraph = _tables(columns), methods.paragraph(results)
    return render(
        "run.html",
        SCRIPTS,
        title=prose.title(results),
        figures=run_figures(),
        data=_data(results, tables),
        sizes={name: len(table) for name, table in tables.items()},
        summary=results.summary,
        source_counts={name: len(results.corpus.sources(name)) for name in results.corpus.catalogue.source_columns},
        opening=prose.opening(results),
        findings=prose.findings(results),
        ledger=prose.ledger(results),
        edits=methods.edits(results.job),
        advice=prose.training_advice(results),
        climbing={"level": False, None: None}.get(trend(results.state, results.settings.train), True),
        repeats=_repeats(results),
        repeat_count=len(results.repeats.groups),
        columns=columns.varied[: topic_tables.COLUMNS],
        column_count=len(columns.varied),
        ordered=results.corpus.ordered,
        one_source_bits=one_source_bits(results.summary["sources"]),
        thinning=entry_tables.thinning(results),
        paragraph=paragraph,
        references=methods.references(paragraph),
        settings={name: methods.shown_setting(name, value) for name, value in results.settings.stored().items()},
    )
