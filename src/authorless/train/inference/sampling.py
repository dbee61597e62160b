"""The topics of new text, under a trained model's fixed φ and α."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array
from authorless.data.state import State
from authorless.runtime import parallel, progress
from authorless.train.inference.tables import FixedTopics, chains_of, fixed_topics

SWEEPS = 100
BURN_IN = 10
INTERVAL = 5
BATCH_TOKENS = 1 << 14
BATCH_CELLS = 1 << 18  # pages × topics, held dense


@dataclass(frozen=True)
class PageRun:
    """Consecutive pages, with their words and offsets as the kernels take them."""

    pages: slice
    word: Array
    offsets: Array


def batches(word: Array, offsets: Array, most_pages: int = BATCH_CELLS) -> Iterator[PageRun]:
    """Cut pages into runs of about `BATCH_TOKENS` tokens, and at most `most_pages` pages."""
    pages = len(offsets) - 1
    by_tokens = np.searchsorted(offsets, np.arange(offsets[0], offsets[-1], BATCH_TOKENS))
    for first, end in pairwise(np.unique(np.r_[by_tokens, 0:pages:most_pages, pages]).tolist()):
        edges = offsets[first : end + 1].astype(np.int64)
        yield PageRun(slice(first, end), word[edges[0] : edges[-1]].astype(np.uint32), edges - edges[0])


def infer_counts(
    state: State,
    word: Array,
    offsets: Array,
    *,
    seed: int = 0,
    sweeps: int = SWEEPS,
) -> sparse.csr_array:
    """The mean topic counts c of each page's tokens, as a sparse float32 table with a row for each page.

    Each token is drawn in proportion to φ_kw (c_k + α_k), as in Mallet's `infer-topics`. The mean is over every fifth
    sweep after the tenth. A page's row depends only on its words and the seed.

    Args:
        word: each token's index in the state's vocabulary.
        offsets: where each page starts in `word`, and where the last ends.
    """
    parts = [counts for counts, _ in _sampled(state, word, offsets, None, seed, sweeps)]
    return sparse.vstack([sparse.csr_array((0, state.topic_count), dtype=np.float32), *parts], format="csr")


def infer_topics(
    state: State, word: Array, offsets: Array, *, seed: int = 0, sweeps: int = SWEEPS, start: Array | None = None
) -> Array:
    """The topic of each token, as uint16, after the last sweep of `infer_counts`, which may `start` from given ones."""
    parts = [topic for _, topic in _sampled(state, word, offsets, start, seed, sweeps)]
    return np.concatenate([np.zeros(0, np.uint16), *parts])


def _sampled(
    state: State, word: Array, offsets: Array, start: Array | None, seed: int, sweeps: int
) -> Iterator[tuple[sparse.csr_array, Array]]:
    fixed, sweep = fixed_topics(state), np.arange(sweeps + 1)
    kept = ((sweep > BURN_IN) & (sweep % INTERVAL == 0)) | (sweep == sweeps)
    calls = (
        (
            fixed,
            state.priors.alpha,
            batch,
            None if start is None else start[offsets[batch.pages.start] :][: len(batch.word)],
            seed,
            kept,
        )
        for batch in batches(word, offsets, BATCH_CELLS // state.topic_count)
    )
    with progress.task("Inferring topics", len(word)) as advance:
        for counts, topic in parallel.each(_sample_batch, calls, local=True):
            advance(len(topic))
            yield counts, topic


def _sample_batch(
    fixed: FixedTopics, alpha: Array, batch: PageRun, start: Array | None, seed: int, kept: Array
) -> tuple[sparse.csr_array, Array]:
    from authorless.train.inference.kernels import sample_pages

    lengths = np.diff(batch.offsets)
    longest_first = np.argsort(-lengths)[: np.count_nonzero(lengths)].astype(np.uint64)
    chains = chains_of(alpha, len(lengths))
    pages = batch.word, batch.offsets.astype(np.uint64), longest_first
    scratch = np.zeros(len(lengths), np.uint64), np.zeros_like(fixed.floor)
    topic, mean = np.zeros(len(batch.word), np.uint16), np.zeros((len(lengths), len(alpha)), np.float32)
    if start is not None:
        topic[:] = start[: len(topic)]
    sample_pages(*pages, fixed, chains, np.uint64(seed), kept, start is not None, *scratch, topic, mean)
    return sparse.csr_array(mean), topic
