"""Whole documents that are exact or near copies of others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from authorless.data.arrays import Array, allocate, offsets_of
from authorless.data.corpus import Corpus, shards_of
from authorless.runtime import parallel

BANDS, HASHES_PER_BAND = 16, 3
NEAR_LEAST_TOKENS = 6


def find_copies(prepared: Corpus, starts: Array) -> tuple[Array, Array]:
    """For each document, the first that it equals, and the longest that it resembles. Either may be itself.

    MinHash proposes the pairs to compare, so the time is near-linear; every pair is then compared in full.
    """
    count, lengths = len(starts) - 1, np.diff(starts)
    digests, keys = np.zeros(count, np.uint64), allocate(BANDS * count, np.uint32).reshape(BANDS, count)
    shards = shards_of(starts)
    calls = ((prepared.word[shard.tokens], shard.offsets, prepared.ordered) for shard in shards)
    for shard, sketched in zip(shards, parallel.each(_sketch, calls), strict=True):
        digests[shard.pages], keys[:, shard.pages] = sketched
    model = np.arange(count, dtype=np.int32)
    equal = np.where(lengths > 0, _first_equal(prepared, digests), model)
    candidates = _longest_first(lengths * (equal == model))
    for band in keys:
        queues = list(_whole_buckets(_sharing_a_key(candidates, band), band, lengths))
        links = (_comparison(prepared, starts, queue, band[queue], model[queue]) for queue in queues)
        for queue, linked in zip(queues, parallel.each(_link, links), strict=True):
            model[queue] = linked
    while (model[model] != model).any():
        model = model[model]
    return equal, model[equal]


def _sketch(word: Array, starts: Array, ordered: bool) -> tuple[Array, Array]:
    from authorless.treat.duplicates import kernels

    multipliers = np.random.default_rng(0).integers(1 << 32, size=BANDS * HASHES_PER_BAND, dtype=np.uint32) | 1
    digests, keys = np.empty(len(starts) - 1, np.uint64), np.empty((BANDS, len(starts) - 1), np.uint32)
    kernels.sketch(word, starts, ordered, multipliers, digests, keys)
    return digests, keys


@dataclass(frozen=True)
class _Texts:
    """Some documents, as stretches of a corpus's tokens. Threads share those; a worker is sent only the stretches."""

    documents: Array
    word: Array
    starts: Array
    stops: Array

    def __reduce__(self) -> tuple[Any, ...]:
        stretches = map(slice, self.starts.tolist(), self.stops.tolist())
        word, offsets = np.concatenate([self.word[part] for part in stretches]), offsets_of(self.stops - self.starts)
        return _Texts, (self.documents, word, offsets[:-1], offsets[1:])


def _whole_buckets(queue: Array, band: Array, lengths: Array) -> Iterator[Array]:
    """A queue in parts of about a shard's tokens. Documents with the same key stay together."""
    if len(queue):
        edges = np.flatnonzero(np.diff(band[queue].astype(np.int64), prepend=-1, append=-1))
        for buckets in shards_of(offsets_of(lengths[queue])[edges]):
            yield queue[edges[buckets.pages.start] : edges[buckets.pages.stop]]


def _comparison(prepared: Corpus, starts: Array, queue: Array, keys: Array, model: Array) -> tuple[Any, ...]:
    """The call of `_link` for a queue. A document that has a model already is known by that model's text."""
    documents, text = np.unique(model, return_inverse=True)
    texts = _Texts(documents, prepared.word, starts[documents], starts[documents + 1])
    return texts, prepared.ordered, keys, model == queue, text


def _link(texts: _Texts, ordered: bool, keys: Array, unlinked: Array, text: Array) -> Array:
    from authorless.treat.duplicates import kernels

    model = text.copy()
    kernels.link(texts.word, texts.starts, texts.stops, ordered, keys, unlinked, model)
    return texts.documents[model]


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
