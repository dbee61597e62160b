"""What is measured on a single run."""

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import ranks_in_rows, rows_of, tally
from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.measure.coherence import coherence, npmi
from authorless.measure.distinctive import one_source_bits
from authorless.measure.sources import shuffled_reference, source_metrics, word_entropy
from authorless.measure.words import top_words
from authorless.reports.columns import Columns
from authorless.run.job import Job
from authorless.run.results import Results

LEADERS = 5


def topic_measures(state: State, seed: int) -> pl.DataFrame:
    """A row for each topic that has tokens. In `words`, a star follows those that are one source's within it."""
    marks = pl.Series(word_entropy(state) < one_source_bits(len(state.corpus.sources())))
    marks = marks.replace_strict({True: "*", False: ""})
    words = (
        top_words(state).with_columns(pl.col("word") + marks).group_by("topic").agg(words=pl.col("word").str.join(" "))
    )
    measures = {"coherence": coherence(state), "npmi": npmi(state)}
    parts = [source_metrics(state), shuffled_reference(state, seed=seed), pl.DataFrame(measures, nan_to_null=True)]
    for column in state.corpus.catalogue.source_columns[1:]:
        parts.append(source_metrics(state, column).select(pl.all().name.suffix(f"_{column}")))
    table = pl.DataFrame({"topic": np.arange(state.topic_count), "tokens": state.topic_tokens})
    return table.hstack([column for part in parts for column in part]).join(words, on="topic", maintain_order="left")


def losses(before: Corpus, after: Corpus) -> pl.DataFrame:
    """The shares of tokens and of word types that a treatment costs, pages that it made too short included."""
    shares = {
        "tokens_removed": 1 - len(after.word) / len(before.word),
        "types_removed": 1 - len(after.vocabulary) / len(before.vocabulary),
    }
    return pl.DataFrame([shares])


def leaders(job: Job) -> pl.DataFrame:
    """The sources and the works with most tokens of each topic, thinned ones included."""
    corpus, results = job.corpus, Results(job)
    by_page = sparse.diags_array(corpus.prepared.lengths.astype(float)) @ results.page_shares.own
    sources, works = corpus.sources(), Columns(results).describe(np.arange(len(corpus.documents)))["title"]
    listed = []
    for column, of_page, names in (("sources", sources.of_page, sources.names), ("works", corpus.page_document, works)):
        members = tally(of_page, np.arange(corpus.page_count), (len(names), corpus.page_count))
        listed.append(_largest((members @ by_page).T.tocsr(), names, f"top_{column}"))
    return listed[0].join(listed[1], on="topic", how="right", maintain_order="right").select("topic", "^top_.*$")


def _largest(by_topic: sparse.csr_array, names: pl.Series, column: str) -> pl.DataFrame:
    ranks, topics = ranks_in_rows(by_topic), rows_of(by_topic)
    top = ranks < LEADERS
    percent = np.rint(100 * by_topic.data[top] / by_topic.sum(axis=1)[topics[top]]).astype(int)
    rows = {"topic": topics[top].astype(np.int64), "rank": ranks[top], "name": names.gather(by_topic.indices[top])}
    table = pl.DataFrame(rows | {"percent": percent}).sort("topic", "rank")
    return table.group_by("topic", maintain_order=True).agg(
        pl.format("{} ({}%)", "name", "percent").str.join("; ").alias(column)
    )
