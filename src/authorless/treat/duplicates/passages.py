"""Runs of words that more than one document has."""

import math

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus

LEAST_TOKENS = 10
# The table of anchors takes 8 bytes a slot. A corpus that would overfill it uses only some of its anchors.
MOST_SLOTS = 1 << 25


def find_passages(prepared: Corpus, starts: Array, documents: Array) -> pl.DataFrame:
    """The repeated passages of some documents: the `start` and `stop` of each copy, and whether it is the `first`.

    Copies of the same or of neighbouring words of a first copy share an `origin`, which is where that starts.
    """
    least = _least_length(prepared)
    place, origin, length = _repeats(prepared, starts, documents, least).T
    document = np.searchsorted(starts, origin, "right")
    runs = pl.DataFrame({"start": place, "stop": place + length, "origin": origin, "end": origin + length})
    runs = runs.with_columns(document=document).sort("origin", "start")
    apart = (pl.col("origin") > pl.col("end").cum_max().shift() + least) | (pl.col("document").diff() != 0)
    runs = runs.with_columns(origin=pl.when(apart.fill_null(True)).then("origin").forward_fill())
    firsts = runs.group_by("origin").agg(start=pl.col("origin").first(), stop=pl.col("end").max(), first=True)
    return pl.concat([firsts, runs.select("origin", "start", "stop", first=False)])


def _least_length(prepared: Corpus) -> int:
    """`LEAST_TOKENS`, or more where the vocabulary is so small that such a run could recur by chance."""
    tokens = max(len(prepared.word), 2)
    chance = float(np.sum((prepared.word_counts / tokens) ** 2))
    return max(LEAST_TOKENS, math.ceil(math.log(100 * tokens**2) / -math.log(np.clip(chance, 1e-9, 0.5))))


def _repeats(prepared: Corpus, starts: Array, documents: Array, least: int) -> Array:
    from authorless.treat.duplicates import kernels

    lengths = np.diff(starts)[documents]
    slots = int(lengths.sum()) * 3 // 5 + 1024
    table = np.zeros(min(slots, MOST_SLOTS), np.uint64)
    found = np.empty((int(lengths.max(initial=0)) // 4 + (1 << 16), 3), np.int64)
    parts = [found[:0]]
    while len(documents):
        stride = math.ceil(slots / MOST_SLOTS)
        count, searched = kernels.repeats(prepared.word, starts, documents, least, stride, table, found)
        parts.append(found[:count].copy())
        documents = documents[searched:]
    return np.concatenate(parts)
