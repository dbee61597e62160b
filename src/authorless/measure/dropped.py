"""The account of every word that lost tokens on the way to the model."""

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus, Fate
from authorless.runtime import parallel

# By the names of the steps in `Preparation.dropped`.
_STEP_REASONS = {
    "function_words": "function word",
    "vocabulary": "not in the vocabulary",
    "min_word_length": "too short",
    "max_doc_share": "on too many pages",
    "min_docs": "too rare",
}
FATE_REASONS = {
    Fate.DUPLICATE: "repeated text",
    Fate.STOPPED: "stop list",
    Fate.COMMON: "common, so thinned",
    Fate.SHORT: "on a short page",
}
_SCHEMA = pl.Schema({"word": pl.String, "removed": pl.Int64, "reason": pl.String})


def dropped_words(corpus: Corpus) -> pl.DataFrame:
    """A row for each word that lost tokens to anything but a source's subsampling, the largest loss first.

    `count` is its tokens in the input, and `removed` those that are not trained on. If there is more than one
    `reason`, they are joined by semicolons, the largest first. A model that did not store what its limits dropped
    lists only the words that were on too many pages, without numbers.
    """
    prepared = corpus.prepared
    left_out = prepared.left_out
    if left_out is None:
        common = prepared.preparation.common_words
        left_out = pl.DataFrame([(word, None, "max_doc_share") for word in common], _SCHEMA, orient="row")
    left_out = left_out.with_columns(pl.col("reason").replace(_STEP_REASONS))
    by_fate = tokens_by_fate(corpus)
    words = prepared.vocabulary.to_frame("word")
    treated = (
        words.with_columns(removed=by_fate[fate], reason=pl.lit(reason)) for fate, reason in FATE_REASONS.items()
    )
    losses = pl.concat(
        [left_out.with_columns(count="removed"), pl.concat(treated).filter(pl.col("removed") > 0)], how="diagonal"
    )
    table = (
        losses.sort("removed", "reason", descending=[True, False])
        .group_by("word")
        .agg(pl.sum("count", "removed"), pl.col("reason").str.join("; "))
        .join(words.with_columns(prepared=by_fate.sum(axis=0)), on="word", how="left")
        .select("word", pl.col("count") + pl.col("prepared").fill_null(0), "removed", "reason")
        .with_columns(pl.col("count", "removed").replace(0, None))
    )
    return table.sort("removed", "word", descending=[True, False])


def tokens_by_fate(corpus: Corpus) -> Array:
    """Counts of tokens, as a table of fates by the words of the prepared corpus."""
    prepared = corpus.prepared
    calls = ((corpus.fate[s.tokens], prepared.word[s.tokens], len(prepared.vocabulary)) for s in prepared.shards)
    by_fate = np.zeros((len(Fate), len(prepared.vocabulary)), np.int64)
    for counts in parallel.each(_count_fates, calls):
        by_fate += counts
    return by_fate


def _count_fates(fate: Array, word: Array, width: int) -> Array:
    return np.bincount(fate.astype(np.int64) * width + word, minlength=len(Fate) * width).reshape(len(Fate), width)
