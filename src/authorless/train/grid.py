"""The grid: pages and words are each cut into groups, so that blocks on a diagonal can be sampled side by side."""

import math

import numpy as np

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus

BLOCK_TOKENS = 1 << 13


def grid_for(corpus: Corpus) -> int:
    """The largest power of two that leaves `BLOCK_TOKENS` tokens to a block, and so follows from the size alone."""
    return 1 << max(math.isqrt(len(corpus.word) // BLOCK_TOKENS).bit_length() - 1, 0)


def cut(offsets: Array, groups: int) -> Array:
    """Where to cut consecutive items, given their tokens' offsets, into groups of about as many tokens each."""
    edges = np.searchsorted(offsets, np.arange(groups + 1) * int(offsets[-1]) // groups)
    edges[-1] = len(offsets) - 1
    return edges
