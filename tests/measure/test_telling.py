import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import spelled

import authorless
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure.kinds import focus, kinds
from authorless.measure.telling import Telling, source_words
from authorless.measure.words import top_words

NONE = np.zeros(10, bool)


def state_of(pages, sources=None, topics=None):
    """From pages of (word, topic) pairs."""
    topic = np.array([k for page in pages for _, k in page], np.uint16)
    corpus = Corpus.from_tokens([[word for word, _ in page] for page in pages], sources)
    return State(corpus, topic, Priors(np.ones(topics or int(topic.max()) + 1), 0.01))


def themed_pages():
    """Eight sources write on eight themes of 12 words, a theme a page. A ninth topic is filler, on every page."""
    rng = np.random.default_rng(0)
    pages = [
        [(spelled(spelled("theme", n % 8), w), n % 8) for w in rng.integers(12, size=20)]
        + [(spelled("filler", w), 8) for w in rng.integers(100, size=8)]
        for n in range(640)
    ]
    return pages, [f"source {n // 80}" for n in range(640)]


def shown(state, topic):
    return top_words(state, Telling.of(state).words).filter(topic=topic)["word"].to_list()


def test_one_sources_name_gives_way_to_the_words_that_sources_share():
    pages, sources = themed_pages()
    for page in pages[:80:8]:
        page += [("ahab", 0)] * 15
    state = state_of(pages, sources)
    assert top_words(state).filter(topic=0, word="ahab")["rank"].item() <= 3
    assert shown(state, 0).index("ahab") >= 10


def test_a_topic_of_one_source_shows_its_names():
    pages, sources = themed_pages()
    for page in pages[:80:8]:
        page += [("ahab", 0)] * 300
    assert shown(state_of(pages, sources), 0)[0] == "ahab"


@given(st.integers(0, 2**32), st.integers(1, 40))
def test_the_first_ten_words_hold_half_the_tokens_of_the_most_probable(seed, pages):
    rng = np.random.default_rng(seed)
    state = state_of(
        [[(f"w{rng.zipf(1.2) % 300}", rng.integers(3)) for _ in range(40)] for _ in range(pages)], topics=4
    )
    told, likeliest = (top_words(state, words) for words in (Telling.of(state).words, 20))
    for topic in range(4):
        first, most = (table.filter(topic=topic)["count"] for table in (told, likeliest))
        assert len(first) == len(most)
        assert 2 * first[:10].sum() >= most[:10].sum()


def test_focus_by_hand():
    state = state_of([[("a", 0)] * 3 + [("b", 1)], [("b", 1)] * 4])
    assert focus(state) == pytest.approx([2 / 3 - 3 / 8 - 0.05, 4 / 5 - 5 / 8 - 0.05])


def test_themes_are_told_from_filler_and_from_an_empty_topic():
    state = state_of(*themed_pages(), topics=10)
    assert kinds(state, state, Telling.of(state), NONE, NONE, NONE).to_list() == ["theme"] * 8 + ["general", "small"]


def test_a_copyright_line_is_repeated_text_and_no_theme():
    texts = [" ".join(word for word, _ in page) for page in themed_pages()[0][:420]]
    texts[::5] = [f"{text}. © 2015 Examplepress Ltd. All rights reserved." for text in texts[::5]]
    rows = authorless.fit(texts, threads=1).topics.drop_nulls("words").select("kind", "words").rows()
    assert {kind for kind, words in rows if "examplepress" in words.split()[:10]} - {"small"} == {"repeated"}
    assert sum(kind == "theme" for kind, _ in rows) >= 8


def test_source_words_are_those_that_a_source_uses_more_than_the_rest_in_that_topic():
    war, peace = [("war", 0)] * 50, [("vietnam", 1)] * 90
    pages = [war + [("vietnam", 0)] * 30, war + [("iraq", 0)] * 20 + peace, war + peace]
    rows = source_words(state_of(pages, ["Johnson", "Bush", "Ford"])).rows()
    assert rows == [(0, "Johnson", "vietnam", 30), (0, "Bush", "iraq", 20)]
