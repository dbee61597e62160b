from dataclasses import replace

import msgspec
import numpy as np
import polars as pl
import pytest

from authorless.data.corpus import Corpus
from authorless.data.preparation import Preparation
from authorless.prepare import prepare_like, spans


def test_the_training_text_prepared_again_gives_the_same_tokens(prepared, reading, classics):
    texts = [text[:40_000] for text in classics[:3]]
    corpus = prepared(texts, page_words=100, min_tokens=30, phrases=True)
    assert len(corpus.word) < len(corpus.prepared.word)
    again, unknown = prepare_like(reading(texts), corpus)
    assert np.array_equal(again.word, corpus.prepared.word)
    assert np.array_equal(again.offsets, corpus.prepared.offsets)
    assert again.vocabulary.equals(corpus.prepared.vocabulary)
    assert unknown.sum() == corpus.preparation.dropped["min_docs"].tokens


def test_short_and_common_words_are_dropped_but_not_unknown(unlimited, reading, pages):
    corpus = unlimited(["the ship", "the sea"], min_word_length=3, max_doc_share=0.5)
    new, unknown = prepare_like(reading(["The ship of the sea", "ship zeppelin", "zeppelin airfield", ""]), corpus)
    assert pages(new) == [["ship", "sea"], ["ship"], [], []]
    assert unknown.tolist() == [0, 1, 2, 0]


@pytest.mark.parametrize(
    ("preparation", "words", "strange"),
    [({}, ["w1", "Paris", "ship", "ship"], 1), ({"pretokenized": True}, ["w1", "Paris", "ship"], 3)],
)
def test_a_corpus_from_elsewhere_finds_its_own_words(reading, pages, preparation, words, strange):
    corpus = replace(Corpus.from_tokens([["w1", "Paris", "ship"]]), preparation=Preparation(**preparation))
    new, unknown = prepare_like(reading(["w1 Paris of Ship, ship zeppelin"]), corpus)
    assert (pages(new), unknown.tolist()) == ([words], [strange])


def test_counts_can_follow_a_corpus_with_phrases(unlimited, reading, pages):
    corpus = unlimited([f"new york, {word}" for word in "sea ship sail mast rope".split()], phrases=True)
    counts = pl.DataFrame({"document": [0], "page": [1], "word": ["Ship"], "count": [2]})
    assert pages(prepare_like(reading(counts, ["new york"]), corpus)[0]) == [["ship", "ship"], ["new_york"]]


def test_another_tools_words_are_found_beside_punctuation_and_with_a_capital(reading, pages):
    corpus = Corpus.from_tokens([["court’s", "s.ct", "and/or", "court"]])
    new, unknown = prepare_like(reading(["The Court’s (S.Ct.) and/or, court"]), corpus)
    assert (pages(new), unknown.tolist()) == ([["court’s", "s.ct", "and/or", "court"]], [1])


def test_function_words_are_not_unknown_and_forms_find_their_words(prepared, reading, pages):
    corpus = prepared(["The US and the king sailed to the island with us"], min_docs=1)
    new, unknown = prepare_like(reading(["Nevertheless the King’s iſland told us of the US"]), corpus)
    assert (pages(new), unknown.tolist()) == ([["king", "island", "US"]], [1])


def test_a_record_of_format_1_keeps_the_papers_words(unlimited, reading, pages):
    corpus = unlimited(["the king's covid19"], preset="paper")
    stored = {"page_words": 300, "min_word_length": 3, "rules": ["text"], "phrases": [], "common_words": ["and"]}
    corpus = replace(corpus, preparation=msgspec.convert(stored, Preparation), lineage=None)
    new, unknown = prepare_like(reading(["The King’s covid19 and"]), corpus)
    assert (pages(new), unknown.tolist()) == ([["the", "king's", "covid"]], [0])
    assert len(spans(corpus, [0])[0].spans) == 3
