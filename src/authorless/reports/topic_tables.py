"""The tables behind the report's list and views of topics."""

import numpy as np
import polars as pl

from authorless.measure.distinctive import key_words, one_source_words, ranked_words
from authorless.measure.dwindled import dwindled
from authorless.measure.prevalence import leading_rows, mean_shares
from authorless.measure.shares import Shares
from authorless.measure.topic_map import topic_map
from authorless.reports.columns import Columns, shortened
from authorless.run.passages import best_pages, passages
from authorless.run.results import Results

# What a topic shows. With more than `FULL_TOPICS` topics each shows less, so that the file stays small.
WORDS, LEADERS, VALUES, PASSAGES, FULL_TOPICS = 20, 10, 12, 4, 300
COLUMNS = 16
_METRICS = (
    *("author_entropy", "minus_major", "balanced", "minus_major_shuffled", "balanced_shuffled"),
    *("major_source", "major_share", "source_specific", "specificity"),
)


def per_topic(results: Results, most: int, least: int = 1) -> int:
    """How many of something each topic has room for."""
    return max(min(most, most * FULL_TOPICS // results.state.topic_count), least)


def names(results: Results) -> pl.DataFrame:
    """`topic`, its `label`, its first ten `words`, three `key_words`, and its `name`: the label, or else those."""
    first = results.top_words.filter(pl.col("rank") <= 10)
    words = first.group_by("topic").agg(words="word").join(key_words(results.state, first), "topic")
    labels = [results.job.labels.get(topic) for topic in range(results.state.topic_count)]
    table = pl.DataFrame({"topic": range(len(labels)), "label": pl.Series(labels, dtype=pl.String)})
    table = table[results.job.grouping.live].join(words, "topic", "left", maintain_order="left")
    table = table.with_columns(pl.col("words", "key_words").fill_null([]))
    return table.with_columns(name=pl.coalesce("label", pl.col("key_words").list.join(", ")))


def flags(results: Results) -> pl.DataFrame:
    """Each topic's `specific_to`, `patchwork` with its `one_source_words`, `taken_over` and `dwindled`.

    A topic that has dwindled is too small for its sources to mean anything, so it is flagged as that alone.
    """
    table = results.topics.join(
        one_source_words(results.state, results.top_words), "topic", "left", maintain_order="left"
    )
    suffixes = map(results.suffix, results.corpus.catalogue.source_columns)
    sources = [pl.when(f"source_specific{suffix}").then(f"major_source{suffix}") for suffix in suffixes]
    return table.with_columns(dwindled=dwindled(results.state)[results.job.grouping.live]).select(
        *("one_source_words", "taken_over", "dwindled"),
        specific_to=pl.when(~pl.col("dwindled")).then(pl.concat_str(sources, separator=", ", ignore_nulls=True)),
        patchwork=pl.col("patchwork") & ~pl.col("dwindled"),
    )


def topics(results: Results) -> pl.DataFrame:
    """`names`, with each topic's size by tokens and by documents, its flags and its place on the map."""
    shares, measures = results.document_shares, results.topics
    sources = results.corpus.sources()
    sizes = sources.sum(results.corpus.lengths)
    usual = pl.Series(sizes / max(sizes.sum(), 1))
    table = names(results).hstack(
        measures.select(
            *("tokens", "author_entropy", "major_source", "major_share", "coherence", "npmi"),
            "repeated_share",
            searched="words",
            major_usual_share=pl.col("major_source").replace_strict(sources.names, usual, default=None),
            share=pl.col("tokens") / pl.sum("tokens"),
            document_share=pl.Series(mean_shares(shares, np.ones(len(shares)))[results.job.grouping.live]),
        )
    )
    table = table.hstack(flags(results))
    table = table.join(topic_map(results.state), "topic", "left", maintain_order="left")
    return table.with_columns(pl.col("nearest").fill_null([]))


def topic_metrics(results: Results) -> pl.DataFrame:
    """The source metrics, with a row for each topic and each `source_column` that has two `sources` or more."""
    parts = [
        results.topics.select("topic", **{name: name + results.suffix(column) for name in _METRICS}).with_columns(
            source_column=pl.lit(column),
            sources=len(results.corpus.sources(column)),
            equal_sources=2 ** pl.col("author_entropy"),
        )
        for column in results.corpus.catalogue.source_columns
    ]
    return pl.concat(parts).filter(pl.col("sources") > 1, pl.col("author_entropy").is_not_null())


def topic_words(results: Results) -> pl.DataFrame:
    """Each topic's words in each ranking."""
    return ranked_words(results.state, results.top_words, per_topic(results, WORDS, 3))


def _leaders(shares: Shares, tokens: np.ndarray, most: int) -> pl.DataFrame:
    """Rows ranked `by` the topic's share of their tokens, and by the `amount` of tokens that this makes."""
    rankings = {"share": leading_rows(shares, most), "amount": leading_rows(shares, most, tokens)}
    table = pl.concat(rows.with_columns(by=pl.lit(by)) for by, rows in rankings.items())
    return table.with_columns(amount=table["share"] * tokens[table["row"]])


def topic_sources(results: Results) -> pl.DataFrame:
    """Each topic's leading sources."""
    sources = results.corpus.sources()
    shares = results.shares_by(sources.of_document, len(sources))
    table = _leaders(shares, sources.sum(results.corpus.prepared.lengths), per_topic(results, LEADERS))
    return table.with_columns(source=sources.names.gather(table["row"])).drop("row")


def topic_documents(columns: Columns) -> pl.DataFrame:
    """Each topic's leading documents."""
    table = _leaders(columns.results.document_shares, columns.tokens, per_topic(columns.results, LEADERS))
    return table.hstack(columns.describe(table["row"])).drop("row")


def topic_prevalence(columns: Columns) -> pl.DataFrame:
    """Each topic's prevalence `by` each of the first columns."""
    most = per_topic(columns.results, VALUES)
    parts = [columns.prevalence(name, most).with_columns(by=pl.lit(name)) for name in columns.varied[:COLUMNS]]
    table = pl.concat([pl.DataFrame(schema={"topic": pl.Int64, "value": pl.String}), *parts], how="diagonal_relaxed")
    return table.with_columns(shortened(pl.col("value")).alias("value"))


def topic_passages(columns: Columns) -> pl.DataFrame:
    """The best passages; where there is no room for one for each topic, those of the largest."""
    results = columns.results
    pages = best_pages(results.state, results.page_shares, per_topic(results, PASSAGES))
    largest = np.argsort(-results.state.topic_tokens, kind="stable")[: PASSAGES * FULL_TOPICS]
    table = passages(results.state, pages.filter(np.isin(pages["topic"], largest)))
    table = table.hstack(columns.describe(results.corpus.page_document[table["row"]]))
    return table.with_columns(page=results.corpus.page_number[table["row"]]).drop("row")
