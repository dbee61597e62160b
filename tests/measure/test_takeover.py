import numpy as np
import pytest

from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure.takeover import takeover
from authorless.treat.duplicates import dedupe


@pytest.fixture
def state():
    pages = [list("abcd")] * 3 + [list("ef")] * 2 + [list("ghijklmnopqr")]
    topic = [0] * 12 + [1] * 4 + [0] * 4 + [1] * 8
    return State(Corpus.from_tokens(pages), np.array(topic, np.uint16), Priors(np.ones(3), 0.01))


def test_a_topic_is_taken_over_when_most_of_it_is_repeated_text(state):
    found = takeover(state)
    assert found.topics.rows() == [(0, 12 / 16, True), (1, 4 / 12, False), (2, 0, False)]
    assert found.groups.select("ids", "main_topic", "main_topic_share", "topics").rows() == [
        (["0", "1", "2"], 0, 12 / 16, [0]),
        (["3", "4"], 1, 4 / 12, []),
    ]


def test_the_one_copy_that_stays_is_no_longer_repeated_text(state):
    found = takeover(state.follow(dedupe(state.corpus, "exact")))
    assert found.topics["repeated_share"].to_list() == [0, 0, 0]
    assert found.groups["trained_tokens"].to_list() == [0, 0]


def test_without_repeated_text_no_topic_is_flagged():
    found = takeover(
        State(Corpus.from_tokens([["sea"], ["ship"]]), np.array([0, 1], np.uint16), Priors(np.ones(2), 0.01))
    )
    assert found.groups.is_empty()
    assert not found.topics["taken_over"].any()
