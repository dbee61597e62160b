"""The topics of new text, under a trained model's fixed φ and α."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse

from authorless import parallel, progress
from authorless.data.arrays import Array, allocate
from authorless.data.state import State

SWEEPS = 100
BURN_IN = 10
INTERVAL = 5
BATCH_TOKENS = 1 << 14
BATCH_CELLS = 1 << 19


@dataclass(frozen=True)
class FixedTopics:
    """φ_kw = n_kw / (n_k + Vβ) + β / (n_k + Vβ): a sparse row of shares for each word, and a floor for each topic."""

    starts: Array
    topics: Array
    shares: Array
    floor: Array
    alpha: Array

    @classmethod
    def of(cls, state: State, unseen: int = 0) -> "FixedTopics":
        """The topics of a state, over its vocabulary followed by `unseen` more words with count 0."""
        words = len(state.corpus.vocabulary) + unseen
        totals = state.topic_tokens + words * state.beta
        rows = state.topic_word.T.tocsr()
        rows.resize(words, state.topic_count)
        return cls(
            rows.indptr.astype(np.uint64),
            rows.indices.astype(np.uint16),
            (rows.data / totals[rows.indices]).astype(np.float32),
            state.beta / totals,
            state.alpha,
        )


def batches(offsets: Array, most_pages: int) -> Iterator[tuple[int, int]]:
    """Cut pages into runs of about `BATCH_TOKENS` tokens, and at most `most_pages` pages."""
    pages = len(offsets) - 1
    by_tokens = np.searchsorted(offsets, np.arange(offsets[0], offsets[-1], BATCH_TOKENS))
    return pairwise(np.unique(np.r_[by_tokens, 0:pages:most_pages, pages]).tolist())


def infer_counts(
    state: State,
    word: Array,
    offsets: Array,
    *,
    seed: int = 0,
    given: sparse.csr_array | None = None,
    sweeps: int = SWEEPS,
    topic: Array | None = None,
) -> sparse.csr_array:
    """The mean topic counts of each page's tokens, as a sparse float32 table with a row for each page."""
    fixed = FixedTopics.of(state)
    calls = (
        (
            fixed,
            word[offsets[a] : offsets[b]],
            offsets[a : b + 1] - offsets[a],
            None if given is None else given[a:b],
            seed,
            sweeps,
        )
        for a, b in batches(offsets, max(1, BATCH_CELLS // state.topic_count))
    )
    parts, done = [sparse.csr_array((0, state.topic_count), dtype=np.float32)], 0
    with progress.task("Inferring topics", int(offsets[-1] - offsets[0])) as advance:
        for counts, drawn in parallel.each(_infer_batch, calls, local=True):
            parts.append(counts)
            if topic is not None:
                topic[done : done + len(drawn)] = drawn
            done += len(drawn)
            advance(len(drawn))
    return sparse.vstack(parts, format="csr")


def infer_topics(state: State, word: Array, offsets: Array, *, seed: int = 0, sweeps: int = SWEEPS) -> Array:
    """The topic of each token after the last sweep, as uint16."""
    topic = allocate(len(word), np.uint16)
    infer_counts(state, word, offsets, seed=seed, sweeps=sweeps, topic=topic)
    return topic


def _infer_batch(
    fixed: FixedTopics, word: Array, offsets: Array, given: sparse.csr_array | None, seed: int, sweeps: int
) -> tuple[sparse.csr_array, Array]:
    from authorless.train.inference_kernels import sample_pages

    shape = len(offsets) - 1, len(fixed.alpha)
    prior = fixed.alpha + (np.zeros(shape) if given is None else given.toarray())
    sweep = np.arange(sweeps + 1)
    kept = ((sweep > BURN_IN) & (sweep % INTERVAL == 0)) | (sweep == sweeps)
    topic, mean = np.zeros(len(word), np.uint16), np.zeros(shape, np.float32)
    phi = fixed.starts, fixed.topics, fixed.shares, fixed.floor
    sample_pages(word.astype(np.uint32), offsets.astype(np.int64), *phi, prior, np.uint64(seed), kept, topic, mean)
    return sparse.csr_array(mean), topic
