from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from authorless.read import read, read_table, read_words
from authorless.runtime.errors import UserError
from authorless.settings import ReadSettings

COLUMNS = {"id": ["007", "8"], "author": ["NA", None], "text": ["one two", None]}


@pytest.mark.parametrize(
    "table",
    [
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pd.DataFrame(COLUMNS),
        pd.DataFrame(COLUMNS).astype({"author": "category"}).set_index("id"),
        pd.DataFrame(COLUMNS).set_index("id").rename_axis(None),
        pl.DataFrame(COLUMNS).to_dicts(),
        COLUMNS,
    ],
)
def test_frames_and_records_read_alike(read_all, table):
    assert read_all(table).rows == [("007", "NA", "one two"), ("8", None, "")]


@pytest.mark.parametrize("kind", [list, tuple, iter, np.array, pd.Series, pl.Series])
def test_texts_come_in_any_sequence_with_their_sources(read_all, kind):
    result = read_all(kind(["one", "two"]), sources=kind([7, 8]), ids=kind(["a", "b"]))
    assert result.rows == [("a", "7", "one"), ("b", "8", "two")]


@pytest.mark.parametrize(
    "texts",
    [
        ["A new page of text"],
        ["经济发展"],
        ["ok", "see data.csv", "and/or more", "what?"],
        ["", "a b"],
        ["a b. " * 999],
    ],
)
def test_texts_are_not_taken_for_paths(read_all, texts):
    assert read_all(texts).texts == texts


def test_sources_must_be_one_for_each_text():
    with pytest.raises(UserError, match="2 documents but 1 sources"):
        read(["a b", "c d"], ReadSettings(sources=["x"])).catalogue()


def test_lists_of_tokens_stay_as_they_are(read_all):
    lists = [["New York", "A"], [], ("b",), [101, 205]]
    assert read_all(lists).batches[0].tokens.to_list() == [["New York", "A"], [], ["b"], ["101", "205"]]


def test_a_stream_of_texts_is_taken_a_batch_at_a_time():
    texts = iter(["some words " * 10_000] * 200)
    first = next(iter(read(texts, ReadSettings())))
    assert len(first.text) < 50
    assert len(list(texts)) > 150


@pytest.mark.parametrize("vocabulary", [["a", "b"], np.array(["a", "b"]), {"b": 1, "a": 0}, {1: "b", 0: "a"}])
def test_a_matrix_gives_its_counts_and_keeps_empty_rows(read_all, vocabulary):
    result = read_all(sparse.csc_matrix([[2.0, 1], [0, 0], [0, 3]]), vocabulary=vocabulary, sources="x y x".split())
    assert result.batches[0].counts.rows() == [(0, 1, "a", 2), (0, 1, "b", 1), (1, 1, None, 0), (2, 1, "b", 3)]
    assert result.sources == ["x", "y", "x"]


@pytest.mark.parametrize(
    ("row", "vocabulary", "complaint"),
    [([1], None, "needs vocabulary"), ([1], "ab", "2 words"), ([0.5], "a", "tf-idf")],
)
def test_a_matrix_must_hold_counts_of_known_words(row, vocabulary, complaint):
    with pytest.raises(UserError, match=complaint):
        read(sparse.csr_array([row]), ReadSettings(), vocabulary=vocabulary and list(vocabulary))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.txt", "the\r\nGröße\r\n\r\n don't \r\n".encode("utf-16")),
        ("w.txt", "# my list\nthe  | an article\nGröße\ndon't # a clitic\n"),
        ("w.txt", "the, Größe; don't".encode("cp1252")),
        ("w.json", '["the", "Größe",\n "don\'t"]'),
        ("w.txt", "the\t90\nGröße\t5\ndon't\t2\n"),
        ("w.csv", "My list\n\ncount;word\n9;the\n5;Größe\n2;don't\n"),
        ("w.csv", "the,Größe,don't\n"),
        ("w.csv", "Word,why\nthe,too common\nGröße,\ndon't,\n"),
    ],
)
def test_a_word_list_is_read_as_people_save_it(write, name, content):
    assert read_words(write(name, content)) == ["the", "Größe", "don't"]


def test_a_small_table_is_text_under_the_expected_names(write):
    path = write("labels.csv", "My labels\n\nTopic;LABEL\n007; Sea, ships\n1;\n2\n")
    assert read_table(path, ("topic", "label")).to_dict(as_series=False) == {
        "topic": ["007", "1", "2"],
        "label": ["Sea, ships", None, None],
    }
    assert read_table(write("bare.csv", "0,Sea\n1,Law\n"), ("topic", "label")).rows() == [("0", "Sea"), ("1", "Law")]


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        ([208, 349, 249], ["208", "349", "249"]),
        (pd.RangeIndex(10, 13), ["10", "11", "12"]),
        (pd.Index([0, 1, 2], name="row"), ["0", "1", "2"]),
        (pd.Index(["x", "x", "y"], name="author"), ["1", "2", "3"]),
        (None, ["1", "2", "3"]),
    ],
)
def test_a_pandas_index_gives_the_ids(read_all, index, ids):
    table = pd.DataFrame({"text": ["one two", "three four", "five six"]}, index=index)
    assert read_all(table).ids == read_all(table["text"]).ids == ids


@pytest.mark.parametrize("text", ["see notes.txt", "war", "and/or", "what?", "war and peace."])
def test_a_few_words_for_a_trained_model_are_a_text_beside_any_folder(read_all, write, tmp_path, monkeypatch, text):
    write("war/whats", "a book"), write("whats/a.txt", "a book")
    monkeypatch.chdir(tmp_path)
    assert read_all([text], like=ReadSettings()).texts == read_all([text], ids=["a"]).texts == [text]


def test_paths_in_a_list_stay_paths_and_texts_can_be_declared(read_all, write, tmp_path, monkeypatch):
    write("war/my book.txt", "a book")
    monkeypatch.chdir(tmp_path)
    assert read_all(["war"]).texts == ["a book"]
    assert "give 'war/'" in read_all(["war"], like=ReadSettings()).notes
    for path in ("war/", "./war", "war/my book.txt", "war/*.txt", "**/*.txt", Path("war")):
        assert read_all([path], like=ReadSettings()).texts == ["a book"]
    with pytest.raises(UserError, match=r'no file or folder \'notes.txt\'.*\{"text": \[...\]\}'):
        read_all(["notes.txt"], like=ReadSettings())
    assert read_all({"text": ["notes.txt", "war/"]}).texts == ["notes.txt", "war/"]
