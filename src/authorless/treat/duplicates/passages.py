"""Runs of words that more than one document has."""

import math

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.runtime import parallel

LEAST_TOKENS = 10
# The table of anchors takes 8 bytes a slot. A corpus that would overfill it uses only some of its anchors.
MOST_SLOTS = 1 << 25


def find_passages(prepared: Corpus, starts: Array, searched: Array) -> pl.DataFrame:
    """The repeated passages of the `searched` documents: each copy's `start` and `stop`, and whether it is the `first`.

    Copies of the same or of neighbouring words of a first copy share an `origin`, which is where that starts.
    """
    least = _least_length(prepared)
    place, origin, length = _repeats(prepared, starts, searched, least).T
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


def _repeats(prepared: Corpus, starts: Array, searched: Array, least: int) -> Array:
    """Anchors are found shard by shard, and then matched in one table, in the order of the text."""
    from authorless.treat.duplicates import kernels

    slots = int(np.diff(starts)[searched].sum()) * 3 // 5 + 1024
    table = np.zeros(min(slots, MOST_SLOTS), np.uint64)
    width, stride = least // 2 + 1, math.ceil(slots / MOST_SLOTS)
    calls = (
        (prepared.word[shard.tokens.start : shard.tokens.stop + width - 1], shard.tokens.start, width, stride)
        for shard in prepared.shards
    )
    parts, covered = [np.zeros((0, 3), np.int64)], 0
    for places, digests in parallel.each(_anchors, calls):
        found = np.empty((len(places), 3), np.int64)
        if count := kernels.repeats(prepared.word, starts, searched, places, digests, least, covered, table, found):
            parts.append(found[:count].copy())
            covered = int(found[count - 1, 0] + found[count - 1, 2])
    return np.concatenate(parts)


def _anchors(word: Array, first: int, width: int, stride: int) -> tuple[Array, Array]:
    from authorless.treat.duplicates import kernels

    places, digests = np.empty(len(word), np.int64), np.empty(len(word), np.uint64)
    count = kernels.anchors(word, width, stride, places, digests)
    return places[:count] + first, digests[:count].copy()
