"""How a model's tokens are ordered for sampling, and how they are put back in the corpus's order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, offsets_of
from authorless.data.corpus import Corpus, Shard
from authorless.data.state import State
from authorless.runtime import parallel
from authorless.settings import ComputeSettings, TrainSettings
from authorless.train.cpu.pages import PageLayout
from authorless.train.cpu.words import WordLayout


@dataclass(frozen=True)
class GridLayout:
    """What every machine knows of the whole model."""

    words: WordLayout
    pages: PageLayout
    grid: int
    topics: int
    seed: int
    keywords: sparse.csr_array  # the pseudo-counts s_kw, which the word table holds beside the tokens

    @classmethod
    def of(cls, start: State, settings: TrainSettings) -> "GridLayout":
        """The layout for settings that have a grid."""
        grid, counts = settings.grid or 1, start.corpus.word_counts
        keywords = start.priors.with_keywords(sparse.csr_array((settings.topic_count, len(counts)), dtype=np.int64))
        words = WordLayout.of(counts, grid, keywords.sum(axis=0))
        pages = PageLayout.of(start.corpus.lengths, start.topic_count)
        return cls(words, pages, grid, start.topic_count, settings.seed, keywords)

    @property
    def keyword_totals(self) -> Array:
        """s_k, in whole vectors."""
        return np.pad(self.keywords.sum(axis=1), (0, self.pages.width - self.topics))

    def by_word(self, word: Array, lengths: Array, values: Array) -> sparse.csc_array:
        """Sort a value for each token of a page group by word, and then by page, in linear time."""
        offsets = offsets_of(lengths).astype(sparse.get_index_dtype(maxval=len(word)))
        shape = len(lengths), len(self.words.position)
        return sparse.csr_array((values, self.words.position[word], offsets), shape).tocsc()

    def restore(self, corpus: Corpus, groups: list[Shard], by_word: Iterable[Array], topic: Array) -> None:
        """Fill `topic` in corpus order, from each page group's topics as they are sorted by word."""

        def restore_group(group: Shard, values: Array) -> None:
            places = np.arange(len(values), dtype=sparse.get_index_dtype(maxval=len(values)))
            topic[group.tokens][self.by_word(corpus.word[group.tokens], np.diff(group.offsets), places).data] = values

        self.each_group(restore_group, zip(groups, by_word, strict=True))

    def each_group(self, function: Callable[..., Any], calls: Iterable[tuple[Any, ...]]) -> list[Any]:
        """Make a call for each page group. Sorting one takes twice the memory of holding it, so few go at once."""
        with parallel.using(ComputeSettings(threads=min(parallel.workers().threads, max(self.grid // 8, 2)))):
            return list(parallel.each(function, calls, local=True))
