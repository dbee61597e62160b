"""Showing a change at once. Measuring all topics again takes a pass over the tokens, so until that is done the earlier
contents are mended: retired topics and stopped words go, and a topic with new parts gets its shares and
commonest words.
"""

import numpy as np
import polars as pl

from authorless.measure.shares import Shares
from authorless.reports import topic_tables
from authorless.reports.columns import Columns
from authorless.reports.contents import Contents
from authorless.run.job import Job
from authorless.run.results import Results


def one_topic(job: Job, topic: int) -> Results:
    """Results whose shares have one topic's column alone, as number 0. They are quick to pool at any size."""
    target, results = job.grouping.target, Results(job)
    shares = job.page_shares.regrouped(np.where(target == topic, 0, np.where(target < 0, -1, 1)))
    results.page_shares = Shares(shares.own[:, :1], shares.prior, shares.alpha[:1], shares.left)
    return results


def mended(contents: Contents, earlier: Job, job: Job) -> Contents:
    """The contents of an earlier job of the same run, made to show its present steps."""
    tables = dict(contents.tables)
    live, was, now = job.grouping.live, earlier.grouping.target, job.grouping.target
    changed = [topic for topic in live.tolist() if not np.array_equal(was == topic, now == topic)]
    if job.corpus is not earlier.corpus:
        tables = _without_stopped(tables, job)
    stays = pl.col("topic").is_in(np.setdiff1d(live, changed).tolist())
    order = tables["topics"].select("topic", "rank", "nearest")
    tables = {name: table.filter(stays) for name, table in tables.items()}
    if changed:
        words = pl.concat(_commonest_words(job, topic) for topic in changed)
        rows = pl.concat(topic_tables.sizes(Columns(one_topic(job, k))).with_columns(topic=k) for k in changed)
        rows = topic_tables.worded(rows.cast({"topic": pl.Int64}), words).join(order, "topic", "left")
        rows = rows.with_columns(
            pl.col("nearest").fill_null([]),
            tokens=pl.Series([job.trained.topic_tokens[now == k].sum() for k in changed]),
        )
        rankings = [words.with_columns(by=pl.lit(by)) for by in contents.tables["topic_words"]["by"].unique()]
        tables["topics"] = pl.concat([tables["topics"], rows], how="diagonal_relaxed").sort("rank")
        tables["topic_words"] = pl.concat([tables["topic_words"], *rankings], how="diagonal_relaxed")
    nearest = pl.col("nearest").list.filter(pl.element().is_in(live.tolist()))
    tables["topics"] = tables["topics"].with_columns(
        nearest, *(pl.col(c) / pl.sum(c) for c in ("share", "document_share"))
    )
    return Contents(contents.facts | {"provisional": True}, tables)


def _commonest_words(job: Job, topic: int) -> pl.DataFrame:
    counts = job.trained.topic_word[np.flatnonzero(job.grouping.target == topic)].sum(axis=0)
    best = np.argsort(-counts, kind="stable")[: min(topic_tables.WORDS, np.count_nonzero(counts))]
    words = {"word": job.corpus.vocabulary.gather(best), "probability": counts[best] / max(counts.sum(), 1)}
    return pl.DataFrame(words).with_columns(topic=pl.lit(topic, pl.Int64))


def _without_stopped(tables: topic_tables.Tables, job: Job) -> topic_tables.Tables:
    known = job.corpus.vocabulary.implode()
    topics = tables["topics"].with_columns(pl.col("words", "searched").list.filter(pl.element().is_in(known)))
    return tables | {
        "topics": topics.with_columns(key_words=pl.col("words").list.head(topic_tables.NAMING_WORDS)),
        "topic_words": tables["topic_words"].filter(pl.col("word").is_in(known)),
    }
