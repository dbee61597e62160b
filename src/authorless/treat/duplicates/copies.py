"""Whole documents that are exact or near copies of others."""

import numpy as np

from authorless.data.arrays import Array, allocate
from authorless.data.corpus import Corpus

BANDS, HASHES_PER_BAND = 16, 3
NEAR_LEAST_TOKENS = 6


def find_copies(prepared: Corpus, starts: Array) -> tuple[Array, Array]:
    """For each document, the first that it equals, and the longest that it resembles. Either may be itself.

    MinHash proposes the pairs to compare, so the time is near-linear; every pair is then compared in full.
    """
    from authorless.treat.duplicates import kernels

    count, ordered = len(starts) - 1, prepared.ordered
    multipliers = np.random.default_rng(0).integers(1 << 32, size=BANDS * HASHES_PER_BAND, dtype=np.uint32) | 1
    digests, keys = np.zeros(count, np.uint64), allocate(BANDS * count, np.uint32).reshape(BANDS, count)
    kernels.sketch(prepared.word, starts, ordered, multipliers, digests, keys)
    model = np.arange(count, dtype=np.int32)
    equal = np.where(starts[1:] > starts[:-1], _first_equal(prepared, digests), model)
    candidates = _longest_first(np.diff(starts) * (equal == model))
    for band in keys:
        queue = _sharing_a_key(candidates, band)
        kernels.link(prepared.word, starts, ordered, queue, band[queue], model)
    while (model[model] != model).any():
        model = model[model]
    return equal, model[equal]


def _longest_first(lengths: Array) -> Array:
    return np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths >= NEAR_LEAST_TOKENS)].astype(np.int32)


def _sharing_a_key(documents: Array, keys: Array) -> Array:
    """Those of some documents whose key another has too, by key and then in their given order."""
    ranked = np.left_shift(keys[documents], 32, dtype=np.uint64)
    ranked |= np.arange(len(documents), dtype=np.uint32)
    ranked.sort()
    same = np.flatnonzero(ranked[1:] ^ ranked[:-1] < 1 << 32)
    return documents[ranked[np.union1d(same, same + 1)].astype(np.uint32)]


def _first_equal(prepared: Corpus, digests: Array) -> Array:
    # Texts that differ only in words that the limits dropped are not exact copies.
    if prepared.digest is not None:
        np.add.at(digests, prepared.page_document, prepared.digest)
    order = np.argsort(digests, kind="stable").astype(np.int32)
    ranked = digests[order]
    first = np.empty_like(order)
    first[order] = order[np.searchsorted(ranked, ranked)]
    return first
