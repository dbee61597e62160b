"""The GPU's sampling scheme, restated for one CPU core, so that its quality can be measured without a GPU.

It makes the same sums in the same order. The tests show that it gives every token the topic that the real kernels
give it in Numba's simulator.
"""

from dataclasses import replace

import numba
import numpy as np

from authorless.train.engine import Histograms
from authorless.train.gpu.pieces import PHASES, WARP, piece_pages, sweep_key
from authorless.train.inference_kernels import scramble


class RestatedEngine:
    """Stands in for `GpuEngine`."""

    def __init__(self, start, settings):
        corpus, width = start.corpus, -(-start.topic_count // WARP) * WARP
        self.start, self.seed, self.topic = start, settings.seed, start.topic.copy()
        self.tables = [np.zeros((rows, width), np.float32) for rows in (len(corpus.vocabulary), corpus.page_count)]
        for table, counts in zip(self.tables, (start.topic_word.T, start.page_topic), strict=True):
            table[:, : start.topic_count] = counts.toarray()
        self.tokens = piece_pages(corpus.lengths), corpus.offsets, corpus.word, self.topic

    def sweep(self, number, alpha, beta):
        priors = alpha.astype(np.float32), np.float32(beta), np.float32(beta * len(self.tables[0]))
        _sweep(*self.tokens, *self.tables, *priors, sweep_key(self.seed, number), PHASES)

    def histograms(self):
        return Histograms.of(replace(self.start, topic=self.topic))

    def snapshot(self):
        return self.topic.copy(), {}

    def close(self):
        pass


@numba.njit(nogil=True, error_model="numpy")
def _sweep(piece_page, offsets, word, topic, word_topic, page_topic, alpha, beta, beta_sum, key, phases):
    width, drawn = word_topic.shape[1], topic.copy()
    totals, prior, counts = np.zeros(width, np.int64), np.zeros(width, np.float32), np.zeros(width, np.float32)
    sums, upto = np.zeros(width, np.float32), np.zeros(WARP, np.float32)
    for k in topic:
        totals[k] += 1
    for phase in range(phases):
        inverse = np.float32(1) / (totals.astype(np.float32) + beta_sum)
        prior[: len(alpha)] = alpha * inverse[: len(alpha)]
        for piece in range(phase, len(piece_page), phases):
            for k in range(width):
                counts[k] = page_topic[piece_page[piece], k]
            for i in _tokens(piece, piece_page, offsets):
                w, old = word[i], topic[i]
                counts[old] -= 1
                for k in range(width):
                    sums[k] = (word_topic[w, k] + beta) * (counts[k] * inverse[k] + prior[k])
                sums[old] = (word_topic[w, old] - np.float32(1) + beta) * (counts[old] * inverse[old] + prior[old])
                drawn[i] = _choose(sums, upto, scramble(key, i), len(alpha))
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
def _choose(sums, upto, bits, topics):
    """Turn weights into running sums down each lane, then choose a lane and a row as the warp does."""
    last_row = len(sums) - WARP
    for k in range(last_row):
        sums[k + WARP] += sums[k]
    for lane in range(WARP):
        upto[lane] = sums[np.uint64(last_row + lane)]
    for doubling in range(5):
        for lane in range(WARP - 1, (1 << doubling) - 1, -1):
            upto[lane] += upto[lane - (1 << doubling)]
    target = np.float32(bits >> np.uint64(40)) * np.float32(2.0**-24) * upto[WARP - 1]
    below = 0
    for lane in range(WARP):
        below += upto[lane] <= target
    new = lane = min(below, topics - 1, WARP - 1)
    target = np.float32(bits >> np.uint64(16) & np.uint64(0xFFFFFF)) * np.float32(2.0**-24) * sums[last_row + lane]
    for row in range(0, last_row, WARP):
        new += WARP * (sums[row + lane] <= target)
    return new
