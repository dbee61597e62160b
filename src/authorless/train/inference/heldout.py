"""The probability of new text under fixed topics, by the left-to-right method (Wallach and others, 2009)."""

import numpy as np

from authorless.data.arrays import Array
from authorless.data.state import State
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.train.inference.sampling import PageRun, batches
from authorless.train.inference.tables import FixedTopics, chains_of, fixed_topics

LONGEST_RESAMPLED_PAGE = 5_000


def left_to_right(
    state: State,
    word: Array,
    offsets: Array,
    *,
    unseen: int = 0,
    particles: int = 10,
    resampling: bool = False,
    seed: int = 0,
) -> Array:
    """ln p(w_i | the tokens before it on its page) for each token, in nats.

    Each particle walks through a page with topic counts c of its own. With i tokens behind it, it gives the next the
    probability Σ_k φ_kw (c_k + α_k) / (i + Σα), and draws that token's topic in proportion to those terms. The result
    is the log of the particles' mean. With `resampling`, a particle first draws every earlier topic again, which is
    more accurate and costs time in the square of the page's length. This is Mallet's `evaluate-topics`.

    `word` indexes the state's vocabulary, followed by `unseen` more words with count 0.
    """
    if particles < 1:
        raise UserError(f"particles is {particles}, but the estimate is a mean over them. Give 1 or more.")
    if resampling and (longest := np.diff(offsets).max(initial=0)) > LONGEST_RESAMPLED_PAGE:
        raise UserError(
            f"A page has {longest:,} tokens. Resampling takes time in the square of that, so it stops at "
            f"{LONGEST_RESAMPLED_PAGE:,}. Cut the documents into pages, or turn resampling off."
        )
    fixed = fixed_topics(state, unseen)
    calls = ((fixed, state.priors.alpha, batch, particles, resampling, seed) for batch in batches(word, offsets))
    return np.concatenate([np.zeros(0), *parallel.each(_score_batch, calls, local=True)])


def _score_batch(
    fixed: FixedTopics, alpha: Array, batch: PageRun, particles: int, resampling: bool, seed: int
) -> Array:
    from authorless.train.inference.heldout_kernels import walk_pages

    history = np.zeros((np.diff(batch.offsets).max() if resampling else 1, particles), np.uint16)
    model = fixed, chains_of(alpha, particles), float(alpha.sum())
    scratch, probability = (history, np.zeros_like(fixed.floor)), np.zeros(len(batch.word))
    walk_pages(batch.word, batch.offsets, *model, np.uint64(seed), bool(resampling), *scratch, probability)
    return np.log(probability)
