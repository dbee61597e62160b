"""The tables behind the views of sources and documents: of those that a file has room for, or of any one."""

import numpy as np
import polars as pl

from authorless.data.arrays import Array, positions
from authorless.measure.prevalence import along_pages, leading_topics
from authorless.measure.word_rates import current_names
from authorless.reports.columns import Columns
from authorless.reports.topic_tables import Tables
from authorless.run.results import Results

SOURCES, DOCUMENTS = 2_000, 8_000  # in a file
DOCUMENT_BYTES = 2_000_000  # of ids and metadata
THINNED_ROWS, STRETCH_ROWS = 40_000, 200_000
THINNED_WORDS, STRETCHES, TOPICS = 200, 100, 8  # for one source or document


def _chosen(sizes: Array, named: Array, most: int) -> Array:
    """Up to `most` rows, largest first; the named ones are the last to be left out."""
    rows = np.lexsort((-sizes, ~np.isin(np.arange(len(sizes)), named)))[:most]
    return rows[np.argsort(-sizes[rows], kind="stable")]


def main_topics(results: Results, group_of_document: Array, groups: Array) -> pl.DataFrame:
    """`topic` and `share` for some groups of documents, each as its `row`. Only their own pages are looked at."""
    number = np.full(max(group_of_document.max(initial=0), groups.max(initial=0)) + 2, -1)
    number[groups] = np.arange(len(groups))
    shares = results.shares_by(number[group_of_document], len(groups))
    topics = leading_topics(shares, np.arange(len(groups)), TOPICS).filter(pl.col("share") > 0)
    return topics.with_columns(row=groups[topics["row"]].astype(np.int64))


def source_sizes(results: Results) -> pl.DataFrame:
    """The sizes of every source of every `source_column`."""
    parts = (
        chunk.select("source", "documents", "tokens", "tokens_removed", source_column=pl.lit(column))
        for column in results.corpus.catalogue.source_columns
        for chunk in results.source_chunks(column)
    )
    return pl.concat(parts).with_columns(removed_share=pl.col("tokens_removed") / pl.col("tokens"))


def held_sources(sizes: pl.DataFrame, named: pl.Series) -> pl.DataFrame:
    """The rows of `source_sizes` that a file has room for. Those that a topic's view names go first."""
    return sizes[
        _chosen(sizes["tokens"].to_numpy(), sizes["source"].is_in(named.implode()).arg_true().to_numpy(), SOURCES)
    ]


def source_tables(results: Results, sizes: pl.DataFrame) -> Tables:
    """`sources`, `source_topics` and `source_words`, for some rows of `source_sizes`."""
    key, parts = ["source_column", "source"], []
    for column in results.corpus.catalogue.source_columns:
        sources = results.corpus.sources(column)
        rows = positions(sizes.filter(source_column=column)["source"], sources.names)
        topics = main_topics(results, sources.of_document, rows)
        parts.append(topics.with_columns(source=sources.names.gather(topics["row"]), source_column=pl.lit(column)))
    thinned = results.removed.filter(pl.col("removed") > 0).join(sizes, key, "semi")
    words = thinned.sort("removed", "word", "stop_rate", descending=[True, False, False])
    words = words.filter(pl.int_range(pl.len()).over(key) < min(THINNED_ROWS // max(len(sizes), 1), THINNED_WORDS))
    return {
        "sources": sizes.join(thinned.group_by(key).len("thinned"), key, "left", maintain_order="left"),
        "source_topics": pl.concat(parts).drop("row"),
        "source_words": words.with_columns(now=current_names(results.job.whole.corpus, words["word"])),
    }


def document_sizes(columns: Columns, rows: Array) -> pl.DataFrame:
    """The `document` (its id), `title`, `source`, `details`, `tokens` and `pages` of some documents."""
    pages = np.bincount(columns.results.job.corpus.page_document)
    return columns.describe(rows).with_columns(columns.details(rows), tokens=columns.tokens[rows], pages=pages[rows])


def held_documents(columns: Columns, named: pl.Series) -> Array:
    """The rows of the documents that a file has room for. Those that a topic's view names go first."""
    wanted = positions(named, columns.documents["id"])
    rows = _chosen(columns.tokens, wanted, DOCUMENTS)
    texts = document_sizes(columns, rows).select(pl.col(pl.String).str.len_bytes().sum())
    room = len(rows) * DOCUMENT_BYTES // max(sum(texts.row(0)), 1)
    return rows[np.sort(_chosen(columns.tokens[rows], np.flatnonzero(np.isin(rows, wanted)), room))]


def document_tables(columns: Columns, rows: Array) -> Tables:
    """`documents`, `document_topics`, and `document_pages` in as many stretches as there is room for."""
    results, corpus = columns.results, columns.results.job.corpus
    topics = main_topics(results, np.arange(len(corpus.documents)), rows)
    pages = np.bincount(corpus.page_document)[topics["row"]]
    fitting = (n for n in range(STRETCHES, 2, -1) if np.minimum(pages[pages > 1], n).sum() <= STRETCH_ROWS)
    along = along_pages(results.page_shares, corpus, topics.filter(pages > 1), next(fitting, 2))
    inferred = (corpus.by_document(corpus.lengths)[rows] == 0) & np.isin(rows, topics["row"])
    return {"documents": document_sizes(columns, rows).with_columns(inferred=inferred)} | {
        name: part.with_columns(document=columns.documents["id"].gather(part["row"])).drop("row")
        for name, part in {"document_topics": topics, "document_pages": along}.items()
    }
