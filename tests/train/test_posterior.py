"""With a grid of 1, the states that the sampler visits follow the exact posterior, on every path of the kernel."""

from collections import Counter
from contextlib import closing
from functools import reduce
from itertools import product

import numpy as np
import pytest
from scipy import signal, sparse, stats
from scipy.special import factorial, poch

from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.settings import TrainSettings
from authorless.train.cpu import blocks, pages, words
from authorless.train.cpu.engine import ThreadEngine

BETA = 0.3


def visited(corpus, alpha, beta, samples, sweeps_between, keywords=None):
    """Topics in corpus order, a row for each sample."""
    start = State(corpus, np.zeros(len(corpus.word), np.uint16), Priors(alpha, beta, keywords))
    with closing(ThreadEngine(start, TrainSettings(topics=len(alpha), grid=1))) as engine:
        seen = []
        for sweep in range((samples + 10) * sweeps_between):
            engine.sweep(sweep, alpha, beta)
            if sweep % sweeps_between == 0:
                seen.append(engine.blocks.topics_of(0).copy())
        place = np.empty(len(corpus.word), int)
        engine.layout.restore(corpus, engine.groups, [np.arange(len(place))], place)
    return np.array(seen[10:])[:, place]


def p_value(observed, probability):
    """Of Pearson's χ² test, with the rare outcomes pooled."""
    expected = probability / probability.sum() * observed.sum()
    common = expected >= 5
    pooled = (np.append(counts[common], counts[~common].sum()) for counts in (observed, expected))
    return stats.chisquare(*(counts[: common.sum() + (~common).any()] for counts in pooled)).pvalue


def joint(corpus, alpha, states, pseudo):
    """p(w, z) of each state up to a constant, by the chain rule over tokens."""
    page, weight = np.repeat(np.arange(corpus.page_count), corpus.lengths), np.ones(len(states))
    for i, word in enumerate(corpus.word):
        alike = states[:, :i] == states[:, [i]]
        on_page, of_word = alike @ (page[:i] == page[i]).astype(int), alike @ (corpus.word[:i] == word).astype(int)
        beta = BETA + pseudo[states[:, i]]
        weight *= (on_page + alpha[states[:, i]]) * (of_word + beta[:, word]) / (alike.sum(1) + beta.sum(1))
    return weight


def enumerated_p_value(texts, alpha, bias, pseudo=None):
    """Compare with every state. Topics beyond the third are told apart by their α, and by which tokens share them."""
    corpus, alpha = Corpus.from_tokens([text.split() for text in texts]), np.array(alpha)
    kind = np.unique(alpha, return_inverse=True)[1]

    def outcomes(states):
        first_alike = (states[:, :, None] == states[:, None, :]).argmax(2)
        return np.hstack([kind[states], first_alike]) @ 5 ** np.arange(2 * states.shape[1])

    states = np.indices([len(alpha)] * len(corpus.word)).reshape(len(corpus.word), -1).T
    names, outcome = np.unique(outcomes(states), return_inverse=True)
    seen = Counter(outcomes(visited(corpus, alpha, BETA * bias, 2500, 3, pseudo and sparse.csr_array(pseudo))))
    pseudo = np.array(pseudo or np.zeros((len(alpha), len(corpus.vocabulary))))
    return p_value(np.array([seen[name] for name in names]), np.bincount(outcome, joint(corpus, alpha, states, pseudo)))


FEW = ["a b a", "", "b c"], [0.3, 0.6, 1.1]
MANY = ["a b", "a"], np.r_[np.full(20, 0.02), np.full(49, 0.005), 0.4]
PATHS = {
    "dense rows, narrow words": (*FEW, {}),
    "dense rows, wide and narrow words": (*FEW, {(words, "NARROW_TOKENS"): 1}),
    "lists of few topics": (*FEW, {(pages, "MOST_DENSE_TOPICS"): 0}),
    "dense rows of several vectors": (*MANY, {(pages, "DENSE_TOPICS_PER_TOKEN"): 1000}),
    "lists of many topics": (*MANY, {}),
    "a long dense row beside a list": (*MANY, {(pages, "MOST_LISTED_TOKENS"): 1, (words, "NARROW_TOKENS"): 1}),
}


@pytest.mark.parametrize("path", PATHS)
def test_visited_states_match_the_enumerated_posterior_unless_the_sampler_is_biased(path, monkeypatch):
    texts, alpha, limits = PATHS[path]
    for (module, name), value in limits.items():
        monkeypatch.setattr(module, name, value)
    assert enumerated_p_value(texts, alpha, bias=1) > 0.005
    assert enumerated_p_value(texts, alpha, bias=2) < 1e-4


@pytest.mark.parametrize("path", list(PATHS)[:3])
def test_keyword_topics_match_the_enumerated_posterior(path, monkeypatch):
    texts, alpha, limits = PATHS[path]
    for (module, name), value in limits.items():
        monkeypatch.setattr(module, name, value)
    pseudo = [[2, 0, 0], [1, 0, 1], [0, 0, 0]]
    assert enumerated_p_value(texts, alpha, 1, pseudo) > 0.005
    assert enumerated_p_value(texts, alpha, 2, pseudo) < 1e-4


def summed_p_value(a_count, b_count, bias):
    """Compare with the exact law of how many tokens of each word, on one page, fall in the upper half of 80 topics.

    The posterior is a product over topics, so the sum over all states is a convolution. Sorted lists keep that half in
    their later rows.
    """
    a, b = np.ogrid[: a_count + 1, : b_count + 1]
    corpus, alphas = Corpus.from_tokens([["a"] * a_count + ["b"] * b_count]), (1.5, 2.5)

    def forty_topics(alpha):
        one = poch(alpha, a + b) * poch(BETA, a) * poch(BETA, b) / poch(2 * BETA, a + b) / factorial(a) / factorial(b)
        return reduce(lambda some, _: signal.convolve2d(some, one)[: a_count + 1, : b_count + 1], range(39), one)

    probability = forty_topics(alphas[1]) * forty_topics(alphas[0])[::-1, ::-1]
    topic = visited(corpus, np.repeat(alphas, 40) * np.repeat([1, bias], 40), BETA, 1500, 4)
    seen = Counter(zip((topic[:, :a_count] >= 40).sum(1), (topic[:, a_count:] >= 40).sum(1), strict=True))
    observed = np.array([seen[cell] for cell in product(range(a_count + 1), range(b_count + 1))])
    return p_value(observed, probability.ravel()), np.mean([len(set(row)) for row in topic])


@pytest.mark.parametrize(("a_count", "b_count", "least_length"), [(18, 6, 17), (70, 20, 34)])
@pytest.mark.parametrize("short_page_tokens", [0, 1000])
def test_lists_of_several_rows_match_the_exact_posterior(
    a_count, b_count, least_length, short_page_tokens, monkeypatch
):
    monkeypatch.setattr(pages, "MOST_DENSE_TOPICS", 0)
    monkeypatch.setattr(blocks, "SHORT_PAGE_TOKENS", short_page_tokens)
    fit, list_length = summed_p_value(a_count, b_count, bias=1)
    assert list_length > least_length
    assert fit > 0.005


def test_a_bias_shows_in_long_lists_too(monkeypatch):
    monkeypatch.setattr(pages, "MOST_DENSE_TOPICS", 0)
    assert summed_p_value(70, 20, bias=1.15)[0] < 1e-4
