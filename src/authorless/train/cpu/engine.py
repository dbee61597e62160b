"""Sampling on this machine's threads."""

import numpy as np

from authorless.data.arrays import Array, allocate, release_mapped
from authorless.data.state import State
from authorless.runtime import parallel
from authorless.settings import TrainSettings
from authorless.train.cpu.blocks import Blocks
from authorless.train.cpu.layout import GridLayout
from authorless.train.engine import Histograms
from authorless.train.grid import page_groups


class ThreadEngine:
    """An `Engine` that holds every block of the grid."""

    def __init__(self, start: State, settings: TrainSettings) -> None:
        self.corpus, self.layout = start.corpus, GridLayout.of(start, settings)
        self.groups = page_groups(self.corpus, self.layout.grid)
        lengths = [np.diff(group.offsets) for group in self.groups]
        self.blocks = Blocks(self.layout, 0, lengths, parallel.workers().threads)
        loads = ((n, self.corpus.word[group.tokens], start.topic[group.tokens]) for n, group in enumerate(self.groups))
        self.totals = np.sum(self.layout.each_group(self.blocks.load, loads), axis=0) + self.layout.keyword_totals
        release_mapped()  # the blocks have all that sampling needs
        self.blocks.finish_loading()
        for phase in range(self.layout.grid):
            self.blocks.count_words(phase)

    def sweep(self, number: int, alpha: Array, beta: float) -> None:
        self.blocks.sampler(number, alpha, beta)(0, self.layout.grid, self.totals)

    def histograms(self) -> Histograms:
        return Histograms(*self.blocks.histograms(), self.totals[: self.layout.topics].copy())

    def snapshot(self) -> Array:
        topic = allocate(len(self.corpus.word), np.uint16)
        self.layout.restore(self.corpus, self.groups, map(self.blocks.topics_of, range(self.layout.grid)), topic)
        return topic

    def close(self) -> None:
        self.blocks.close()
