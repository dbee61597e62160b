"""The grid: pages and words are each cut into groups, so that blocks on a diagonal can be sampled side by side."""

from bisect import bisect
from itertools import pairwise

import numpy as np

from authorless.data.corpus import Corpus, Shard

# The least tokens for each grid from 4 up, in powers of two.
_MAGNITUDES = 15, 18, 21, 23, 24, 27, 30, 33


def grid_for(corpus: Corpus) -> int:
    """The grid for a corpus of this size: 1 under 32,768 tokens, 4 from there, 64 from 17 million, and at most 512.

    A finer grid has room for more threads and workers, and reads the word table more often.
    """
    steps = bisect(_MAGNITUDES, len(corpus.word).bit_length() - 1)
    return 2 << steps if steps else 1


def page_groups(corpus: Corpus, grid: int) -> list[Shard]:
    """The pages, cut into consecutive groups of about as many tokens each."""
    edges = np.searchsorted(corpus.offsets, np.arange(grid) * len(corpus.word) // grid).tolist()
    return [corpus.shard(first, end) for first, end in pairwise([*edges, corpus.page_count])]
