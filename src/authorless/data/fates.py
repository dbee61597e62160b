"""What becomes of tokens, one shard at a time: the passes that treatments are made of, for any thread or machine.

`fate` and `word` are those of a shard of the prepared corpus.
"""

from enum import IntEnum

import numpy as np

from authorless.data.arrays import Array, counts_in_runs


class Fate(IntEnum):
    """What became of a prepared token."""

    KEPT = 0
    SHORT = 1  # on a page too short to train on
    DUPLICATE = 2
    STOPPED = 3
    THINNED = 4  # by its source's subsampling
    COMMON = 5  # thinned, as a token of a common word
    DROPPED_TOPIC = 6  # its topic was dropped; never stored


THINNED_FATES = Fate.THINNED, Fate.COMMON


def is_kept(fate: Array) -> Array:
    """A mask of the tokens that no treatment has dropped."""
    return fate == np.uint8(Fate.KEPT)  # beside the bare member, NumPy would widen every fate to 64 bits


def is_thinned(fate: Array) -> Array:
    """A mask of the tokens that were left out of training by chance, and still count in every share."""
    return (fate == np.uint8(Fate.THINNED)) | (fate == np.uint8(Fate.COMMON))


def drop_tokens(fate: Array, dropped: Array, reason: Fate) -> Array:
    """The fates after dropping some tokens, which a mask over the kept ones chooses."""
    after = fate.copy()
    after[is_kept(fate)] = dropped * np.uint8(reason)
    return after


def drop_pages(fate: Array, dropped: Array, lengths: Array, reason: Fate) -> Array:
    """The fates after emptying some pages, which hold `lengths` kept tokens."""
    return drop_tokens(fate, np.repeat(dropped, lengths), reason)


def stop_words(fate: Array, word: Array, stopped: Array) -> Array:
    """The fates after stopping some words. A duplicate stays one, as de-duplication comes first."""
    return np.where(stopped[word] & (fate != np.uint8(Fate.DUPLICATE)), np.uint8(Fate.STOPPED), fate)


def survey(fate: Array, word: Array, offsets: Array, width: int) -> tuple[Array, Array]:
    """The number of kept tokens on each page, and whether each of `width` words has any."""
    kept, present = is_kept(fate), np.zeros(width, bool)
    present[word[kept]] = True
    return counts_in_runs(kept, offsets), present


def kept_words(fate: Array, word: Array, renamed: Array) -> Array:
    """The kept tokens, each as its word's new number."""
    return renamed[word[is_kept(fate)]]


def kept_topics(before: Array, after: Array, topic: Array) -> Array:
    """Of the topics of the tokens that one treatment keeps, those that a later one keeps too."""
    return topic[is_kept(after[is_kept(before)])]
