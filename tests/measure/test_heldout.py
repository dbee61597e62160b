from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln
from support import MALLET, mallet_state, planted_corpus

from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure.heldout import held_out, split_documents
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.settings import ComputeSettings
from authorless.train.inference import sampling as inference

STATE = mallet_state()
TEST = Corpus.from_tokens(
    [row.split("\t")[2].split() for row in (MALLET / "heldout.tsv").read_text("utf-8").splitlines()]
)
TINY = State(
    Corpus.from_tokens([list("aaaabbbcc")]),
    np.uint16([0, 0, 0, 1, 1, 1, 2, 2, 2]),
    Priors(np.array([0.3, 0.6, 1.0]), 0.2),
)


def exact(state, text):
    """ln p(text), summed over every assignment of topics."""
    page, alpha = [state.corpus.vocabulary.index_of(word) for word in text], state.alpha
    z = np.array(list(product(range(state.topic_count), repeat=len(page))))
    counts = (z[:, :, None] == np.arange(state.topic_count)).sum(axis=1)
    urn = (
        (gammaln(alpha + counts) - gammaln(alpha)).sum(axis=1) + gammaln(alpha.sum()) - gammaln(alpha.sum() + len(page))
    )
    return np.log(state.phi()[z, page].prod(axis=1) @ np.exp(urn))


def estimate(text, **options):
    return held_out(TINY, Corpus.from_tokens([list(text)]), particles=200_000, **options).log_likelihood


def test_pages_agree_with_mallets_to_within_the_noise_of_ten_particles():
    runs = np.array([held_out(STATE, TEST, unseen="skip", seed=seed).page_log_likelihood for seed in range(50)])
    mallets = np.loadtxt(MALLET / "heldout-doc-probs.txt")
    assert (abs(runs.mean(axis=0) - mallets) <= 3 * runs.std(axis=0) + 1e-6).all()
    assert runs.std(axis=0).max() < 1


def test_tokens_agree_with_mallets_and_unknown_ones_are_skipped():
    words, mallets = zip(
        *map(str.split, (MALLET / "heldout-word-probs.txt").read_text("utf-8").splitlines()), strict=True
    )
    found = held_out(STATE, TEST, unseen="skip", particles=1000)
    scored = ~np.isnan(found.token_log_probability)
    assert tuple(TEST.vocabulary.gather(TEST.word[scored])) == words
    errors = abs(found.token_log_probability[scored] - np.array(mallets, float))
    assert errors[[0, -1]].max() < 1e-6  # a page's first token involves no draw
    assert np.median(errors) < 0.05
    assert found.page_tokens.tolist() == [12, 12, 12, 12, 0, 1]


@pytest.mark.parametrize("resampling", [False, True])
@pytest.mark.parametrize("text", ["b", "aa", "ac"])
def test_two_tokens_get_their_exact_likelihood(text, resampling):
    assert estimate(text, resampling=resampling) == pytest.approx(exact(TINY, text), abs=0.003)


def limit(text, resampling):
    """What the estimate tends to with many particles: follow the chance of each history of topics exactly."""
    phi, histories, total = TINY.phi()[:, ["abc".index(word) for word in text]], {(): 1.0}, 0.0

    def weights(history, i):
        others = np.array(history[:i] + history[i + 1 :], int)
        return phi[:, i] * (np.bincount(others, minlength=3) + TINY.alpha) / (len(others) + TINY.alpha.sum())

    def drawn(i):
        after = Counter()
        for history, chance in histories.items():
            for k, share in enumerate(weights(history, i) / weights(history, i).sum()):
                after[(*history[:i], k, *history[i + 1 :])] += chance * share
        return after

    for i in range(len(text)):
        for earlier in range(i if resampling else 0):
            histories = drawn(earlier)
        total += np.log(sum(chance * weights(history, i).sum() for history, chance in histories.items()))
        histories = drawn(i)
    return total


def test_longer_texts_reach_the_methods_limit_which_resampling_brings_nearer_the_exact_value():
    plain, resampled = (estimate("abbbbb", resampling=again) for again in (False, True))
    assert [plain, resampled] == pytest.approx([limit("abbbbb", False), limit("abbbbb", True)], abs=0.01)
    assert abs(resampled - exact(TINY, "abbbbb")) < 0.05 < abs(plain - exact(TINY, "abbbbb"))


def test_unseen_words_join_the_vocabulary_with_count_zero():
    found = held_out(TINY, Corpus.from_tokens([["x"], ["a"], ["y"]]))
    unseen, seen = 0.2 / (3 + 5 * 0.2), (0.3 * 3.2 + 0.6 * 1.2 + 1.0 * 0.2) / 1.9 / (3 + 5 * 0.2)
    assert np.exp(found.token_log_probability) == pytest.approx([unseen, seen, unseen])
    assert found.perplexity == pytest.approx((unseen**2 * seen) ** (-1 / 3))
    assert found.normalised == pytest.approx(np.log(unseen**2 * seen / (0.02 * 0.42 * 0.02)) / 3)


def test_a_one_topic_model_is_no_better_than_the_unigram_model():
    state = replace(STATE, topic=np.zeros_like(STATE.topic), priors=Priors(np.ones(1), STATE.beta))
    assert held_out(state, TEST).normalised == pytest.approx(0, abs=1e-6)


def test_pages_without_word_order_are_shuffled_and_scores_stay_with_their_tokens():
    test = replace(Corpus.from_tokens([["x", "a", "c"]] * 300), ordered=False)
    scores = held_out(TINY, test, unseen="skip").token_log_probability.reshape(-1, 3)
    a_first, c_first = (np.isclose(scores[:, i], exact(TINY, word), atol=1e-6) for i, word in ((1, "a"), (2, "c")))
    assert np.isnan(scores[:, 0]).all()
    assert (a_first != c_first).all()
    assert 0.4 < a_first.mean() < 0.6


def test_threads_and_batches_change_nothing(monkeypatch):
    expected = held_out(STATE, STATE.corpus).token_log_probability
    monkeypatch.setattr(inference, "BATCH_TOKENS", 50)
    with parallel.using(ComputeSettings(threads=7)):
        assert np.array_equal(held_out(STATE, STATE.corpus).token_log_probability, expected)


def test_a_split_keeps_a_documents_pages_together_and_is_the_same_for_every_treatment():
    pages = planted_corpus(sources=4, documents=30, length=10)
    books = replace(pages.catalogue, documents=pages.documents[:40])
    corpus = replace(pages, page_document=np.arange(120, dtype=np.int32) // 3, catalogue=books)
    training, test = split_documents(corpus, 0.25)
    assert training.prepared is test.prepared is corpus
    assert sorted(test.by_document(test.lengths)) == [0] * 30 + [30] * 10
    assert (training.lengths + test.lengths == 10).all()
    treated = corpus.stop(np.arange(len(corpus.vocabulary)) % 9 == 0)
    assert np.array_equal(split_documents(treated, 0.25)[1].lengths > 0, test.lengths > 0)
    assert not np.array_equal(split_documents(corpus, 0.25, seed=1)[1].lengths, test.lengths)


@pytest.mark.parametrize("share", [0.001, 0.999])
def test_each_side_of_a_split_gets_a_document_with_words(share):
    assert [len(side.word) for side in split_documents(Corpus.from_tokens([["a"], [], ["b"], []]), share)] == [1, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: split_documents(TINY.corpus), "a whole one on each side"),
        (lambda: split_documents(TEST, 10), "between 0 and 1"),
        (lambda: held_out(TINY, TEST, unseen="skip"), "no token that the model can score"),
        (lambda: held_out(TINY, TEST, unseen="drop"), "'score' or 'skip'"),
        (lambda: held_out(TINY, TEST, particles=0), "particles is 0"),
        (lambda: held_out(TINY, Corpus.from_tokens([["a"] * 5001]), resampling=True), "5,001 tokens"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(UserError, match=message):
        call()
