"""Stop rates: the chance that a token of some word is dropped from some source.

Every function takes a sparse table of counts, sources by words, and returns a value for each of its stored entries.
"""

import numpy as np
from scipy import sparse
from scipy.special import gammaincinv

from authorless.data.arrays import Array, ranks_in_rows, rows_of, with_entries

FREE_TOKENS = 2
PRIVATE_RATIO = 20


class Usage:
    """How often each source uses each word, in the terms of the paper's section 5.

    Attributes:
        size: n_a, the tokens of each entry's source.
        frequency: f_wa, each entry's count over that size.
        sources: the number of sources that have any token.
        users, mean, variance: for each word, the sources that use it, and the mean and sample variance of its
            frequency over all sources, zeros included.
    """

    def __init__(self, counts: sparse.csr_array) -> None:
        self.counts, self.word = counts, counts.indices
        sizes = counts.sum(axis=1)
        self.size = sizes[rows_of(counts)]
        self.frequency = counts.data / self.size
        self.sources = int(np.count_nonzero(sizes))
        self.users = np.bincount(self.word, minlength=counts.shape[1])
        self.mean = self._by_word(self.frequency) / self.sources
        squares = self._by_word((self.frequency - self.mean[self.word]) ** 2)
        self.variance = (squares + (self.sources - self.users) * self.mean**2) / max(self.sources - 1, 1)

    def _by_word(self, values: Array) -> Array:
        return np.bincount(self.word, values, self.counts.shape[1])

    def among_others(self) -> tuple[Array, Array]:
        """For each entry, the mean and sample variance of its word's frequency over the other sources."""
        others, shared = self.sources - 1, self.users[self.word] > 1
        mean = shared * np.maximum(self._by_word(self.frequency)[self.word] - self.frequency, 0) / others
        squares = self._by_word(self.frequency**2)[self.word] - self.frequency**2 - others * mean**2
        return mean, shared * np.maximum(squares, 0) / (others - 1) if others > 1 else np.zeros_like(mean)

    def rates(self, cutoff: Array) -> Array:
        """1 − f*/f where the frequency f exceeds the cut-off f*, and 0 elsewhere (the paper's Eq. 5)."""
        return np.where(self.frequency > cutoff, 1 - cutoff / self.frequency, 0.0)


def gamma_quantile(mean: Array, variance: Array, t: float) -> Array:
    """The 1 − t quantile of the gamma distribution with this mean and variance; NaN if either is 0."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return gammaincinv(mean**2 / variance, 1 - t) * variance / mean


def paper_cutoffs(usage: Usage, t: float) -> Array:
    """f* of the paper's Eq. 4, from a gamma fitted to all sources."""
    return gamma_quantile(usage.mean, usage.variance, t)[usage.word]


def leave_one_out_cutoffs(usage: Usage, t: float, wanted: Array | None = None) -> Array:
    """f* = max(q, m) + 2/n, where q is the 1 − t quantile of a gamma with mean m and variance s² + m/n.

    m and s² come from the other sources alone, so that a source cannot hide its own excess; m/n is the sampling
    noise of a source of n tokens. Quantiles are slow, so only the entries in `wanted` get one: by default, those
    that could be thinned.
    """
    mean, variance = usage.among_others()
    cutoff = mean + FREE_TOKENS / usage.size
    needed = (usage.frequency > cutoff if wanted is None else wanted) & (mean > 0)
    mean, size = mean[needed], usage.size[needed]
    cutoff[needed] = np.fmax(gamma_quantile(mean, variance[needed] + mean / size, t), mean) + FREE_TOKENS / size
    return cutoff


def stop_rates(usage: Usage, method: str, level: float) -> Array:
    """The rates of `af`, `c`, `cp` or `loo`."""
    if method == "af":
        return (usage.users[usage.word] <= level).astype(float)
    rates = usage.rates(leave_one_out_cutoffs(usage, level) if method == "loo" else paper_cutoffs(usage, level))
    return np.ceil(rates) if method == "c" else rates


def private(usage: Usage) -> Array:
    """Whether each entry is one of its source's private words, such as a character's name.

    A word is shared if enough other sources use it at least a twentieth as often: a quarter of them, and at most 3.
    """
    peers = min(3, -(-(usage.sources - 1) // 4))
    by_word = with_entries(usage.counts, usage.frequency).T.tocsr()
    ranks, words = ranks_in_rows(by_word), rows_of(by_word)
    # An entry that could be private is among the highest itself, so its last peer comes one rank later.
    last_peer = np.zeros(usage.counts.shape[1])
    last_peer[words[ranks == peers]] = by_word.data[ranks == peers]
    return usage.frequency > PRIVATE_RATIO * last_peer[usage.word]
