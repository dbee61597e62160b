from itertools import combinations
from math import log
from xml.etree import ElementTree

import numpy as np
import pytest
from support import mallet_state

from authorless.data import corpus as corpus_module
from authorless.data.corpus import Corpus, Fate
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure.coherence import coherence, npmi
from authorless.measure.words import top_words


def one_topic(pages):
    corpus = Corpus.from_tokens([page.split() for page in pages])
    return State(corpus, np.zeros(len(corpus.word), np.uint16), Priors(np.ones(2), 0.01))


@pytest.mark.parametrize("shard_tokens", [100, 10**6])
def test_coherence_is_mallets_except_that_short_topics_are_not_padded(mallet_files, monkeypatch, shard_tokens):
    monkeypatch.setattr(corpus_module, "SHARD_TOKENS", shard_tokens)
    mallets = [float(topic.get("coherence")) for topic in ElementTree.parse(mallet_files / "diagnostics.xml").getroot()]
    ours = coherence(mallet_state())
    assert ours[2:] == pytest.approx(mallets[2:], abs=1e-4)
    assert ours[0] == pytest.approx(-190.68, abs=0.005)


def test_top_words_are_mallets_ties_included(mallet_files):
    keys = [line.split("\t")[2].split() for line in (mallet_files / "topic-keys.txt").read_text().splitlines()]
    assert top_words(mallet_state()).group_by("topic", maintain_order=True).agg("word")["word"].to_list() == keys


def test_exclusivity_is_mallets(mallet_files):
    mallets = [float(w.get("exclusivity")) for w in ElementTree.parse(mallet_files / "diagnostics.xml").getroot()[3]]
    assert top_words(mallet_state()).filter(topic=3)["exclusivity"].to_list() == pytest.approx(mallets, abs=1e-4)


def test_npmi_is_the_mean_over_pairs_of_top_words():
    state = mallet_state()
    corpus = state.corpus
    pages = [set(corpus.vocabulary.gather(page)) for page in np.split(corpus.word, corpus.offsets[1:-1])]

    def share(*words):
        return sum(page >= set(words) for page in pages) / len(pages)

    def score(a, b):
        return log(share(a, b) / share(a) / share(b)) / -log(share(a, b)) if share(a, b) else -1

    listed = top_words(state).group_by("topic", maintain_order=True).agg("word")["word"]
    assert npmi(state) == pytest.approx(
        [np.mean([score(*pair) for pair in combinations(words, 2)]) for words in listed]
    )


def test_a_reference_that_lacks_a_top_word_gives_a_finite_score():
    reference = Corpus.from_tokens([["sea", "ship"], ["law"]])
    # sea and ship always meet (1); the two pairs with "whale" never do (−1).
    assert npmi(one_topic(["sea ship whale"]), reference=reference)[0] == pytest.approx(-1 / 3)


def test_npmi_is_scored_on_the_text_before_subsampling():
    state = one_topic(["sea ship", "sea ship", "sea", "ship"])
    thinned = state.follow(state.corpus.drop(np.arange(6) == 1, Fate.THINNED))
    assert npmi(thinned)[0] == pytest.approx(log(0.5 / 0.75**2) / -log(0.5))


def test_an_empty_topic_has_no_score():
    state = one_topic(["sea ship"])
    assert np.isnan([coherence(state)[1], npmi(state)[1]]).all()
