"""The tables behind the report's views of sources, words and documents.

Each kind has a limit, so that the file stays small at any size of corpus. Entries that a topic's view names go first,
then the largest.
"""

import numpy as np
import polars as pl

from authorless.data.arrays import Array, positions
from authorless.measure.prevalence import along_pages, leading_topics
from authorless.measure.shares import status
from authorless.measure.word_rates import WordRates, current_names, word_rates, word_topics
from authorless.reports.columns import Columns
from authorless.run.results import Results
from authorless.settings.treatment_names import Treatment

SOURCES, DOCUMENTS, WORDS = 2_000, 8_000, 12_000
DOCUMENT_BYTES = 2_000_000  # of ids and metadata
THINNED_ROWS, RATE_ROWS, STRETCH_ROWS = 40_000, 300_000, 200_000
THINNED_WORDS, STRETCHES = 200, 100  # for one source, and one document
TOPICS, WORD_TOPICS = 8, 5  # for one source or document, and one word

Tables = dict[str, pl.DataFrame]


def _chosen(sizes: Array, named: Array, most: int) -> Array:
    """Up to `most` rows, largest first; the named ones are the last to be left out."""
    rows = np.lexsort((-sizes, ~np.isin(np.arange(len(sizes)), named)))[:most]
    return rows[np.argsort(-sizes[rows], kind="stable")]


def source_tables(results: Results, named: pl.Series) -> Tables:
    """`sources`, `source_topics` and `source_words`, for every `source_column`."""
    columns = results.corpus.catalogue.source_columns
    parts = [_of_column(results, column, named, len(columns)) for column in columns]
    return {name: pl.concat(part[name] for part in parts) for name in parts[0]}


def _of_column(results: Results, column: str, named: pl.Series, columns: int) -> Tables:
    sources = results.corpus.sources(column)
    sizes = pl.concat(chunk.select(pl.exclude("^topic_.*$")) for chunk in results.source_chunks(column))
    rows = _chosen(sizes["tokens"].to_numpy(), positions(named, sources.names), SOURCES // columns)
    topics = leading_topics(results.shares_by(sources.of_document, len(sources)), rows, TOPICS)
    thinned = results.removed.filter(pl.col("source_column") == column).join(sizes[rows], "source", "semi")
    table = sizes[rows].join(thinned.group_by("source").len("thinned"), "source", "left", maintain_order="left")
    most = min(THINNED_ROWS // columns // max(len(rows), 1), THINNED_WORDS)
    words = thinned.sort("removed", "word", "stop_rate", descending=[True, False, False])
    words = words.filter(pl.int_range(pl.len()).over("source") < most)
    tables = {
        "sources": table.with_columns(removed_share=pl.col("tokens_removed") / pl.col("tokens")),
        "source_topics": topics.with_columns(source=sources.names.gather(topics["row"])).drop("row"),
        "source_words": words.with_columns(now=current_names(results.corpus, words["word"])),
    }
    return {name: table.with_columns(source_column=pl.lit(column)) for name, table in tables.items()}


def document_pages(results: Results, topics: pl.DataFrame) -> pl.DataFrame:
    """The `topics` of those documents that have several pages, along as many stretches as there is room for."""
    pages = np.bincount(results.corpus.page_document)[topics["row"]]
    fitting = (n for n in range(STRETCHES, 2, -1) if np.minimum(pages[pages > 1], n).sum() <= STRETCH_ROWS)
    return along_pages(results.page_shares, results.corpus, topics.filter(pages > 1), next(fitting, 2))


def document_tables(columns: Columns, named: pl.Series) -> Tables:
    """`documents`, `document_topics` and `document_pages`."""
    results, corpus, ids = columns.results, columns.results.corpus, columns.documents["id"]
    wanted = positions(named, ids)
    rows = _chosen(columns.tokens, wanted, DOCUMENTS)
    table = columns.describe(rows).with_columns(columns.details(rows))
    size = sum(int(column.str.len_bytes().sum()) for column in table)
    kept = np.sort(
        _chosen(columns.tokens[rows], np.flatnonzero(np.isin(rows, wanted)), len(rows) * DOCUMENT_BYTES // size)
    )
    rows = rows[kept]
    table = table[kept].with_columns(
        inferred=status(corpus.by_document(corpus.lengths), results.document_shares).gather(rows) == "inferred",
        tokens=columns.tokens[rows],
        pages=np.bincount(corpus.page_document)[rows],
    )
    topics = leading_topics(results.document_shares, rows, TOPICS)
    by_row = {"document_topics": topics, "document_pages": document_pages(results, topics)}
    return {"documents": table} | {
        name: part.with_columns(document=ids.gather(part["row"])).drop("row") for name, part in by_row.items()
    }


def thinning(results: Results) -> Treatment:
    """The subsampling to draw words against: the first that was applied, or else the paper's."""
    names = results.settings.treat.treatment, *(edit.treatment or "none" for edit in results.job.edits)
    return Treatment.named(next((name for name in names if name != "none"), "cp-05"))


def rates(results: Results, words: pl.Series) -> WordRates:
    """Some words' rates in each source."""
    return word_rates(results.corpus, results.removed, thinning(results), words, RATE_ROWS)


def word_tables(results: Results, named: pl.Series, thinned: pl.Series) -> Tables:
    """`words`, `word_sources` and `word_topics`. A third of the room is for the most thinned words."""
    corpus = results.corpus
    commonest = corpus.vocabulary.gather(np.argsort(-corpus.word_counts, kind="stable")[:WORDS])
    thinned = thinned.unique(maintain_order=True)
    words = pl.concat([thinned.head(WORDS // 3), named, commonest, thinned]).unique(maintain_order=True).head(WORDS)
    found = rates(results, words)
    return {
        "words": found.words.filter(pl.col("count") > 0),
        "word_sources": found.sources,
        "word_topics": word_topics(results.state, words, WORD_TOPICS),
    }
