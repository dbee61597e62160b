import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from authorless.data import arrays
from authorless.data.corpus import Corpus, Fate
from authorless.data.priors import Priors
from authorless.data.state import State

PAGES = st.lists(st.lists(st.sampled_from(["sea", "seas", "ship", "ships", "law"]), max_size=8), min_size=1, max_size=6)


def rows(state):
    corpus = state.corpus
    pages = np.repeat(np.arange(corpus.page_count), corpus.lengths)
    return list(zip(pages.tolist(), corpus.vocabulary.gather(corpus.word), state.topic.tolist(), strict=True))


@given(PAGES, st.randoms(use_true_random=False))
def test_a_token_keeps_its_page_and_topic_through_a_chain_of_treatments(pages, random):
    corpus = Corpus.from_tokens(pages)
    # Each token is in a topic of its own, which names it.
    state = State(corpus, np.arange(len(corpus.word), dtype=np.uint16), Priors(np.ones(50), 0.01))
    dropped = np.array([random.random() < 0.3 for _ in corpus.word], bool)
    treated = corpus.drop(dropped, Fate.THINNED)
    treated = treated.rename([word.removesuffix("s") for word in treated.vocabulary])
    treated = treated.stop((corpus.vocabulary == "ships").to_numpy())
    expected = [
        (page, word.removesuffix("s"), k) for page, word, k in rows(state) if not dropped[k] and word != "ships"
    ]
    assert rows(state.follow(treated)) == expected
    assert np.flatnonzero(treated.fate == Fate.KEPT).tolist() == [k for _, _, k in expected]
    assert set(treated.vocabulary) == {word for _, word, _ in expected}


def test_counts_agree_with_assignments():
    corpus = Corpus.from_tokens([["sea", "ship", "sea"], [], ["ship"]], ["b", "b", "a"])
    state = State(corpus, np.array([0, 1, 1, 1], np.uint16), Priors(np.array([1.0, 3.0]), 0.5))
    assert state.topic_word.toarray().tolist() == [[1, 0], [1, 2]]
    assert state.source_topic().toarray().tolist() == [[0, 1], [1, 2]]
    assert state.phi().tolist() == [[0.75, 0.25], [0.375, 0.625]]
    assert state.theta().tolist() == [[2 / 7, 5 / 7], [0.25, 0.75], [0.2, 0.8]]


def test_a_large_array_lives_in_a_file_and_starts_at_zero(monkeypatch):
    monkeypatch.setattr(arrays, "IN_MEMORY_BYTES", 10)
    array = arrays.allocate(1001, np.uint32)
    array[-1] = 7
    assert isinstance(array.base, np.memmap)
    assert array.sum() == 7


def test_sources_may_come_as_an_array():
    assert Corpus.from_tokens([["sea"], ["law"]], np.array(["b", "a"])).sources().of_page.tolist() == [1, 0]
