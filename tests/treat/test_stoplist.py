import numpy as np
import pytest

from authorless import UserError
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.prepare.word_lists import word_list
from authorless.treat.stem import stem
from authorless.treat.stoplist import remove_stop_words


def corpus_of(*texts):
    return Corpus.from_tokens([text.split() for text in texts])


def words(corpus):
    return " ".join(corpus.vocabulary.gather(corpus.word))


def test_function_words_are_determiners_conjunctions_and_prepositions_only():
    corpus = corpus_of("she was on the deck and they were under a sail")
    assert words(remove_stop_words(corpus, "function-words")) == "she was deck they were sail"


@pytest.mark.parametrize("name", ["english", "English", "en"])
def test_the_english_list_keeps_words_that_could_be_a_subject(name):
    corpus = corpus_of("she doesn't see the state of the world or its interest in home")
    assert words(remove_stop_words(corpus, name)) == "see state world interest home"


@pytest.mark.parametrize("name", ["german", "de"])
def test_other_languages_go_by_name_or_code(name):
    assert words(remove_stop_words(corpus_of("der wald und die wiese"), name)) == "wald wiese"


def test_top_n_counts_tokens_and_breaks_ties_by_spelling():
    assert words(remove_stop_words(corpus_of("zed zed zed bee bee ant", "ant cat"), "top-2")) == "bee bee cat"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_entries_match_however_they_were_typed_and_saved(tmp_path, encoding):
    path = tmp_path / "my stop list.txt"
    path.write_bytes("The \r\n\r\nDon’t\r\nCafe\u0301\r\n".encode(encoding))
    assert words(remove_stop_words(corpus_of("the café don't close"), path)) == "close"


def test_a_file_wins_over_a_language_of_the_same_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "english").write_text("whale\n")
    assert words(remove_stop_words(corpus_of("the whale"), "english")) == "the"


def test_stopping_after_training_keeps_the_other_tokens_topics():
    corpus = corpus_of("the sea the ship", "ship the")
    state = State(corpus, np.array([0, 1, 0, 2, 1, 2], np.uint16), Priors(np.ones(3), 0.01))
    assert state.follow(remove_stop_words(corpus, ["the"])).topic.tolist() == [1, 2, 1]


def test_stopping_and_stemming_give_the_same_tokens_in_either_order():
    corpus = corpus_of("will will will willing wills wills ship")
    stopped_first = stem(remove_stop_words(corpus, ["will"]), "english")
    stemmed_first = remove_stop_words(stem(corpus, "english"), ["will"])
    assert words(stopped_first) == words(stemmed_first) == "wills wills wills ship"


def test_a_list_that_leaves_nothing_is_refused():
    with pytest.raises(UserError, match="removes all 3 tokens"):
        remove_stop_words(corpus_of("one two two"), "top-500")


@pytest.mark.parametrize(
    ("value", "message"),
    [("stopwords.txt", "no such file"), ("x" * 5000, "no such file"), ("tamil", "no list"), (12, "list of words")],
)
def test_a_bad_value_is_named_before_any_work(value, message):
    with pytest.raises(UserError, match=message):
        word_list(value)


@pytest.mark.parametrize(
    ("language", "text", "subjects"),
    [
        ("german", "der gott und das recht", "gott recht"),
        ("fr", "les gens de cet état", "gens état"),
        ("hu", "ők és az állam", "állam"),
    ],
)
def test_a_languages_list_takes_its_grammar_and_leaves_its_subjects(language, text, subjects):
    assert remove_stop_words(Corpus.from_tokens([text.split()]), language).vocabulary.to_list() == subjects.split()
