"""The kernels that give thinned tokens their topics, a word at a time."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array
from authorless.runtime.compiled import kernel
from authorless.train.draws import two_uniforms

BY_FREQUENCY, BY_SOURCE = 0xFFFE, 0xFFFF  # stand in for the topic of a thinned token until it is drawn
STEPS = 40  # of expectation-maximisation
# A source's own rates are fitted if it lost this many tokens of the word, and this share of the word's trained count.
LEAST_TOKENS, LEAST_SHARE = 5, 0.2


class TopicCounts(NamedTuple):
    """A sparse table of counts with a column for each topic."""

    starts: Array
    topic: Array
    tokens: Array

    @classmethod
    def of(cls, table: sparse.csr_array) -> "TopicCounts":
        """The table's arrays, always of the same types."""
        return cls(table.indptr.astype(np.int64), np.asarray(table.indices, np.int32), np.asarray(table.data, np.int32))


class Trained(NamedTuple):
    """The counts of the trained tokens, the number of each source's trained pages, α, and each page's source."""

    word_topic: TopicCounts
    page_topic: TopicCounts
    source_topic: TopicCounts
    topic_tokens: Array
    source_pages: Array
    alpha: Array
    source: Array


@kernel
def sort_by_word(
    word: Array, offsets: Array, topic: Array, pages: Array, filled: Array, token: Array, page: Array
) -> None:
    """List the thinned tokens and their pages: by word, from `filled`, and then in the order of `pages`."""
    for number in pages:
        for position in range(offsets[number], offsets[number + 1]):
            if topic[position] >= BY_FREQUENCY:
                token[filled[word[position]]], page[filled[word[position]]] = position, number
                filled[word[position]] += 1


@kernel
def draw_words(
    first: int, end: int, starts: Array, token: Array, page: Array, model: Trained, seed: np.uint64, topic: Array
) -> None:
    """Fill in `topic` for the listed tokens of the words from `first` up to `end`."""
    rates, own = np.empty(len(model.alpha)), np.empty(len(model.alpha))
    key, one_token = seed * np.uint64(0xD6E8FEB86659FD93), 1 / model.topic_tokens.sum()
    for word in range(first, end):
        start, trained = starts[word], 1.0
        if start == starts[word + 1]:
            continue
        for k in range(len(rates)):
            rates[k] = one_token * (model.topic_tokens[k] > 0)
        for entry in range(model.word_topic.starts[word], model.word_topic.starts[word + 1]):
            k = model.word_topic.topic[entry]
            rates[k] += model.word_topic.tokens[entry] / model.topic_tokens[k]
            trained += model.word_topic.tokens[entry]
        while start < starts[word + 1]:
            stop, lost = start, 0
            while stop < starts[word + 1] and model.source[page[stop]] == model.source[page[start]]:
                lost += topic[token[stop]] == BY_SOURCE
                stop += 1
            fitted = lost >= max(LEAST_TOKENS, LEAST_SHARE * trained)
            if fitted:
                _fit_rates(page[start:stop], model, rates, trained, own)
            _draw(token[start:stop], page[start:stop], model, own if fitted else rates, key, topic)
            start = stop


@kernel
def _fit_rates(page: Array, model: Trained, usual: Array, weight: float, rates: Array) -> None:
    """One source's rate of a word in each topic. The `usual` rates count for as much as `weight` tokens."""
    source, topics = model.source[page[0]], len(rates)
    exposure, gain, expected = np.empty(topics), np.empty(topics), 0.0
    for k in range(topics):
        exposure[k] = model.source_pages[source] * model.alpha[k]
    for entry in range(model.source_topic.starts[source], model.source_topic.starts[source + 1]):
        exposure[model.source_topic.topic[entry]] += model.source_topic.tokens[entry]
    for k in range(topics):
        rates[k] = usual[k]
        expected += exposure[k] * usual[k]
    for _ in range(STEPS):
        by_prior, prior_gain = _prior_mass(model, rates), 0.0
        gain[:] = 0
        for number in page:
            share = 1 / (_page_mass(model, number, rates) + by_prior)
            prior_gain += share
            for entry in range(model.page_topic.starts[number], model.page_topic.starts[number + 1]):
                gain[model.page_topic.topic[entry]] += share * model.page_topic.tokens[entry]
        for k in range(topics):
            explained = rates[k] * (gain[k] + prior_gain * model.alpha[k])
            rates[k] = explained / max(exposure[k], 1e-300) + weight * usual[k] / expected


@kernel
def _draw(token: Array, page: Array, model: Trained, rates: Array, key: np.uint64, topic: Array) -> None:
    by_prior = _prior_mass(model, rates)
    for n in range(len(token)):
        left = two_uniforms(key + np.uint64(token[n]))[0] * (_page_mass(model, page[n], rates) + by_prior)
        for entry in range(model.page_topic.starts[page[n]], model.page_topic.starts[page[n] + 1]):
            chosen = model.page_topic.topic[entry]
            left -= model.page_topic.tokens[entry] * rates[chosen]
            if left < 0:
                break
        for k in range(len(rates)):
            if left < 0:
                break
            if rates[k] > 0:
                chosen = k
                left -= model.alpha[k] * rates[k]
        topic[token[n]] = chosen


@kernel
def _prior_mass(model: Trained, rates: Array) -> float:
    mass = 0.0
    for k in range(len(rates)):
        mass += model.alpha[k] * rates[k]
    return mass


@kernel
def _page_mass(model: Trained, page: int, rates: Array) -> float:
    mass = 0.0
    for entry in range(model.page_topic.starts[page], model.page_topic.starts[page + 1]):
        mass += model.page_topic.tokens[entry] * rates[model.page_topic.topic[entry]]
    return mass
