from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from authorless.data.corpus import Corpus, Fate
from authorless.data.priors import Priors
from authorless.data.state import History, State
from authorless.runtime.errors import UserError

CORPUS = Corpus.from_tokens([["sea", "seas", "sea"], ["law", "sea"]])
KEYWORDS = sparse.csr_array([[4, 2, 0], [0, 0, 0]])
STATE = State(CORPUS, np.uint16([0, 0, 1, 1, 0]), Priors([1, 3], 0.5, KEYWORDS), History(7))


def test_phi_counts_the_keywords_pseudo_counts():
    assert STATE.phi() == pytest.approx(np.array([[6.5, 3.5, 0.5], [1.5, 0.5, 1.5]]) / [[10.5], [3.5]])


@pytest.mark.parametrize(
    "make",
    [
        lambda: replace(STATE, topic=STATE.topic[:-1]),
        lambda: replace(STATE, topic=STATE.topic + 1),
        lambda: replace(STATE, topic=STATE.topic.astype(int) - 1),
        lambda: replace(STATE, topic=STATE.topic / 2),
        lambda: replace(STATE, priors=Priors([1, 3], 0.5, KEYWORDS[:, :2])),
        lambda: Priors([1, 0], 0.5),
        lambda: Priors([1, 3], np.nan),
        lambda: Priors([], 0.5),
        lambda: Priors([1, 2, 3], 0.5, KEYWORDS),
        lambda: History(5, updates=6),
    ],
)
def test_an_inconsistent_state_is_refused_when_it_is_made(make):
    with pytest.raises(UserError):
        make()


def test_a_state_follows_no_corpus_with_tokens_that_it_lacks():
    first, second = (CORPUS.drop(np.arange(5) == n, Fate.THINNED) for n in (0, 1))
    for corpus in (CORPUS, second):
        with pytest.raises(UserError, match="not trained on"):
            STATE.follow(first).follow(corpus)
    with pytest.raises(UserError, match="another corpus"):
        STATE.follow(Corpus.from_tokens([["a", "b", "a"], ["c", "a"]]))


def test_keywords_follow_their_words():
    stemmed = STATE.follow(CORPUS.rename(["sea", "sea", "law"]))
    assert stemmed.priors.keywords.toarray().tolist() == [[6, 0], [0, 0]]
    assert stemmed.history.changed_at == 7
    assert STATE.follow(CORPUS.stop(np.array([True, False, False]))).priors.keywords.toarray()[0].tolist() == [2, 0]


def test_merged_topics_add_their_priors():
    merged = STATE.priors.merged(np.array([1, 1]))
    assert merged.alpha == pytest.approx([0, 4], abs=1e-9)
    assert merged.keywords.toarray().tolist() == [[0, 0, 0], [4, 2, 0]]
