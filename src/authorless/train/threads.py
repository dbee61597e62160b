"""Sampling on this machine's threads."""

from collections.abc import Mapping

import numpy as np

from authorless import parallel
from authorless.data.arrays import Array, allocate
from authorless.data.state import State
from authorless.settings import TrainSettings
from authorless.train.blocks import Blocks, Layout
from authorless.train.engine import Histograms
from authorless.train.grid import page_groups
from authorless.train.words import WordLayout


class ThreadEngine:
    """An `Engine` that holds every block of the grid."""

    def __init__(self, start: State, settings: TrainSettings) -> None:
        self.corpus, grid = start.corpus, settings.grid or 1
        self.groups = page_groups(self.corpus, grid)
        self.layout = Layout(WordLayout.of(self.corpus.word_counts, grid), grid, settings.topics, settings.seed)
        lengths = [np.diff(group.offsets) for group in self.groups]
        self.blocks = Blocks(self.layout, 0, lengths, parallel.workers().threads)
        loads = ((n, self.corpus.word[group.tokens], start.topic[group.tokens]) for n, group in enumerate(self.groups))
        self.totals = np.sum(list(parallel.each(self.blocks.load, loads, local=True)), axis=0)
        self.blocks.finish_loading()
        for phase in range(grid):
            self.blocks.count_words(phase)

    def sweep(self, number: int, alpha: Array, beta: float) -> None:
        self.blocks.sampler(number, alpha, beta)(0, self.layout.grid, self.totals)

    def histograms(self) -> Histograms:
        return Histograms(*self.blocks.histograms(), self.totals[: self.layout.topics].copy())

    def snapshot(self) -> tuple[Array, Mapping[str, Array]]:
        topic = allocate(len(self.corpus.word), np.uint16)
        calls = (
            (self.corpus.word[group.tokens], np.diff(group.offsets), self.blocks.topics_of(n), topic[group.tokens])
            for n, group in enumerate(self.groups)
        )
        list(parallel.each(self.layout.in_corpus_order, calls, local=True))
        return topic, {}

    def close(self) -> None:
        self.blocks.close()
