"""The concordance, against searches by hand."""

import re
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from authorless.data.batch import Catalogue
from authorless.data.corpus import Corpus
from authorless.data.text import PageTexts
from authorless.workbench.concordance import Concordance
from authorless.workbench.text_index import TextIndex


def indexed(folder, *documents):
    """Each document is the texts of its pages. The model has none of their words."""
    pages = [page for document in documents for page in document]
    text = PageTexts.temporary()
    text.add(0, PageTexts.pack(pl.Series(pages, dtype=pl.String)))
    table = pl.DataFrame({"year": range(1900, 1900 + len(documents))})
    corpus = replace(
        Corpus.from_tokens([[]] * len(pages)),
        text=text,
        page_document=np.repeat(np.arange(len(documents)), [len(document) for document in documents]),
        page_number=np.concatenate([np.arange(len(document)) + 1 for document in documents]),
        catalogue=Catalogue(table.with_columns(id=pl.format("d{}", "year"), source=pl.lit("Ann"))),
    )
    return TextIndex.built(folder, corpus), corpus


def lines(found):
    return pl.concat(found.lines(len(found), 20))


@pytest.mark.parametrize(
    ("text", "query", "matches"),
    [
        ("The King’s men; the KING. Kingdom", "king", ["King", "KING"]),
        ("free\r\n  trade, free-trade, free of trade", "Free Trade", ["free trade", "free-trade"]),
        ("slave, slavery, enslave", "slave*", ["slave", "slavery"]),
        ("slave, slavery, enslave", "*slave | slavery", ["slave", "slavery", "enslave"]),
        ("in 1776 and 17760", "1776", ["1776"]),
        ("Geſellſchaft, Gesell\xadschaft", "gesellschaft", ["Geſellſchaft", "Gesell\xadschaft"]),
        ("😀 l’e\u0301tat, cœur", "l'état | coeur", ["l’e\u0301tat", "cœur"]),
        ("我们的海洋很大，海", "海洋", ["海洋"]),
        ("경제가 경제를", "경제", ["경제", "경제"]),
        ("a.c abc (x)", "a.c | (x", ["a.c", "x"]),
        ("", "sea", []),
    ],
)
def test_a_query_finds_what_a_reader_takes_for_it(tmp_path, text, query, matches):
    assert lines(Concordance(*indexed(tmp_path, [text]), query))["match"].to_list() == matches


def test_a_phrase_crosses_a_page_but_not_a_document_and_rates_count_every_word(tmp_path):
    index, corpus = indexed(
        tmp_path, ["We want free ", "trade now, and free"], ["trade is not free trade"], ["no"], ["no"]
    )
    found = Concordance(index, corpus, "free trade")
    assert lines(found)["before", "match", "after", "citation"].rows() == [
        ("We want ", "free trade", " now, and free", "Ann, d1900 (1900), page 1"),
        ("trade is not ", "free trade", "", "Ann, d1901 (1901), page 1"),
    ]
    assert found.rates(corpus.documents["year"])["rate"].to_list() == pytest.approx([10_000 / 7, 10_000 / 5, 0, 0])
    assert Concordance(index, corpus, "free", ["year>1900"]).uses.tolist() == [0, 1, 0, 0]


WORDS = st.lists(st.sampled_from(["a", "b", "ab"]), max_size=5).map(lambda words: "".join(f"{w}, " for w in words))


@given(st.lists(st.lists(WORDS, min_size=1, max_size=3), min_size=1, max_size=3), WORDS.filter(bool))
def test_uses_are_those_of_a_plain_search_however_the_index_is_cut(tmp_path_factory, documents, query):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("authorless.workbench.text_index._SEGMENT_TOKENS", 2)
        found = Concordance(*indexed(tmp_path_factory.mktemp("index"), *documents), query)
    assert found.uses.tolist() == [len(re.findall(rf"\b(?={query})", "".join(pages))) for pages in documents]
    assert set(lines(found)["match"]) <= {query[:-2]}
