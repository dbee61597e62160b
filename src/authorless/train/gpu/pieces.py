"""How a sweep is shared out on a GPU.

Each page is dealt into pieces of at most 32 tokens, and one warp samples one piece, so a long page takes no longer
than many short ones. Piece i belongs to phase i mod `PHASES`. The pieces of a phase are sampled side by side against
the counts of the phase's start, each knowing only its own changes to its page's counts.
"""

import numpy as np

from authorless.data.arrays import Array

WARP = 32
PHASES = 32
UNASSIGNED = 0xFFFF


def piece_pages(lengths: Array) -> Array:
    """The page of each piece, given the pages' lengths.

    >>> piece_pages(np.array([32, 0, 33])).tolist()
    [0, 2, 2]
    """
    return np.repeat(np.arange(len(lengths), dtype=np.int32), -(-lengths // WARP))


def sweep_key(seed: int, number: int) -> np.uint64:
    """The key that, with a token's position, gives that token's random numbers in a sweep."""
    return np.random.SeedSequence([seed, number]).generate_state(1, np.uint64)[0]
