import pytest
from support import planted

from authorless.prepare import prepare_like, spans


@pytest.fixture
def with_phrases(unlimited):
    """Prepare unordered filler, then ten pages for each given ending."""

    def prepare(*endings, **options):
        filler = planted(sources=4, documents=15)[0]
        texts = [f"{text} {ending}" for text, ending in zip(filler, endings * 10, strict=False)]
        return unlimited(texts + filler[len(texts) :], phrases=True, **options)

    return prepare


def test_collocations_are_joined_and_chance_neighbours_are_not(with_phrases, pages):
    corpus = with_phrases("New\nYork", "new")
    assert corpus.preparation.phrases == (("new", "york"),)
    assert [page[-1] for page in pages(corpus)[:2]] == ["new_york", "new"]
    assert "york" not in corpus.vocabulary
    assert [corpus.prepared.capitals[corpus.vocabulary.index_of(word)] for word in ("new_york", "new")] == [1, 0]


@pytest.mark.parametrize("ending", ["new, york", "new. York", "new 12 york", "new—york", "new of york", "york york"])
def test_words_that_something_parts_are_no_phrase(with_phrases, ending):
    assert with_phrases(ending, min_word_length=3).preparation.phrases == ()


def test_a_removed_function_word_still_parts_its_neighbours(with_phrases, pages):
    corpus = with_phrases("House of Commons", "the Supreme Court", language="en", stoplist=None)
    assert corpus.preparation.phrases == (("supreme", "court"),)
    assert [len(passage.spans) for passage in spans(corpus, [0, 1])] == corpus.lengths[:2].tolist()
    assert pages(corpus)[0][-2:] == ["house", "commons"]


def test_a_phrase_does_not_cross_a_page(unlimited):
    texts = [f"york {text} new" for text in planted(sources=2, documents=10)[0]]
    assert unlimited(texts, phrases=True).preparation.phrases == ()


def test_of_overlapping_pairs_the_stronger_is_joined(with_phrases, pages):
    corpus = with_phrases("greater Los Angeles", "greater")
    assert corpus.preparation.phrases == (("los", "angeles"), ("greater", "los"))
    assert pages(corpus)[0][-2:] == ["greater", "los_angeles"]


def test_common_words_are_joined_only_to_words_that_need_them(prepared, classics):
    words = set(prepared(classics, phrases=True, stoplist="none").vocabulary)
    assert {"chancery_lane", "new_york"} <= words
    assert not {"more_than", "had_been", "could_not"} & words


def test_new_text_gets_the_same_phrases(with_phrases, reading, pages):
    new, unknown = prepare_like(reading(["NEW YORK new", "nothing known"]), with_phrases("New York", "new"))
    assert pages(new) == [["new_york", "new"], []]
    assert unknown.tolist() == [0, 2]


def test_a_phrase_is_traced_to_both_its_words(with_phrases):
    [passage] = spans(with_phrases("“New\r\nYork.”"), [0])
    assert passage.text[slice(*passage.spans[-1])] == "New\r\nYork"
