import numpy as np
import pytest

import authorless
from authorless.data.corpus import Corpus, Fate
from authorless.treat.common_words import common_rates, thin_common_words

# The median token's word has 100 tokens.
PAGES = [["peace"] * 16 + [f"word{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]] * 100


def test_a_word_keeps_the_square_root_of_the_threshold_over_its_count():
    thinned = thin_common_words(Corpus.from_tokens(PAGES), ratio=1)
    assert thinned.word_counts[0] == pytest.approx(1600 / 4, rel=0.1)
    assert set(thinned.word_counts[1:]) == {100}
    assert set(thinned.fate) == {Fate.KEPT, Fate.COMMON}


def test_a_small_vocabulary_of_even_words_loses_nothing():
    assert not common_rates(np.random.default_rng(0).poisson(500, 40), 1.5).any()


@pytest.mark.parametrize(
    ("options", "thinned"),
    [({}, True), ({"keep": ["peace"]}, False), ({"thin_common": 0}, False), ({"pretokenized": True}, False)],
)
def test_common_words_are_thinned_unless_spared_and_still_count(options, thinned):
    model = authorless.fit([" ".join(page) for page in PAGES], topics=2, sweeps=2, **options)
    lost = model.summary["tokens_removed_as"]
    assert (lost["common"] > 0, lost["thinned"], len(model.whole.topic)) == (thinned, 0, 4200)


def test_the_papers_preparation_thins_no_common_word():
    texts = [" ".join(page) for page in PAGES]
    model = authorless.fit(texts, topics=2, sweeps=2, preset="paper", max_doc_share=1)
    assert model.summary["tokens"] == 4200
