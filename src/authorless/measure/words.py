"""Each topic's top words."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, look_up
from authorless.data.state import State

TOP_WORDS = 20


@dataclass(frozen=True)
class TopWords:
    """Topic by topic, the best first: each top word's topic, rank from 0, vocabulary index and count."""

    topic: Array
    rank: Array
    word: Array
    count: Array
    shape: tuple[int, int]  # topics, words in the vocabulary

    @classmethod
    def of(cls, state: State, top: int = TOP_WORDS) -> "TopWords":
        """Up to `top` words with a token in each topic. As in Mallet, a tie goes to the word that appears later."""
        counts, first_seen, lists = state.topic_word, state.corpus.first_seen, []
        for start, end in pairwise(counts.indptr):
            row = counts.data[start:end]
            entries = start + np.flatnonzero(row >= (np.partition(row, -top)[-top] if len(row) > top else 0))
            lists.append(entries[np.lexsort((-first_seen[counts.indices[entries]], -counts.data[entries]))[:top]])
        return cls.listed(counts, lists)

    @classmethod
    def listed(cls, counts: sparse.csr_array, lists: list[Array]) -> "TopWords":
        """The words at some stored entries of a table of topics by words, with a list of entries for each topic."""
        sizes, chosen = [len(entries) for entries in lists], np.concatenate(lists)
        topic, rank = np.repeat(np.arange(len(lists)), sizes), np.concatenate([np.arange(size) for size in sizes])
        return cls(topic, rank, counts.indices[chosen], counts.data[chosen], counts.shape)

    def find(self, topic: Array, word: Array) -> Array:
        """For some tokens, the index here of their topic and word, or −1 if the word is not a top word of it."""
        table = sparse.csr_array((np.arange(1, len(self.word) + 1), (self.topic, self.word)), shape=self.shape)
        return look_up(table, topic, word) - 1

    def by_topic(self, values: Array, missing: float = -1) -> Array:
        """Lay out a value for each top word as a table of topics by ranks."""
        table = np.full((self.shape[0], self.rank.max(initial=0) + 1), missing)
        table[self.topic, self.rank] = values
        return table


def exclusivity(state: State, top: TopWords) -> Array:
    """φ_kw / Σ_j φ_jw for each top word: 1 if no other topic uses it."""
    own, floor = state.priors.sparse_phi(state.topic_word)
    return (look_up(own, top.topic, top.word) + floor[top.topic]) / (own.sum(axis=0) + floor.sum())[top.word]


def top_words(state: State, top: int | TopWords = TOP_WORDS) -> pl.DataFrame:
    """A row for each top word: `topic`, `rank` from 1, `word`, `count`, `probability` (unsmoothed), `exclusivity`."""
    words = top if isinstance(top, TopWords) else TopWords.of(state, top)
    return pl.DataFrame(
        {
            "topic": words.topic.astype(np.int64),
            "rank": words.rank + 1,
            "word": state.corpus.vocabulary.gather(words.word),
            "count": words.count,
            "probability": words.count / state.topic_tokens[words.topic],
            "exclusivity": exclusivity(state, words),
        }
    )


def first_words(column: str, most: int) -> pl.Expr:
    """The first few of the words that a column lists between spaces."""
    return pl.col(column).str.split(" ").list.head(most).list.join(" ")
