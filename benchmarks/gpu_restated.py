"""The GPU's sampling scheme, restated for one CPU core, so that its quality can be measured without a GPU.

It makes the same sums in the same order. The tests show that it gives every token the topic that the real kernels
give it in Numba's simulator.
"""

from dataclasses import replace

import numba
import numpy as np

from authorless.train.draws import two_uniforms
from authorless.train.engine import Histograms
from authorless.train.gpu.pieces import PHASES, WARP, piece_pages, sweep_key
from authorless.train.lanes import LANES
from authorless.train.vectors import load, spread, store


class RestatedEngine:
    """Stands in for `GpuEngine`."""

    def __init__(self, start, settings):
        corpus, width = start.corpus, -(-start.topic_count // WARP) * WARP
        self.start, self.seed, self.topic = start, settings.seed, start.topic.copy()
        self.tables = [np.zeros((rows, width), np.float32) for rows in (len(corpus.vocabulary), corpus.page_count)]
        for table, counts in zip(
            self.tables, (start.priors.with_keywords(start.topic_word).T, start.page_topic), strict=True
        ):
            table[:, : start.topic_count] = counts.toarray()
        self.tokens = piece_pages(corpus.lengths), corpus.offsets, corpus.word, self.topic

    def sweep(self, number, alpha, beta):
        priors = alpha.astype(np.float32), np.float32(beta), np.float32(beta * len(self.tables[0]))
        _sweep(*self.tokens, *self.tables, *priors, sweep_key(self.seed, number), PHASES)

    def histograms(self):
        return Histograms.of(replace(self.start, topic=self.topic))

    def snapshot(self):
        return self.topic.copy()

    def close(self):
        pass


@numba.njit(nogil=True, error_model="numpy")
def _sweep(piece_page, offsets, word, topic, word_topic, page_topic, alpha, beta, beta_sum, key, phases):
    width, drawn = word_topic.shape[1], topic.copy()
    totals, prior, counts = np.zeros(width, np.int64), np.zeros(width, np.float32), np.zeros(width, np.float32)
    sums, upto = np.zeros(width, np.float32), np.zeros(2 * WARP, np.float32)
    for row in word_topic:
        for k in range(width):
            totals[k] += int(row[k])
    for phase in range(phases):
        inverse = np.float32(1) / (totals.astype(np.float32) + beta_sum)
        prior[: len(alpha)] = alpha * inverse[: len(alpha)]
        for piece in range(phase, len(piece_page), phases):
            for k in range(width):
                counts[k] = page_topic[piece_page[piece], k]
            for i in _tokens(piece, piece_page, offsets):
                w, old = word[i], topic[i]
                counts[old] -= 1
                word_topic[w, old] -= 1
                for k in range(0, width, LANES):
                    of_page = load(counts, k) * load(inverse, k) + load(prior, k)
                    weights = (load(word_topic, w * width + k) + spread(beta)) * of_page
                    store(sums, k, weights + (load(sums, k - WARP) if k >= WARP else spread(0)))
                word_topic[w, old] += 1
                drawn[i] = _choose(sums, upto, two_uniforms(key + np.uint64(i)), len(alpha))
                counts[drawn[i]] += 1
        for piece in range(phase, len(piece_page), phases):
            for i in _tokens(piece, piece_page, offsets):
                for k, change in ((topic[i], -1), (drawn[i], 1)):
                    word_topic[word[i], k] += change
                    page_topic[piece_page[piece], k] += change
                    totals[k] += change
                topic[i] = drawn[i]


@numba.njit(inline="always")
def _tokens(piece, piece_page, offsets):
    first, end = offsets[piece_page[piece]], offsets[piece_page[piece] + 1]
    pieces = (end - first + WARP - 1) // WARP
    return range(first + piece % pieces, end, pieces)


@numba.njit(inline="always")
def _choose(sums, upto, uniforms, topics):
    """Choose a lane and a row as the warp does, from running sums down each lane. `upto` starts with zeros."""
    last_row = len(sums) - WARP
    low, high = load(sums, last_row), load(sums, last_row + LANES)
    for distance in (1, 2, 4, 8, 16):
        store(upto, WARP, low)
        store(upto, WARP + LANES, high)
        low, high = low + load(upto, WARP - distance), high + load(upto, WARP + LANES - distance)
    store(upto, WARP, low)
    store(upto, WARP + LANES, high)
    target, below = uniforms[0] * upto[2 * WARP - 1], 0
    for lane in range(WARP, 2 * WARP):
        below += upto[lane] <= target
    new = lane = min(below, topics - 1, WARP - 1)
    target = uniforms[1] * sums[last_row + lane]
    for row in range(0, last_row, WARP):
        new += WARP * (sums[row + lane] <= target)
    return new
