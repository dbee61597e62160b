from dataclasses import replace
from math import log

import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats
from support import mallet_state

from authorless import UserError
from authorless.data.corpus import Corpus, Fate
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure.heldout import held_out
from authorless.measure.influence import form_agreement, stem_entropy, word_influence, word_probability
from authorless.measure.key_terms import key_term_accuracy, naive_bayes
from authorless.measure.specificity import document_topic_entropy, mutual_information, page_entropy
from authorless.measure.variation import variation_of_information
from authorless.treat.stem import stem
from authorless.treat.stoplist import remove_stop_words


def state_of(texts, topic, topics=2):
    corpus = Corpus.from_tokens([text.split() for text in texts])
    return State(corpus, np.array(topic, np.uint16), Priors(np.full(topics, 0.1), 0.01))


@pytest.mark.parametrize(("other", "expected"), [([1, 1, 0, 0], 0), ([0, 1, 0, 1], 2 * log(2)), ([0, 0, 0, 0], log(2))])
def test_variation_of_information_of_renumbered_independent_and_merged_topics(other, expected):
    first, second = state_of(["a b c d"], [0, 0, 1, 1]), state_of(["a b c d"], other)
    assert variation_of_information(first, second) == pytest.approx(expected)


def test_variation_of_information_compares_the_tokens_that_both_models_kept():
    first, second = state_of(["x a y b c d"], [1, 0, 1, 0, 1, 1]), state_of(["x a y b c d"], [0, 1, 0, 1, 0, 0])
    first = replace(first, topic=np.array([1, 0, 0, 0, 1, 1], np.uint16))
    assert variation_of_information(first, second) > 0
    first, second = (s.follow(remove_stop_words(s.corpus, [w])) for s, w in ((first, "x"), (second, "y")))
    assert variation_of_information(first, second) == 0


def test_variation_of_information_refuses_different_texts():
    with pytest.raises(UserError, match="different tokens"):
        variation_of_information(state_of(["a b a"], [0, 0, 1]), state_of(["a b b"], [0, 0, 1]))


def test_entropy_is_that_of_mallets_own_document_topics(mallet_files):
    rows = (mallet_files / "doc-topics.txt").read_text("utf-8").splitlines()
    expected = stats.entropy(np.array([row.split("\t")[2:] for row in rows], float), axis=1)
    assert page_entropy(mallet_state()) == pytest.approx(expected)


def test_mean_entropy_leaves_out_empty_pages():
    assert document_topic_entropy(state_of(["a b", ""], [0, 1])) == pytest.approx(log(2))


@pytest.mark.parametrize(
    ("topic", "expected"),
    [([0, 0, 1, 1], log(2)), ([0, 1, 0, 1], 0), ([0, 0, 0, 1], log(4 / 3) / 2 + log(2 / 3) / 4 + log(2) / 4)],
)
def test_mutual_information_matches_a_hand_calculation(topic, expected):
    assert mutual_information(state_of(["a b", "", "a b"], topic)) == pytest.approx(expected)


def test_naive_bayes_agrees_with_scikit_learn():
    reference = pytest.importorskip("sklearn.naive_bayes").MultinomialNB()
    rng = np.random.default_rng(0)
    known, unknown = (sparse.csr_array(rng.poisson(0.5, (rows, 30))) for rows in (200, 5000))
    labels = rng.choice([1, 4, 7], 200, p=[0.5, 0.3, 0.2])
    assert np.array_equal(naive_bayes(known, labels, unknown), reference.fit(known, labels).predict(unknown))


def test_the_classifier_fails_when_a_stop_word_crowds_out_the_key_terms():
    state = state_of(["the the sea"] * 30 + ["the the law"] * 30, [0] * 90 + [1] * 90)
    assert key_term_accuracy(state, top=1) <= 0.5
    assert key_term_accuracy(state.follow(remove_stop_words(state.corpus, ["the"])), top=1) == 1


def test_stem_entropy_pools_the_forms_of_stems_that_have_several():
    state = state_of(["ship ships ship ships sail sails sea sea"], [0, 1, 0, 1, 0, 0, 0, 1])
    table = stem_entropy(state.follow(stem(state.corpus, "english")))
    assert table.rows() == [("ship", "ship ships", pytest.approx(1)), ("sail", "sail sails", 0)]


def test_form_agreement_sets_each_other_form_against_the_commonest():
    state = state_of(["the ships ship ship ship ships sails sail sail sea"], [0, 0, 0, 0, 0, 0, 0, 1, 1, 1])
    stemmed = stem(remove_stop_words(state.corpus, ["the"]), "english")
    # "ships" (2 tokens) is with "ship", and "sails" (1) is not with "sail". Both are in topic 0, as is "ship".
    assert form_agreement(state.follow(stemmed)) == pytest.approx((2 / 3, 2 / 3))
    apart = replace(state, topic=np.array([0, 1, 0, 0, 0, 1, 0, 1, 1, 1], np.uint16))
    assert form_agreement(apart.follow(stemmed)) == pytest.approx((0, 4 / 9))


def test_word_probability_scores_test_tokens_under_their_unstemmed_form():
    corpus = stem(Corpus.from_tokens([["ship", "ships"], ["ship", "sea"], ["ships", "ships", "sea", "new"]]), "english")
    tested = np.array([False, False, True])
    train, test = corpus.drop_pages(tested, Fate.SHORT), corpus.drop_pages(~tested, Fate.SHORT)
    state = State(train, np.zeros(4, np.uint16), Priors(np.ones(1), 1.0))
    # One topic: p(w) = (n_w + 1) / (4 + 3). Both scored words are on one of the two training pages.
    expected = {"ships": log(2) * 2 * log(4 / 7), "sea": log(2) * log(2 / 7)}
    assert dict(word_probability(state, test).rows()) == pytest.approx(expected, rel=1e-5)
    assert word_probability(state, test, held_out(state, test)).equals(word_probability(state, test))


def test_influence_is_the_difference_of_the_means_over_runs():
    def run(*scores):
        return pl.DataFrame({"word": ["sea", "ship"], "score": scores})

    table = word_influence([run(1.0, 4.0), run(3.0, 6.0)], [run(3.0, 1.0)])
    assert table.rows() == [("ship", 5, 1, 4), ("sea", 2, 3, -1)]
