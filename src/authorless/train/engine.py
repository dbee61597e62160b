"""What the training loop asks of whatever does the sampling: threads, a GPU or a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, rows_of
from authorless.data.corpus import SHARD_TOKENS
from authorless.data.priors import Priors
from authorless.data.state import State


@dataclass(frozen=True)
class Histogram:
    """The non-zero counts of a table, by how often each occurs: `times[i]` cells of `topic[i]` hold `count[i]`."""

    topic: Array
    count: Array
    times: Array

    @classmethod
    def of(cls, topic: Array, count: Array, times: Array | None = None) -> "Histogram":
        """Merge and sort entries that come in any order, so that sums over them are the same however they came."""
        keys, index = np.unique(count.astype(np.int64) << 16 | topic, return_inverse=True)
        return cls(keys & 0xFFFF, keys >> 16, np.bincount(index, times, len(keys)).astype(np.int64))

    @classmethod
    def merged(cls, parts: Sequence["Histogram"]) -> "Histogram":
        """The histogram of a table, from those of its parts."""
        return cls.of(*map(np.concatenate, zip(*((part.topic, part.count, part.times) for part in parts), strict=True)))


@dataclass(frozen=True)
class Histograms:
    """All that the likelihood and the priors' updates need to know of a state.

    Attributes:
        page_topic: of n_dk.
        word_topic: of n_kw + s_kw, with the keywords' pseudo-counts. Its topics are not used, and may all be 0.
        topic_tokens: n_k + s_k.
    """

    page_topic: Histogram
    word_topic: Histogram
    topic_tokens: Array

    @classmethod
    def of(cls, state: State) -> "Histograms":
        """Count a state afresh."""
        pages, words = state.page_topic, state.priors.with_keywords(state.topic_word)
        return cls(_in_parts(pages.indices, pages.data), _in_parts(rows_of(words), words.data), words.sum(axis=1))

    def of_words(self, priors: Priors) -> tuple[Histogram, Histogram]:
        """The histograms of the word table's cells and of its totals, whatever their topic.

        Pseudo-counts also enter by themselves, with negative `times`. A sum of f(count) − f(0) over either histogram is
        then that of f(n + s) − f(s), as it must be for a prior of β + s.
        """
        cells, totals = self.word_topic, self.topic_tokens
        own = sparse.csr_array((0, 0), dtype=np.int64) if priors.keywords is None else priors.keywords
        return _less(cells.count, cells.times, own.data), _less(totals, np.ones_like(totals), own.sum(axis=1))


def _less(count: Array, times: Array, taken: Array) -> Histogram:
    count = np.concatenate([count, taken])
    return Histogram.of(np.zeros(len(count), np.int64), count, np.concatenate([times, np.full(len(taken), -1)]))


def _in_parts(topic: Array, count: Array) -> Histogram:
    """Sorting a whole table at once would take several times its memory."""
    parts = (slice(start, start + SHARD_TOKENS) for start in range(0, max(len(count), 1), SHARD_TOKENS))
    return Histogram.merged([Histogram.of(topic[part], count[part]) for part in parts])


class Engine(Protocol):
    """A sampler, made from a starting `State`, which it leaves untouched, and `TrainSettings` that have a grid."""

    def sweep(self, number: int, alpha: Array, beta: float) -> None:
        """Draw every token's topic once. Sweeps count from 1; the seed and `number` fix all random choices."""

    def histograms(self) -> Histograms:
        """Summarise the current counts."""

    def snapshot(self) -> Array:
        """A new array of the topics in corpus order. With the priors, they are all that it takes to go on."""

    def close(self) -> None:
        """Give back threads and memory."""
