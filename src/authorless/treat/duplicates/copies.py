"""Whole documents that are exact or near copies of others."""

import numpy as np
import polars as pl

from authorless.data.arrays import Array, allocate
from authorless.data.corpus import Corpus

BANDS, HASHES_PER_BAND = 16, 3
NEAR_LEAST_TOKENS = 6


def find_copies(prepared: Corpus, starts: Array) -> tuple[Array, Array]:
    """For each document, the first that it equals, and the longest that it resembles. Either may be itself.

    MinHash proposes the pairs to compare, so the time is near-linear; every pair is then compared in full.
    """
    from authorless.treat.duplicates import kernels

    count, lengths = len(starts) - 1, np.diff(starts)
    multipliers = np.random.default_rng(0).integers(1 << 32, size=BANDS * HASHES_PER_BAND, dtype=np.uint32) | 1
    digests, keys = np.zeros(count, np.uint64), allocate(BANDS * count, np.uint32).reshape(BANDS, count)
    kernels.sketch(prepared.word, starts, prepared.ordered, multipliers, digests, keys)
    equal = np.where(lengths > 0, _first_equal(prepared, digests), np.arange(count))

    candidates = np.flatnonzero((equal == np.arange(count)) & (lengths >= NEAR_LEAST_TOKENS))
    candidates = candidates[np.argsort(-lengths[candidates], kind="stable")]
    model, rank = np.arange(count), np.arange(len(candidates), dtype=np.uint64)
    for band in keys:
        ranked = np.sort(band[candidates].astype(np.uint64) << 32 | rank)
        key = ranked >> 32
        same = key[1:] == key[:-1]
        crowded = np.flatnonzero(np.append(same, False) | np.append(False, same))
        queue = candidates[ranked[crowded].astype(np.uint32)]
        kernels.link(prepared.word, starts, prepared.ordered, queue, key[crowded], model)
    while (model[model] != model).any():
        model = model[model]
    return equal, model[equal]


def _first_equal(prepared: Corpus, digests: Array) -> Array:
    # Texts that differ only in words that the limits dropped are not exact copies.
    if prepared.digest is not None:
        np.add.at(digests, prepared.page_document, prepared.digest)
    first = pl.col("index").min().over("digest")
    return pl.DataFrame({"digest": digests}).with_row_index().select(first).to_series().to_numpy().astype(np.int64)
