"""The probability of new text under fixed topics, by the left-to-right method (Wallach and others, 2009)."""

import numpy as np

from authorless import parallel
from authorless.data.arrays import Array
from authorless.errors import UserError
from authorless.train.inference import FixedTopics, Pages, batches

LONGEST_RESAMPLED_PAGE = 5_000


def left_to_right(
    fixed: FixedTopics, word: Array, offsets: Array, *, particles: int = 10, resampling: bool = False, seed: int = 0
) -> Array:
    """ln p(w_i | the tokens before it on its page) for each token, in nats.

    Each particle walks through a page with topic counts c of its own. With i tokens behind it, it gives the next the
    probability Σ_k φ_kw (c_k + α_k) / (i + Σα), and draws that token's topic in proportion to those terms. The result
    is the log of the particles' mean. With `resampling`, a particle first draws every earlier topic again, which is
    more accurate and costs time in the square of the page's length. This is Mallet's `evaluate-topics`.
    """
    if particles < 1:
        raise UserError(f"particles is {particles}, but the estimate is a mean over them. Give 1 or more.")
    if resampling and (longest := np.diff(offsets).max(initial=0)) > LONGEST_RESAMPLED_PAGE:
        raise UserError(
            f"A page has {longest:,} tokens. Resampling takes time in the square of that, so it stops at "
            f"{LONGEST_RESAMPLED_PAGE:,}. Cut the documents into pages, or turn resampling off."
        )
    calls = ((fixed, batch, particles, resampling, seed) for batch in batches(word, offsets))
    return np.concatenate([np.zeros(0), *parallel.each(_score_batch, calls, local=True)])


def _score_batch(fixed: FixedTopics, batch: Pages, particles: int, resampling: bool, seed: int) -> Array:
    from authorless.train.heldout_kernels import walk_pages

    probability = np.zeros(len(batch.word))
    walk_pages(batch.word, batch.offsets, *fixed.phi, fixed.alpha, np.uint64(seed), particles, resampling, probability)
    return np.log(probability)
