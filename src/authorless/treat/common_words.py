"""Thinning by frequency, which keeps common words from filling every topic and deletes none of them."""

import numpy as np

from authorless.data.arrays import Array, uniforms
from authorless.data.corpus import Corpus
from authorless.data.fates import Fate, drop_tokens
from authorless.runtime import parallel

STREAM = 0xC0_3303


def common_rates(counts: Array, ratio: float) -> Array:
    """Each word's chance of losing a token: 1 − √(t / n) for a count n above t (Mikolov et al. 2013).

    t is `ratio` times the count of the median token's word. It follows the corpus, so a small vocabulary, in which
    every word is frequent, loses no more than a large one.

    >>> common_rates(np.array([40, 5, 5, 5, 5, 5, 5, 5, 5, 5]), 2).tolist()[:2]
    [0.5, 0.0]
    """
    rising = np.sort(counts)
    threshold = ratio * rising[np.searchsorted(np.cumsum(rising), counts.sum() / 2)]
    return 1 - np.sqrt(threshold / np.maximum(counts, threshold))


def thin_common_words(corpus: Corpus, ratio: float, protected: Array | None = None) -> Corpus:
    """Drop tokens at their `common_rates`, except of the words of `corpus.prepared` that `protected` marks.

    The draws take no seed, so that all runs on a corpus begin with the same tokens.
    """
    if not len(corpus.word):
        return corpus
    rates = common_rates(corpus.word_counts, ratio)
    if protected is not None:
        rates[np.isin(np.arange(len(rates)), corpus.renamed[protected])] = 0
    calls = (
        (corpus.fate[whole.tokens], corpus.word[own.tokens], own.tokens.start, rates)
        for whole, own in corpus.beside_prepared()
    )
    return corpus.with_fates(parallel.each(_draw, calls))


def _draw(fate: Array, word: Array, start: int, rates: Array) -> Array:
    return drop_tokens(fate, uniforms(0, STREAM, start, len(word)) < rates[word], Fate.COMMON)
