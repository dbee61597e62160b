"""The grid: pages and words are each cut into groups, so that blocks on a diagonal can be sampled side by side."""

from itertools import pairwise

import numpy as np

from authorless.data.corpus import Corpus, Shard


def grid_for(corpus: Corpus) -> int:
    """The grid for a corpus of this size: 1 under 32,768 tokens, and from there 4, doubled for eight times the tokens.

    A finer grid has room for more threads and workers, and reads the word table more often.
    """
    magnitude = len(corpus.word).bit_length() - 1
    return 1 if magnitude < 15 else 2 ** (magnitude // 3 - 3)


def page_groups(corpus: Corpus, grid: int) -> list[Shard]:
    """The pages, cut into consecutive groups of about as many tokens each."""
    edges = np.searchsorted(corpus.offsets, np.arange(grid) * len(corpus.word) // grid).tolist()
    return [corpus.shard(first, end) for first, end in pairwise([*edges, corpus.page_count])]
