"""How often each source used a word before subsampling, against the fitted distribution: the paper's Figure 2."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, positions, ranks_in_rows, rows_of, tally, total, with_entries
from authorless.data.corpus import Corpus, Fate, Shard
from authorless.data.state import State
from authorless.runtime import parallel
from authorless.settings.treatment_names import Treatment
from authorless.treat.rates import Usage, gamma_quantile, leave_one_out_cutoffs

PER = 10_000  # rates are per so many tokens
MOST_SOURCES = 40  # for one word


class SourceRates(NamedTuple):
    """Rates are per `PER` tokens of a source.

    Attributes:
        words: `word`, the number of its `users`, the `mean` and standard `deviation` of the gamma fitted to its rates,
            the `cutoff`, and the `source_column`.
        sources: for each word's heaviest users, `word`, `source`, `count`, `rate`, the uses `removed` by subsampling,
            the share `lost` that those are, and the `source_column`.
    """

    words: pl.DataFrame
    sources: pl.DataFrame


def current_names(corpus: Corpus, words: pl.Series) -> pl.Series:
    """What some prepared words are called after stemming. One that is gone keeps its name."""
    return corpus.vocabulary.gather(pl.Series(corpus.index_of(words)).replace(-1, None)).fill_null(words)


def _counts_before_thinning(corpus: Corpus, words: pl.Series, source_column: str) -> sparse.csr_array:
    """Sources by words. A last column has all other words."""
    prepared, sources = corpus.prepared, corpus.sources(source_column)
    column = positions(current_names(corpus, prepared.vocabulary), words)
    # A page that was too short from the start was never subsampled; one that subsampling made short was.
    row = np.where(prepared.lengths >= corpus.preparation.min_tokens, sources.of_page, -1)
    asked, shape = column >= 0, (len(sources), len(words) + 1)

    def count(shard: Shard) -> sparse.csr_array:
        fate, word = corpus.fate[shard.tokens], prepared.word[shard.tokens]
        counted = (fate != np.uint8(Fate.STOPPED)) & (fate != np.uint8(Fate.DUPLICATE))
        ours, of_page = counted & asked[word], row[shard.pages]
        others = np.bincount(of_page + 1, shard.count(counted & ~ours), len(sources) + 1)[1:].astype(np.int64)
        last = sparse.csr_array((others, (np.arange(len(others)), np.full(len(others), len(words)))), shape=shape)
        return tally(np.repeat(of_page, shard.count(ours)), column[word[ours]], shape) + last

    return total(parallel.each(count, zip(prepared.shards), local=True))


def _losses(corpus: Corpus, removed: pl.DataFrame, source_column: str) -> pl.DataFrame:
    """The tokens `removed` from each source and word, in all rounds of subsampling and all forms of a stem."""
    rates = removed.filter(source_column=source_column)
    return (
        rates.with_columns(word=current_names(corpus, rates["word"])).group_by("source", "word").agg(pl.sum("removed"))
    )


def _fit(usage: Usage, heaviest: Array, treatment: Treatment) -> tuple[Array, Array, Array]:
    """Mean, variance and cut-off for each word's heaviest user. The cut-off is NaN where no formula gives it."""
    word, unknown = usage.word[heaviest], np.full(np.count_nonzero(heaviest), np.nan)
    if usage.sources < 2:
        return unknown, unknown, unknown
    if treatment.method in ("cp", "c", "af", "none"):
        mean, variance = usage.mean[word], usage.variance[word]
        return mean, variance, unknown if treatment.method == "af" else gamma_quantile(mean, variance, treatment.level)
    mean, variance = (moment[heaviest] for moment in usage.among_others())
    cutoff = leave_one_out_cutoffs(usage, treatment.level, heaviest)[heaviest] if treatment.method == "loo" else unknown
    return mean, variance + mean / usage.size[heaviest], cutoff


def word_rates(
    corpus: Corpus, removed: pl.DataFrame, treatment: Treatment, words: pl.Series, rows: int, column: str = "source"
) -> SourceRates:
    """The rates of some words in a source column, with as many sources for each as fit in so many `rows`.

    For the paper's treatments the gamma is fitted to all sources. For ours it is the one that the word's heaviest
    user was tested against, which leaves that source out. Where no formula gives the cut-off, it is the rate that
    thinning leaves to the heaviest user of those thinned.
    """
    counts = _counts_before_thinning(corpus, words, column)
    with np.errstate(invalid="ignore"):  # with no known source there is no mean
        usage = Usage(counts)
    by_word = with_entries(usage.counts, np.arange(usage.counts.nnz)).T.tocsr()
    ranks = np.empty(by_word.nnz, np.int64)
    ranks[by_word.data] = ranks_in_rows(with_entries(by_word, usage.frequency[by_word.data]))
    asked = usage.word < len(words)
    most = min(int(np.count_nonzero(np.bincount(ranks[asked]).cumsum() <= rows)), MOST_SOURCES)
    listed, heaviest = by_word.data[(asked & (ranks < most))[by_word.data]], asked & (ranks == 0)
    columns = {
        "word": words.gather(usage.word[listed]),
        "source": corpus.sources(column).names.gather(rows_of(usage.counts)[listed]),
        "count": usage.counts.data[listed],
        "rate": usage.frequency[listed] * PER,
    }
    sources = pl.DataFrame(columns).join(_losses(corpus, removed, column), ["source", "word"], "left")
    sources = sources.with_columns(pl.col("removed").fill_null(0)).with_columns(
        lost=pl.col("removed") / pl.col("count"), source_column=pl.lit(column)
    )
    sources = sources.sort("word", "rate", "source", descending=[False, True, False])
    left = (pl.col("rate") * (1 - pl.col("lost"))).first()
    effective = sources.filter(pl.col("lost") > 0).group_by("word").agg(effective=left)
    mean, variance, cutoff = _fit(usage, heaviest, treatment)
    fitted = {"mean": mean * PER, "deviation": np.sqrt(variance) * PER, "cutoff": cutoff * PER}
    table = (
        pl.DataFrame({"word": words, "users": usage.users[:-1]})
        .filter(pl.col("users") > 0)
        .join(pl.DataFrame({"word": words.gather(usage.word[heaviest]), **fitted}, nan_to_null=True), "word", "left")
        .join(effective, "word", "left")
        .with_columns(pl.col("cutoff").fill_null(pl.col("effective")))
    )
    return SourceRates(table.drop("effective").with_columns(source_column=pl.lit(column)).sort("word"), sources)


def word_topics(state: State, words: pl.Series, most: int) -> pl.DataFrame:
    """Each word's main topics, best first: `word`, `topic`, `count`, and that as a `share` of the word's tokens."""
    index = positions(words, state.corpus.vocabulary)
    counts = state.topic_word[:, index[index >= 0]].T.tocsr()
    row, ranks = rows_of(counts), ranks_in_rows(counts)
    chosen = np.flatnonzero(ranks < most)
    chosen = chosen[np.lexsort((ranks[chosen], row[chosen]))]
    return pl.DataFrame(
        {
            "word": words.filter(index >= 0).gather(row[chosen]),
            "topic": counts.indices[chosen].astype(np.int64),
            "count": counts.data[chosen],
            "share": counts.data[chosen] / counts.sum(axis=1)[row[chosen]],
        }
    )
