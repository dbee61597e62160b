"""Sampling on this machine's threads."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from authorless.compiled import kernel
from authorless.data.arrays import Array, offsets_of
from authorless.data.state import State
from authorless.settings import TrainSettings
from authorless.train.engine import Histogram, Histograms
from authorless.train.grid import cut
from authorless.train.vectors import LANES, count_at_most, lane, load, running_sum, spread, store


@kernel
def sample(word, page, topic, word_topic, page_topic, totals, alpha, beta, beta_sum, uniform):  # type: ignore
    width, current = len(alpha), -1
    share, sums = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for i in range(len(word)):
        counts, row, old = word_topic[word[i]], page_topic[page[i]], topic[i]
        if word[i] != current:
            current = word[i]
            for k in range(0, width, LANES):
                store(share, k, (load(counts, k) + spread(beta)) / (load(totals, k) + spread(beta_sum)))
        counts[old] -= 1
        row[old] -= 1
        totals[old] -= 1
        share[old] = (np.float32(counts[old]) + beta) / (np.float32(totals[old]) + beta_sum)
        mass = spread(0)
        for k in range(0, width, LANES):
            mass = mass + load(share, k) * (load(row, k) + load(alpha, k))
            store(sums, k, mass)
        upto = running_sum(mass)
        new = min(count_at_most(upto, spread(uniform[i, 0] * lane(upto, LANES - 1))), LANES - 1)
        column = new
        rest = uniform[i, 1] * sums[width - LANES + column]
        for k in range(0, width - LANES, LANES):
            new += LANES * (sums[k + column] <= rest)
        if alpha[new] == 0:
            new = old
        topic[i] = new
        counts[new] += 1
        row[new] += 1
        totals[new] += 1
        share[new] = (np.float32(counts[new]) + beta) / (np.float32(totals[new]) + beta_sum)


class ThreadEngine:
    """Samples the blocks of each diagonal side by side."""

    def __init__(self, start: State, settings: TrainSettings, threads: int) -> None:
        corpus, grid = start.corpus, settings.grid or 1
        self.grid, self.seed, self.topics, self.pool = grid, settings.seed, settings.topics, ThreadPoolExecutor(threads)
        page = np.repeat(np.arange(corpus.page_count, dtype=np.uint32), corpus.lengths)
        page_group, word_group = (
            np.repeat(np.arange(grid), np.diff(cut(offsets, grid)))
            for offsets in (corpus.offsets, offsets_of(corpus.word_counts))
        )
        self.order = np.argsort(page_group[page] * len(word_group) + corpus.word, kind="stable")
        self.edges = offsets_of(np.bincount(page_group[page] * grid + word_group[corpus.word], minlength=grid**2))
        self.word, self.page, self.topic = corpus.word[self.order], page[self.order], start.topic[self.order]
        width = -(-self.topics // LANES) * LANES
        self.word_topic, self.page_topic = (np.zeros((len(of), width), np.int32) for of in (word_group, page_group))
        np.add.at(self.word_topic, (self.word, self.topic), 1)
        np.add.at(self.page_topic, (self.page, self.topic), 1)
        self.totals = self.word_topic.sum(0, dtype=np.int32)

    def sweep(self, number: int, alpha: Array, beta: float) -> None:
        padded = np.zeros(len(self.totals), np.float32)
        padded[: self.topics] = alpha
        priors = padded, np.float32(beta), np.float32(beta * len(self.word_topic))

        def run(block: int) -> Array:
            span, totals = slice(self.edges[block], self.edges[block + 1]), self.totals.copy()
            uniform = np.random.default_rng([self.seed, number, block]).random((span.stop - span.start, 2), np.float32)
            tokens = self.word[span], self.page[span], self.topic[span]
            sample(*tokens, self.word_topic, self.page_topic, totals, *priors, uniform)
            return totals - self.totals

        for diagonal in range(self.grid):
            blocks = [i * self.grid + (i + diagonal) % self.grid for i in range(self.grid)]
            self.totals += sum(self.pool.map(run, blocks) if self.grid > 1 else map(run, blocks))

    def histograms(self) -> Histograms:
        pages, words = (Histogram.of(np.nonzero(t)[1], t[t > 0]) for t in (self.page_topic, self.word_topic))
        return Histograms(pages, words, self.totals[: self.topics].astype(np.int64))

    def snapshot(self) -> tuple[Array, Mapping[str, Array]]:
        topic = np.empty_like(self.topic)
        topic[self.order] = self.topic
        return topic, {}

    def close(self) -> None:
        self.pool.shutdown(cancel_futures=True)
