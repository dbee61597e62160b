"""Gibbs sampling of pages under fixed topics.

With φ_kw = share_kw + floor_k (see `FixedTopics`), a token's weights φ_kw (c_k + α_k) split into a sum over the few
topics that its word has, and a small remainder over all topics whose total is kept up to date.
"""

import numpy as np

from authorless.compiled import kernel
from authorless.data.arrays import Array


@kernel
def scramble(key: np.uint64, value: int) -> np.uint64:
    """Mix a number into a key."""
    bits = (key + np.uint64(value)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return (bits ^ (bits >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)


@kernel
def content_key(seed: np.uint64, word: Array) -> np.uint64:
    """A key for a page's random numbers that depends on its words, not on where the page stands."""
    key = scramble(seed, len(word))
    for w in word:
        key = scramble(key, w)
    return key


@kernel
def sample_pages(
    word: Array, offsets: Array, starts: Array, topics: Array, shares: Array, floor: Array, prior: Array,
    seed: np.uint64, kept: Array, topic: Array, mean: Array,
) -> None:  # fmt: skip
    """Sample each page for `len(kept)` sweeps. Leave the last topics, and the mean counts of the `kept` sweeps."""
    width = len(floor)
    counts, mix, upto = np.zeros(width), np.zeros(width), np.zeros(width)
    weight = 1.0 / kept.sum()
    for page in range(len(offsets) - 1):
        first, end = np.uint64(offsets[page]), np.uint64(offsets[page + 1])
        if first == end:
            continue
        key, draws, remainder = content_key(seed, word[first:end]), 0, 0.0
        for k in range(width):
            counts[k], mix[k] = 0.0, prior[page, k]
            remainder += floor[k] * mix[k]
        for sweep in range(len(kept)):
            for i in range(first, end):
                if sweep:
                    old = topic[i]
                    counts[old] -= 1.0
                    mix[old] = counts[old] + prior[page, old]
                    remainder -= floor[old]
                row, size = starts[word[i]], starts[word[i] + np.uint32(1)] - starts[word[i]]
                mass = 0.0
                for j in range(size):
                    mass += shares[row + j] * mix[topics[row + j]]
                    upto[j] = mass
                draws += 1
                target = (scramble(key, draws) >> np.uint64(11)) * 2.0**-53 * (mass + remainder)
                if target < mass:
                    slot = np.uint64(0)
                    for j in range(size):
                        slot += np.uint64(upto[j] <= target)
                    new = np.uint64(topics[row + slot])
                else:
                    new = np.uint64(0)
                    for new in range(np.uint64(width)):
                        mass += floor[new] * mix[new]
                        if target < mass:
                            break
                topic[i] = new
                counts[new] += 1.0
                mix[new] = counts[new] + prior[page, new]
                remainder += floor[new]
            if kept[sweep]:
                for k in range(width):
                    mean[page, k] += counts[k] * weight
