"""The page of a run: as one file that holds its data, or as the workbench serves it."""

from typing import Any

import polars as pl

from authorless.reports import entry_tables, topic_tables
from authorless.reports.assets import run_figures
from authorless.reports.columns import Columns, shows_passages
from authorless.reports.contents import Contents
from authorless.reports.facts import Facts
from authorless.reports.html import render
from authorless.reports.packing import packed
from authorless.reports.word_tables import WordAccounts
from authorless.run.job import Job
from authorless.run.results import Results

SCRIPTS = (
    *("tables", "figures", "address", "data", "names", "text", "binding", "lists", "reader", "views", "workbench"),
    "run",
)


def names_of(job: Job) -> dict[str, dict[int, str]]:
    """The topics' names and notes, as `scripts/names.js` reads them."""
    return {"label": dict(job.labels), "note": dict(job.annotations)}


def _held(kind: str, held: int, whole: int, where: str) -> Facts:
    sentence = (
        f"To stay small, this file holds {held:,} of the {whole:,} {kind}: those that lead a topic, and then those "
        f"with most tokens. {where}The command “authorless open” shows them all."
    )
    return {f"{kind}_held": sentence * (held < whole)}


def _data(results: Results) -> dict[str, Any]:
    columns, accounts = Columns(results), WordAccounts(results)
    contents, charted = Contents.of(results, accounts), columns.varied[: topic_tables.COLUMNS]
    tables = contents.tables | topic_tables.occurrences(columns, charted)
    if shows_passages(results):
        tables["topic_passages"] = topic_tables.topic_passages(results)
    sizes = entry_tables.source_sizes(results)
    documents = pl.concat(
        [tables[name]["document"] for name in ("topic_documents", "topic_passages") if name in tables]
    )
    words = pl.concat([tables["topic_words"]["word"], results.source_words["word"]])
    tables |= entry_tables.source_tables(results, entry_tables.held_sources(sizes, tables["topic_sources"]["source"]))
    tables |= entry_tables.document_tables(columns, entry_tables.held_documents(columns, documents))
    tables |= accounts.tables(accounts.held(words, tables["source_words"]["now"]))
    uncharted = f"These are the first {len(charted)} of {len(columns.varied)} columns."
    facts = (
        contents.facts
        | {"columns": charted, "columns_held": uncharted * (len(charted) < len(columns.varied))}
        | _held("sources", len(tables["sources"]), len(sizes), "All are in sources.csv. ")
        | _held("documents", len(tables["documents"]), len(columns.documents), "All are in documents.csv. ")
        | _held("words", len(tables["words"]), len(accounts.words), "")
    )
    return {"served": False, "facts": facts, "names": names_of(results.job), "tables": packed(tables)}


def report_html(results: Results) -> str:
    """The whole file."""
    data = _data(results)
    return render("run.html", SCRIPTS, title=data["facts"]["title"], figures=run_figures(), data=data)


def served_html() -> str:
    """The same page without data, for which it asks the workbench."""
    data = {"served": True, "facts": {}, "names": {"label": {}, "note": {}}, "tables": {}}
    return render("run.html", SCRIPTS, served=True, title="authorless", figures=run_figures(), data=data)
