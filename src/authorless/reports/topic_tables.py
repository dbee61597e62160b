"""The tables behind the report's list and views of topics."""

import numpy as np
import polars as pl

from authorless.measure.distinctive import one_source_words, ranked_words
from authorless.measure.dwindled import dwindled
from authorless.measure.prevalence import leading_rows, mean_shares
from authorless.measure.shares import Shares
from authorless.measure.topic_map import topic_map
from authorless.reports import groups
from authorless.reports.columns import Columns, shortened
from authorless.reports.marking import marked_passages
from authorless.run.passages import PassageFinder, PassageQuery
from authorless.run.results import Results, column_suffix

Tables = dict[str, pl.DataFrame]

# What a topic shows. With more than `FULL_TOPICS` topics each shows less, so that the file stays small.
WORDS, LEADERS, PASSAGES, FULL_TOPICS = 20, 10, 4, 300
COLUMNS = 16
LISTED_WORDS, NAMING_WORDS = 10, 3
_METRICS = "author_entropy", "minus_major", "balanced", "minus_major_shuffled", "balanced_shuffled"


def per_topic(results: Results, most: int, least: int = 1) -> int:
    """How many of something each topic has room for."""
    return max(min(most, most * FULL_TOPICS // len(results.job.grouping.target)), least)


def worded(topics: pl.DataFrame, shown_words: pl.DataFrame) -> pl.DataFrame:
    """Give each `topic` its first `words`, and the first three of those as `key_words`."""
    words = shown_words.group_by("topic").agg(words=pl.col("word").head(LISTED_WORDS))
    table = topics.join(words, "topic", "left", maintain_order="left").with_columns(pl.col("words").fill_null([]))
    return table.with_columns(key_words=pl.col("words").list.head(NAMING_WORDS))


def names(results: Results) -> pl.DataFrame:
    """By number: `topic`, its `label`, `words` and `key_words`, and its `name`: the label, or else those."""
    live = results.job.grouping.live
    labels = pl.Series([results.job.labels.get(topic) for topic in live], dtype=pl.String)
    table = worded(pl.DataFrame({"topic": live, "label": labels}), results.shown_words)
    return table.with_columns(name=pl.coalesce("label", pl.col("key_words").list.join(", ")))


def flags(results: Results) -> pl.DataFrame:
    """Each topic's `specific_to`, `patchwork` with its `one_source_words`, `taken_over` and `dwindled`.

    A topic that has dwindled is too small for its sources to mean anything, so it is flagged as that alone.
    """
    marked = one_source_words(results.state, results.top_words)
    table = results.topics.join(marked, "topic", "left", maintain_order="left")
    suffixes = map(column_suffix, results.corpus.catalogue.source_columns)
    sources = [pl.when(f"source_specific{suffix}").then(f"major_source{suffix}") for suffix in suffixes]
    return table.with_columns(dwindled=dwindled(results.state)[results.job.grouping.live]).select(
        *("one_source_words", "taken_over", "dwindled"),
        specific_to=pl.when(~pl.col("dwindled")).then(pl.concat_str(sources, separator=", ", ignore_nulls=True)),
        patchwork=pl.col("patchwork") & ~pl.col("dwindled"),
    )


def trend_column(columns: Columns) -> str | None:
    """The column along which the list of topics draws their trends: the first, if it is of dates or numbers."""
    return next((name for name in columns.varied[:1] if groups.along_axis(columns.documents[name])), None)


def sizes(columns: Columns) -> pl.DataFrame:
    """Each `topic`'s `share` of all tokens, that as an `amount`, its mean `document_share`, and its `trend`."""
    shares = columns.results.document_shares
    share = mean_shares(shares, columns.tokens)
    table = {"topic": np.arange(len(share)), "share": share, "amount": share * columns.tokens[shares.known].sum()}
    table["document_share"] = mean_shares(shares, np.ones(len(shares)))
    if (name := trend_column(columns)) is None:
        return pl.DataFrame(table)
    rows = groups.prevalence(shares, columns.tokens, columns.documents[name])
    step = rows["step"].to_numpy() - rows["step"].min()
    trend = np.full((len(share), step.max() + 1), np.nan)
    trend[rows["topic"], step] = rows["share"]
    lines = pl.Series(trend).arr.to_list().list.eval(pl.element().fill_nan(None).round_sig_figs(2))
    return pl.DataFrame(table).with_columns(trend=lines, peak_step=np.nanargmax(trend, axis=1))


def topics(columns: Columns) -> pl.DataFrame:
    """The topics in the order in which they are listed: `names`, `sizes`, `flags`, kind, and place on the map."""
    results = columns.results
    measures = results.topics.select(
        *("tokens", "kind", "rank", "author_entropy", "coherence", "npmi", "repeated_share"),
        searched=pl.col("words").str.split(" "),
        general=pl.col("kind") == "general",
    )
    table = names(results).hstack(measures).hstack(flags(results)).join(sizes(columns), "topic")
    table = table.join(topic_map(results.state), "topic", "left")
    return table.with_columns(pl.col("nearest").fill_null([])).sort("rank")


def topic_metrics(results: Results) -> pl.DataFrame:
    """The source metrics, with a row for each topic and each `source_column` that has two `sources` or more."""
    parts = [
        pl.DataFrame({name: results.topics[name + column_suffix(column)] for name in _METRICS}).with_columns(
            results.topics["topic"],
            source_column=pl.lit(column),
            sources=len(results.corpus.sources(column)),
            equal_sources=2 ** pl.col("author_entropy"),
        )
        for column in results.corpus.catalogue.source_columns
    ]
    return pl.concat(parts).filter(pl.col("sources") > 1, pl.col("author_entropy").is_not_null())


def topic_words(results: Results) -> pl.DataFrame:
    """Each topic's words in each ranking."""
    return ranked_words(results.state, results.top_words, per_topic(results, WORDS, 3), results.shown_words)


def topic_wordings(results: Results) -> pl.DataFrame:
    """For each `topic` and its main sources, the `wording` in which the `source` differs from the rest."""
    table = results.source_words.group_by("topic", "source", maintain_order=True).agg(wording=pl.col("word").head(7))
    return table.filter(pl.int_range(pl.len()).over("topic") < per_topic(results, 6))


def _leaders(shares: Shares, tokens: np.ndarray, most: int) -> pl.DataFrame:
    """Rows ranked `by` the topic's share of their tokens, and by the `amount` of tokens that this makes."""
    rankings = {"share": leading_rows(shares, most), "amount": leading_rows(shares, most, tokens)}
    table = pl.concat(rows.with_columns(by=pl.lit(by)) for by, rows in rankings.items())
    return table.with_columns(amount=table["share"] * tokens[table["row"]])


def occurrences(columns: Columns, by: list[str]) -> Tables:
    """Where each topic occurs: `topic_sources`, `topic_documents`, and `topic_prevalence` `by` some columns."""
    results, corpus = columns.results, columns.results.job.corpus
    sources, most = corpus.sources(), per_topic(results, LEADERS)
    by_source = results.shares_by(sources.of_document, len(sources))
    leading = _leaders(by_source, sources.sum(corpus.prepared.lengths), most)
    documents = _leaders(results.document_shares, columns.tokens, most)
    values = per_topic(results, groups.VALUES)
    parts = [
        groups.prevalence(results.document_shares, columns.tokens, columns.documents[name], values).with_columns(
            by=pl.lit(name)
        )
        for name in by
    ]
    shares = pl.concat([pl.DataFrame(schema={"topic": pl.Int64, "value": pl.String}), *parts], how="diagonal_relaxed")
    tables = {
        "topic_sources": leading.with_columns(source=sources.names.gather(leading["row"])).drop("row"),
        "topic_documents": documents.hstack(columns.describe(documents["row"])).drop("row"),
        "topic_prevalence": shares.with_columns(value=shortened(pl.col("value"))).drop("step", strict=False),
    }
    live = results.page_shares.alpha > 0
    return {name: table.filter(live[table["topic"]]) for name, table in tables.items()}


def topic_passages(results: Results) -> pl.DataFrame:
    """The best passages; where there is no room for one for each topic, those of the first in the list."""
    queries = [PassageQuery(topic) for topic in results.listed["topic"].head(PASSAGES * FULL_TOPICS)]
    return marked_passages(results.job, PassageFinder(results).find_each(queries, per_topic(results, PASSAGES)))
