import sys
from importlib.util import find_spec

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from authorless import UserError
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.treat.stem import check_stemmer, stem, unstemmed
from authorless.treat.stemmers import STUDIED, find_stemmer, stemmer_names


def installed(name):
    if find_stemmer(name).version is None:
        pytest.skip(f"the stemmer {name} is not installed")
    return name


def words(corpus):
    return corpus.vocabulary.gather(corpus.word).to_list()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("truncate-4", {"nationally": "nati", "sea": "sea"}),
        ("truncate-5", {"nationally": "natio"}),
        ("s-stemmer", {"ponies": "pony", "flies": "flie", "boxes": "boxe", "was": "was", "corpus": "corpus"}),
        ("porter", {"dying": "dy", "generously": "gener"}),
        ("porter2", {"dying": "die", "generously": "generous"}),
        ("German", {"häuser": "haus"}),
        ("es", {"canciones": "cancion"}),
        ("lancaster", {"organization": "org"}),
        ("lovins", {"nationally": "nat", "ending": "ens", "extend": "extens", "send": "send"}),
        ("krovetz", {"ponies": "pony", "dying": "die"}),
        ("lemma", {"was": "be", "mice": "mouse", "i": "i"}),
        ("lemma-french", {"chevaux": "cheval"}),
    ],
)
def test_each_stemmer_gives_its_known_stems(name, expected):
    assert find_stemmer(installed(name)).load()(list(expected)) == list(expected.values())


def test_every_listed_name_is_a_stemmer_and_snowballs_are_in_the_base_install():
    libraries = {name: find_stemmer(name).library for name in stemmer_names()}
    assert libraries["english"] == libraries["russian"] == ("PyStemmer" if find_spec("Stemmer") else "snowballstemmer")


def test_a_stem_is_shown_as_its_commonest_word():
    corpus = Corpus.from_tokens([["happiness", "happy", "happy", "studies", "studied"]])
    assert words(stem(corpus, "english")) == ["happy", "happy", "happy", "studied", "studied"]


def test_stems_stay_apart_when_one_is_spelled_like_a_word_of_the_other():
    # Porter: agreed -> agre, but agre -> agr.
    assert words(stem(Corpus.from_tokens([["agreed", "agre"]]), "porter")) == ["agreed", "agre"]


@pytest.mark.parametrize("name", STUDIED)
@given(st.lists(st.text("aehnrsdiy'é经1", min_size=1, max_size=7), min_size=1, max_size=30))
def test_any_token_keeps_its_place_and_is_shown_as_a_real_word(name, tokens):
    tokens = [*tokens, "s", "end", "her", "myths"]
    stemmed = stem(Corpus.from_tokens([tokens]), installed(name))
    assert set(stemmed.vocabulary) <= set(tokens)
    assert words(unstemmed(stemmed)) == tokens


def test_stemming_after_training_pools_the_counts_and_keeps_the_topics():
    corpus = Corpus.from_tokens([["ships", "ship", "ship", "sea"]])
    state = State(corpus, np.array([0, 0, 1, 1], np.uint16), Priors(np.ones(2), 0.01)).follow(stem(corpus, "english"))
    assert state.topic_word.toarray().tolist() == [[2, 0], [1, 1]]


def test_an_unknown_stemmer_is_refused_with_the_choices():
    with pytest.raises(UserError, match=r"'portre'.*'porter'.*'german'"):
        check_stemmer("portre")


def test_a_missing_library_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "nltk.stem", None)
    with pytest.raises(UserError, match=r"--stem lancaster needs the 'stemmers' extra"):
        check_stemmer("lancaster")


def test_an_unknown_language_of_the_lemmatiser_is_refused():
    installed("lemma")
    with pytest.raises(UserError, match="lemma-klingon"):
        check_stemmer("lemma-klingon")


def test_a_kept_word_stays_apart_from_its_stem():
    corpus = Corpus.from_tokens([["arms", "arm", "arming", "arm"]])
    kept = (corpus.vocabulary == "arms").to_numpy()
    assert stem(corpus, "english", kept).vocabulary.to_list() == ["arms", "arm"]
