"""The arrays that the kernels for new text work on."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from authorless.data.arrays import Array, offsets_of, rows_of
from authorless.data.state import State
from authorless.train.lanes import LANES, aligned_zeros, padded

DENSE_SHARE = 1 / 8  # a word in more of the topics is quicker to weigh as a dense row


class FixedTopics(NamedTuple):
    """φ_kw = (n_kw + β) / (n_k + Vβ), in rows of whole vectors, so that memory follows the non-zero counts.

    Attributes:
        starts: where each word's row starts in `shares` and `entries`, followed by their size.
        shares: a row as wide as `floor` is dense, and holds φ. Any other lists the word's n_kw / (n_k + Vβ).
        entries: the topic of each share, × 65536, as `vectors.gather` reads it.
        floor: β / (n_k + Vβ), which is what a list lacks of φ, for each topic.
    """

    starts: Array
    shares: Array
    entries: Array
    floor: Array


class Chains(NamedTuple):
    """The topic counts c of several Markov chains, a row for each.

    Attributes:
        prior: α, plus any counts that stay fixed.
        mix: c + `prior`.
        remainder: Σ_k mix_k · floor_k, the weight that a word's list leaves out.
    """

    counts: Array
    prior: Array
    mix: Array
    remainder: Array


_built: WeakKeyDictionary[State, dict[int, FixedTopics]] = WeakKeyDictionary()


def fixed_topics(state: State, unseen: int = 0) -> FixedTopics:
    """A state's topics, over its vocabulary followed by `unseen` words with count 0. They are built only once."""
    known = _built.setdefault(state, {})
    if unseen not in known:
        known[unseen] = _build(state, unseen)
    return known[unseen]


def _build(state: State, unseen: int) -> FixedTopics:
    topics, width, words = state.topic_count, padded(state.topic_count), len(state.corpus.vocabulary) + unseen
    own, least = state.priors.sparse_phi(state.topic_word, unseen)
    floor = aligned_zeros(width, np.float32)
    floor[:topics] = least
    counts = own.T.tocsr()
    counts.resize(words, topics)
    listed = np.diff(counts.indptr)
    dense = (listed > DENSE_SHARE * topics) | (width == LANES)
    starts = offsets_of(np.where(dense, width, np.maximum(-(-listed // LANES), 1) * LANES))
    shares, entries = aligned_zeros(starts[-1], np.float32), np.zeros(starts[-1], np.uint32)
    in_dense_row = np.repeat(dense, np.diff(starts))
    shares[in_dense_row] = np.tile(floor, dense.sum())
    word, topic = rows_of(counts), counts.indices
    place = starts[word] + np.where(dense[word], topic, np.arange(counts.nnz) - counts.indptr[word])
    shares[place] += counts.data
    entries[place] = topic << 16
    return FixedTopics(starts, shares, entries, floor)


def chains_of(alpha: Array, count: int) -> Chains:
    """Room for some chains, each with the prior α."""
    shape = count, padded(len(alpha))
    prior, mix = np.zeros(shape, np.float32), aligned_zeros(count * shape[1], np.float32).reshape(shape)
    prior[:, : len(alpha)] = alpha
    return Chains(np.zeros(shape, np.int32), prior, mix, np.zeros(count))
