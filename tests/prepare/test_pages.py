from collections import Counter

import numpy as np
import polars as pl
import pytest
from support import planted, spelled

from authorless.data import arrays
from authorless.prepare import pages as cutting
from authorless.prepare import spool
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.settings import ComputeSettings


def numbered(count):
    return [spelled("w", n) for n in range(count)]


def test_every_word_lands_in_one_of_near_equal_pages(unlimited, pages):
    sizes = [1, 299, 0, 300, 301, 1050]
    corpus = unlimited([" ".join(numbered(size)) for size in sizes], page_words=300)
    assert corpus.lengths.tolist() == [1, 299, 0, 300, 301, 262, 263, 262, 263]
    assert corpus.page_document.tolist() == [0, 1, 2, 3, 4, 5, 5, 5, 5]
    assert corpus.page_number.tolist() == [1, 1, 1, 1, 1, 1, 2, 3, 4]
    assert [word for page in pages(corpus)[5:] for word in page] == numbered(1050)


def test_pages_count_white_space_words_with_letters_or_without(unlimited, pages):
    corpus = unlimited(["one\r\n\r\n12 two,three\u2003four\t*  five"], page_words=3)
    assert pages(corpus) == [["one", "two", "three"], ["four", "five"]]


def test_unspaced_text_is_paged_by_words(unlimited):
    assert unlimited(["经济发展。" * 450], page_words=300).lengths.tolist() == [300, 300, 300]


def test_an_enormous_document_is_paged_in_stretches_and_loses_nothing(unlimited, pages, monkeypatch):
    monkeypatch.setattr(cutting, "STRETCH", 2000)
    monkeypatch.setattr(cutting, "CALL_BYTES", 3000)
    text = " ".join(numbered(3000))
    corpus = unlimited(["first", text, "last"], page_words=50)
    assert [word for page in pages(corpus) for word in page] == ["first", *numbered(3000), "last"]
    assert corpus.page_number[1:-1].tolist() == list(range(1, corpus.page_count - 1))
    assert all(45 <= length <= 55 for length in corpus.lengths[1:-1])
    assert "".join(corpus.text.of(range(1, corpus.page_count - 1))) == text


@pytest.mark.parametrize(("threads", "size"), [(1, 1), (2, 7), (7, 25)])
def test_threads_batches_and_spooling_do_not_change_the_result(prepared, monkeypatch, threads, size):
    texts = [text + " New York 经济发展" * (n % 5 == 0) for n, text in enumerate(planted(documents=6)[0])]
    options = {"page_words": 30, "phrases": True}
    whole = prepared(texts, **options)
    monkeypatch.setattr(spool, "IN_MEMORY_BYTES", 100)
    monkeypatch.setattr(arrays, "IN_MEMORY_BYTES", 100)
    with parallel.using(ComputeSettings(threads=threads)):
        pieced = prepared(*(texts[n : n + size] for n in range(0, len(texts), size)), **options)
    for name in ("word", "offsets", "page_document", "page_number", "digest"):
        assert np.array_equal(getattr(whole, name), getattr(pieced, name))
    assert whole.vocabulary.equals(pieced.vocabulary)
    assert whole.preparation == pieced.preparation


def test_words_are_numbered_as_they_first_appear(unlimited):
    assert unlimited(["zebra ant"], ["moth ant bee"]).vocabulary.to_list() == ["zebra", "ant", "moth", "bee"]


def test_digests_tell_pages_apart_by_words_that_the_limits_drop(unlimited):
    digest = unlimited(["ship of sea", "Sea of ship.", "ship at sea"], min_word_length=3).digest
    assert digest[0] == digest[1] != digest[2]


def counts(*rows):
    return pl.DataFrame(rows, ["document", "page", "word", "count", "tag"][: len(rows[0])], orient="row")


def test_counts_keep_their_pages_and_tags(unlimited):
    corpus = unlimited(
        counts((0, 3, "Storm", 2, "NN"), (0, 3, ",", 9, ","), (0, 3, "storm—rose", 1, "VB"), (0, 4, None, 0, None)),
        page_words=1,
    )
    tagged = Counter(zip(corpus.vocabulary.gather(corpus.word), np.array(corpus.tag_names)[corpus.tag], strict=True))
    assert tagged == {("storm", "NN"): 2, ("storm", "VB"): 1, ("rose", "VB"): 1}
    assert (corpus.page_number.tolist(), corpus.lengths.tolist()) == ([3, 4], [4, 0])
    assert not corpus.ordered
    assert corpus.text is None


def test_a_page_of_5000_types_beside_an_empty_one_keeps_its_counts(prepared):
    rows = [(0, 1, word, n % 3 + 1, "NN") for n, word in enumerate(numbered(5000))]
    corpus = prepared(counts(*rows, (0, 2, None, 0, None)), pretokenized=True)
    assert dict(zip(corpus.vocabulary, corpus.word_counts, strict=True)) == {row[2]: row[3] for row in rows}
    assert corpus.lengths[1] == 0


def test_counts_mix_with_text_and_a_document_without_rows_has_a_page(unlimited, pages):
    corpus = unlimited(["ship sea"], counts((1, 7, "sea", 2, "NN")), counts((0, 1, "Term 1", 1)))
    assert pages(corpus) == [["ship", "sea"], [], ["sea", "sea"], ["term_1"]]
    assert corpus.page_document.tolist() == [0, 1, 2, 3]
    assert [corpus.tag_names[tag] for tag in corpus.tag] == ["", "", "NN", "NN", ""]


def test_phrases_are_refused_without_word_order(unlimited):
    with pytest.raises(UserError, match=r"--phrases.*no word order"):
        unlimited(["new york"], counts((0, 1, "york", 1)), phrases=True)


def test_each_word_has_the_share_of_its_tokens_that_are_capitalised(unlimited):
    corpus = unlimited(["“Émile rose,Rose ÉMILE 水"], [["rose"]], counts((0, 1, "Rose", 5, "NNP")))
    assert dict(zip(corpus.vocabulary, corpus.capitals, strict=True)) == {"émile": 1, "rose": 0.75, "水": 0}
