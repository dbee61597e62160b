"""How a model's tokens are ordered for sampling, and how they are put back in the corpus's order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, offsets_of
from authorless.data.corpus import Corpus, Shard
from authorless.runtime import parallel
from authorless.settings import ComputeSettings, TrainSettings
from authorless.train.cpu.words import WordLayout


@dataclass(frozen=True)
class GridLayout:
    """What every machine knows of the whole model."""

    words: WordLayout
    grid: int
    topics: int
    seed: int

    @classmethod
    def of(cls, corpus: Corpus, settings: TrainSettings) -> "GridLayout":
        """The layout for settings that have a grid."""
        grid = settings.grid or 1
        return cls(WordLayout.of(corpus.word_counts, grid), grid, settings.topics, settings.seed)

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
