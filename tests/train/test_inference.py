from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import gammaln
from support import MALLET, mallet_state

from authorless.data.arrays import offsets_of
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.runtime import parallel
from authorless.settings import ComputeSettings
from authorless.train.inference import sampling as inference
from authorless.train.inference.sampling import infer_counts, infer_topics

STATE = mallet_state()
PAGES = st.lists(st.lists(st.integers(0, 91), max_size=12), max_size=6)


def flat(pages):
    return np.array([w for page in pages for w in page], np.uint32), offsets_of(np.array([len(p) for p in pages]))


def random_state(topics, beta):
    """Word 0 is in every topic, word 1 in some, word 2 in one."""
    rng = np.random.default_rng(topics)
    topic = np.r_[np.arange(topics), rng.integers(topics, size=topics + 6), topics - 1].astype(np.uint16)
    corpus = Corpus.from_tokens([["a"] * (2 * topics) + ["b"] * 6 + ["c"]])
    return State(corpus, topic, Priors(rng.uniform(0.2, 3, topics) / topics, beta))


def posterior_mean(state, page, prior):
    """E[counts] under p(z) ∝ Π φ Π_k Γ(prior_k + c_k), by enumeration."""
    z = np.array(list(product(range(state.topic_count), repeat=len(page))))
    counts = (z[:, :, None] == np.arange(state.topic_count)).sum(axis=1)
    weight = state.phi()[z, page].prod(axis=1) * np.exp((gammaln(prior + counts) - gammaln(prior)).sum(axis=1))
    return weight @ counts / weight.sum()


@pytest.mark.parametrize(("topics", "beta"), [(1, 0.1), (3, 0.01), (3, 2.0), (16, 0.1), (37, 0.05)])
def test_counts_are_the_exact_posterior_mean(topics, beta):
    state, page = random_state(topics, beta), [0, 1, 2]
    found = infer_counts(state, *flat([page]), sweeps=400_000).toarray()[0]
    assert found == pytest.approx(posterior_mean(state, page, state.alpha), abs=0.015)


def test_chains_that_start_from_given_topics_go_on_from_them():
    pages = [[0] * 40, [], [0] * 50]
    state = State(Corpus.from_tokens([["a", "a"]]), np.array([0, 1]), Priors(np.full(2, 1e-4), 1))
    for start in [0] * 40 + [1] * 50, [1] * 40 + [0] * 50:
        assert infer_topics(state, *flat(pages), sweeps=2, start=np.array(start)).tolist() == start


def test_shares_agree_with_mallets_to_within_its_nine_samples():
    index = {word: i for i, word in enumerate(STATE.corpus.vocabulary)}
    texts = [line.split("\t")[2].split() for line in (MALLET / "heldout.tsv").read_text("utf-8").splitlines()]
    word, offsets = flat([[index[w] for w in text if w in index] for text in texts])
    counts = infer_counts(STATE, word, offsets, sweeps=5000).toarray()
    shares = (counts + STATE.alpha) / (np.diff(offsets)[:, None] + STATE.alpha.sum())
    assert shares == pytest.approx(np.loadtxt(MALLET / "heldout-doc-topics.txt", usecols=range(2, 8)), abs=0.1)


@given(PAGES, st.integers(0, 30))
def test_each_row_adds_up_to_its_pages_length(pages, sweeps):
    counts = infer_counts(STATE, *flat(pages), sweeps=sweeps)
    assert (counts.shape, counts.dtype) == ((len(pages), 6), np.float32)
    assert counts.sum(axis=1) == pytest.approx([len(page) for page in pages], rel=1e-5)


@given(PAGES, PAGES)
def test_a_page_gets_the_same_result_whatever_its_neighbours(pages, others):
    alone, among = flat(pages), flat([*others, *pages, [3]])
    assert (infer_counts(STATE, *alone) != infer_counts(STATE, *among)[len(others) : -1]).nnz == 0
    assert infer_topics(STATE, *alone).tolist() == infer_topics(STATE, *among)[sum(map(len, others)) : -1].tolist()


def test_threads_and_batches_change_nothing_but_the_seed_does(monkeypatch):
    tokens = STATE.corpus.word, STATE.corpus.offsets
    with parallel.using(ComputeSettings(threads=1)):
        expected = infer_counts(STATE, *tokens)
    monkeypatch.setattr(inference, "BATCH_TOKENS", 50)
    with parallel.using(ComputeSettings(threads=7)):
        assert (infer_counts(STATE, *tokens) != expected).nnz == 0
    assert (infer_counts(STATE, *tokens, seed=2**63 - 1) != expected).nnz > 0


def test_a_page_may_hold_more_tokens_of_one_topic_than_sixteen_bits_count():
    state = State(
        Corpus.from_tokens([["a"] * 99 + ["b"] * 99]), np.repeat(np.uint16([0, 1]), 99), Priors(np.ones(2), 1e-6)
    )
    page = [0] * 200_000 + [1] * 70_000
    assert infer_counts(state, *flat([page]), sweeps=15).toarray()[0] == pytest.approx([200_000, 70_000], abs=2)
    assert (infer_topics(state, *flat([page]), sweeps=3) == page).mean() > 0.9999
