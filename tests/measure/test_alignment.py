import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import jensenshannon

from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure.alignment import TopicWords, counterparts, fates, nearest, on_one_vocabulary, stability


def model(*topics):
    """A state whose topic k has exactly the letters of the k-th string as its tokens."""
    assigned = np.repeat(np.arange(len(topics), dtype=np.uint16), [len(topic) for topic in topics])
    return State(Corpus.from_tokens([list(topic) for topic in topics]), assigned, Priors(np.ones(len(topics)), 0.01))


def by_scipy(one, other):
    letters = sorted({*one, *other})
    return jensenshannon([one.count(c) for c in letters], [other.count(c) for c in letters], base=2) ** 2


topics = st.lists(st.text("abcdefgh", min_size=1, max_size=30), min_size=1, max_size=12)


@given(topics, topics)
def test_the_pruned_search_finds_what_trying_every_pair_finds(mine, theirs):
    found = nearest(*on_one_vocabulary([model(*mine), model(*theirs)]))
    every = np.nan_to_num([[by_scipy(one, other) for other in theirs] for one in mine])
    assert found.divergence == pytest.approx(every.min(axis=1), abs=1e-9)
    assert every[np.arange(len(mine)), found.topic] == pytest.approx(every.min(axis=1), abs=1e-9)


def test_the_nearest_is_found_where_the_bound_favours_another():
    # Σ√(pq) is 0.771 for the first and 0.756 for the second, but their divergences are 0.263 and 0.257.
    mine, theirs = "abbcccc", ["aaacc", "cc"]
    assert nearest(*on_one_vocabulary([model(mine), model(*theirs)])).topic.tolist() == [1]


def test_words_are_matched_by_name_and_not_by_number():
    found = nearest(*on_one_vocabulary([model("aab", "cd", "xy"), model("dc", "baa", "z")]))
    assert found.topic.tolist() == [1, 0, -1]
    assert found.divergence == pytest.approx([0, 0, 1])


def test_stability_is_one_minus_the_mean_divergence_from_each_other_run():
    # "ab" and "ac" share half their mass, so their divergence is half a bit.
    first, *_ = stability(on_one_vocabulary([model("ab", "x", ""), model("ab", "y"), model("z", "ac")]))
    assert first == pytest.approx([0.75, 0, np.nan], nan_ok=True)


def test_topics_persist_split_change_vanish_and_appear():
    before, after = on_one_vocabulary([model("ab", "cdef", "ghijk", "x", ""), model("cd", "ef", "ab", "ghlmn", "y")])
    forward, backward = nearest(before, after), nearest(after, before)
    table = fates(forward, backward)
    assert table["fate"].to_list() == ["persists", "splits", "changes", "vanishes"]
    assert table["heirs"].list.sort().to_list() == [[2], [0, 1], [3], []]
    assert fates(backward, forward).filter(fate="vanishes")["topic"].to_list() == [4]


def sampled(rng, themes, tokens):
    """Topics drawn from some word distributions."""
    return TopicWords.from_counts(sparse.csr_array(np.array([rng.multinomial(tokens, theme) for theme in themes])))


def test_a_small_topic_recurs_although_its_rare_words_differ():
    rng, theme = np.random.default_rng(0), 1 / np.arange(10, 5010)
    themes = np.array([theme, theme[::-1]]) / theme.sum()
    first, second = sampled(rng, themes, 500), sampled(rng, themes[::-1], 500)
    assert nearest(first, second).divergence.min() > 0.5
    assert counterparts(second, first).tolist() == [1, 0]


def test_a_topic_recurs_in_its_parts_but_not_in_a_stranger_that_shares_some_words():
    mine, theirs = on_one_vocabulary([model("abcd" * 50, "efgh" * 50), model("ab" * 50, "exyz" * 50, "cd" * 50)])
    assert counterparts(theirs, mine).tolist() == [0, -1, 0]
