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


class WordRates(NamedTuple):
    """Rates are per `PER` tokens of a source.

    Attributes:
        words: `word`, its `count`, the number of `sources` that use it, the `mean` and standard `deviation` of the
            gamma fitted to its rates, and the `cutoff`.
        sources: for each word's heaviest users, `word`, `source`, `count`, `rate` and `stop_rate`.
    """

    words: pl.DataFrame
    sources: pl.DataFrame


def current_names(corpus: Corpus, words: pl.Series) -> pl.Series:
    """What some prepared words are called after stemming. One that is gone keeps its name."""
    return corpus.vocabulary.gather(pl.Series(corpus.index_of(words)).replace(-1, None)).fill_null(words)


def _counts_before_thinning(corpus: Corpus, words: pl.Series) -> sparse.csr_array:
    """Sources by words. A last row has the tokens of no known source, and a last column all other words."""
    prepared, sources = corpus.prepared, corpus.sources()
    shape = len(sources) + 1, len(words) + 1
    column = positions(current_names(corpus, prepared.vocabulary), words) % shape[1]
    # A page that was too short from the start was never subsampled; one that subsampling made short was.
    row = np.where(prepared.lengths >= corpus.preparation.min_tokens, sources.of_page % shape[0], -1)

    def count(shard: Shard) -> sparse.csr_array:
        fate, source = corpus.fate[shard.tokens], shard.spread(row)
        source[(fate == Fate.STOPPED) | (fate == Fate.DUPLICATE)] = -1
        return tally(source, column[prepared.word[shard.tokens]], shape)

    return total(parallel.each(count, zip(prepared.shards), local=True))


def _stop_rates(corpus: Corpus, removed: pl.DataFrame) -> pl.DataFrame:
    """One rate for each source and word: rates applied in turn compound, and of merged words the highest holds."""
    rates = removed.filter(pl.col("source_column") == "source")
    rates = rates.group_by("source", "word").agg(stop_rate=1 - (1 - pl.col("stop_rate")).product())
    return rates.with_columns(word=current_names(corpus, rates["word"])).group_by("source", "word").max()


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


def word_rates(corpus: Corpus, removed: pl.DataFrame, treatment: Treatment, words: pl.Series, rows: int) -> WordRates:
    """The rates of some words in the first source column, with as many sources for each as fit in so many `rows`.

    For the paper's treatments the gamma is fitted to all sources. For ours it is the one that the word's heaviest
    user was tested against, which leaves that source out. Where no formula gives the cut-off, it is the rate that
    thinning leaves to the heaviest user of those thinned.
    """
    counts = _counts_before_thinning(corpus, words)
    with np.errstate(invalid="ignore"):  # with no known source there is no mean
        usage = Usage(counts[:-1])
    by_word = with_entries(usage.counts, np.arange(usage.counts.nnz)).T.tocsr()
    ranks = np.empty(by_word.nnz, np.int64)
    ranks[by_word.data] = ranks_in_rows(with_entries(by_word, usage.frequency[by_word.data]))
    asked = usage.word < len(words)
    most = min(int(np.count_nonzero(np.bincount(ranks[asked]).cumsum() <= rows)), MOST_SOURCES)
    listed, heaviest = by_word.data[(asked & (ranks < most))[by_word.data]], asked & (ranks == 0)
    columns = {
        "word": words.gather(usage.word[listed]),
        "source": corpus.sources().names.gather(rows_of(usage.counts)[listed]),
        "count": usage.counts.data[listed],
        "rate": usage.frequency[listed] * PER,
    }
    sources = pl.DataFrame(columns).join(_stop_rates(corpus, removed), ["source", "word"], "left")
    sources = sources.with_columns(pl.col("stop_rate").fill_null(0))
    sources = sources.sort("word", "rate", "source", descending=[False, True, False])
    left = (pl.col("rate") * (1 - pl.col("stop_rate"))).first()
    effective = sources.filter(pl.col("stop_rate") > 0).group_by("word").agg(effective=left)
    mean, variance, cutoff = _fit(usage, heaviest, treatment)
    fitted = {"mean": mean * PER, "deviation": np.sqrt(variance) * PER, "cutoff": cutoff * PER}
    table = (
        pl.DataFrame({"word": words, "count": counts.sum(axis=0)[:-1], "sources": usage.users[:-1]})
        .join(pl.DataFrame({"word": words.gather(usage.word[heaviest]), **fitted}, nan_to_null=True), "word", "left")
        .join(effective, "word", "left")
        .with_columns(pl.col("cutoff").fill_null(pl.col("effective")))
    )
    return WordRates(table.drop("effective").sort("count", "word", descending=[True, False]), sources)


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
