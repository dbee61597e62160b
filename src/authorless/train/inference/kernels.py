"""Gibbs sampling under fixed topics: a token of word w takes topic k in proportion to φ_kw (c_k + α_k).

Each step of a chain waits for the one before it, so several chains go through each stage in turn. They share nothing.
"""

import numpy as np
from numpy import float32, int64, uint64

from authorless.data.arrays import Array
from authorless.runtime.compiled import bare_kernel, inlined
from authorless.train.draws import choose, two_uniforms
from authorless.train.inference.tables import Chains, FixedTopics
from authorless.train.lanes import LANES
from authorless.train.vectors import Vector, gather, load, spread, store, total

SIDE_BY_SIDE = 8


@bare_kernel
def sample_pages(
    word: Array, offsets: Array, longest_first: Array, fixed: FixedTopics, chains: Chains,
    seed: uint64, kept: Array, started: bool, keys: Array, sums: Array, topic: Array, mean: Array,
) -> None:  # fmt: skip
    """Sample each page, with a chain of its own, for `len(kept)` sweeps, of which the first gives out the topics.

    If the chains have `started`, they go on from those in `topic`.
    This leaves the last topics in `topic`, and the mean counts of the `kept` sweeps in `mean`.
    """
    weight = float32(1 / kept.sum())
    for first in range(0, len(longest_first), SIDE_BY_SIDE):
        pages = longest_first[first : first + SIDE_BY_SIDE]
        for page in pages:
            keys[page] = content_key(seed, word[offsets[page] : offsets[page + uint64(1)]])
            restart(chains, page, fixed)
            for token in range(offsets[page], offsets[page + uint64(1)] if started else offsets[page]):
                count(chains, page, topic[token], 1, fixed)
        for sweep in range(len(kept)):
            _sweep(word, offsets, pages, fixed, chains, started or sweep > 0, keys, sums, topic)
            for page in pages[: len(pages) * kept[sweep]]:
                for k in range(mean.shape[1]):
                    mean[page, k] += float32(chains.counts[page, k]) * weight


@inlined
def _sweep(
    word: Array, offsets: Array, pages: Array, fixed: FixedTopics, chains: Chains,
    counted: bool, keys: Array, sums: Array, topic: Array,
) -> None:  # fmt: skip
    """Take the first token of each page, then the second of each, and so on. The shortest page is the last."""
    position = uint64(0)
    while len(pages):
        if offsets[pages[-1]] + position == offsets[pages[-1] + uint64(1)]:
            pages = pages[:-1]
            continue
        for page in pages[: len(pages) * counted]:
            count(chains, page, topic[offsets[page] + position], -1, fixed)
        for page in pages:
            token = offsets[page] + position
            keys[page] += uint64(1)
            topic[token] = draw(chains, page, word[token], keys[page], fixed, sums)[0]
        for page in pages:
            count(chains, page, topic[offsets[page] + position], 1, fixed)
        position += uint64(1)


@inlined
def content_key(seed: uint64, word: Array) -> uint64:
    """Where a page's random numbers start: a hash of its words, so that its place in a batch does not matter."""
    key = seed
    for w in word:
        key = (key ^ key >> uint64(32)) * uint64(0x9E3779B97F4A7C15) + uint64(w) + uint64(1)
    return key * uint64(0x9E3779B97F4A7C15)


@inlined
def restart(chains: Chains, chain: uint64, fixed: FixedTopics) -> None:
    """Leave a chain without tokens."""
    remainder = 0.0
    for k in range(len(fixed.floor)):
        chains.counts[chain, k], chains.mix[chain, k] = 0, chains.prior[chain, k]
        remainder += chains.prior[chain, k] * fixed.floor[k]
    chains.remainder[chain] = remainder


@inlined
def count(chains: Chains, chain: uint64, topic: np.uint16, change: int, fixed: FixedTopics) -> None:
    """Add a token to a topic, or take one away."""
    chains.counts[chain, topic] += change
    chains.mix[chain, topic] = float32(chains.counts[chain, topic]) + chains.prior[chain, topic]
    chains.remainder[chain] += change * fixed.floor[topic]


@inlined
def draw(
    chains: Chains, chain: uint64, word: np.uint32, key: uint64, fixed: FixedTopics, sums: Array
) -> tuple[int | int64, float32]:
    """A topic for a word, and Σ_k φ_kw (c_k + α_k). `sums` is scratch space."""
    mix, width, uniforms = chains.mix[chain], len(fixed.floor), two_uniforms(key)
    at = fixed.starts[word]
    size = fixed.starts[word + uint64(1)] - at
    if size == width:
        mass = _weigh_row(fixed.shares, at, mix, sums)
        return _any_topic(choose(mass, sums, width, uniforms), fixed), total(mass)
    mass = spread(0)
    for place in range(0, size, LANES):
        mass = mass + load(fixed.shares, at + place) * gather(mix, fixed.entries, at + place)
        store(sums, place, mass)
    listed = total(mass)
    whole = listed + float32(chains.remainder[chain])
    if uniforms[0] * whole < listed:
        place = choose(mass, sums, size, (uniforms[0] * whole / listed, uniforms[1]))
        return int64(fixed.entries[uint64(at + max(place, 0))] >> 16), whole
    return _any_topic(choose(_weigh_row(fixed.floor, 0, mix, sums), sums, width, two_uniforms(~key)), fixed), whole


@inlined
def _weigh_row(shares: Array, at: int, mix: Array, sums: Array) -> Vector:
    mass = spread(0)
    for k in range(0, len(mix), LANES):
        mass = mass + load(shares, at + k) * load(mix, k)
        store(sums, k, mass)
    return mass


@inlined
def _any_topic(place: int, fixed: FixedTopics) -> int:
    """Once in some ten million draws, rounding picks a place that is no topic. The first topic then stands in."""
    return place if place >= 0 and fixed.floor[uint64(place)] > 0 else 0
