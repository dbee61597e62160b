import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from support import planted, run, spelled

import authorless
from authorless.runtime.errors import UserError

TEXTS, SOURCES = planted(documents=12)
NO_LIMITS = {"max_doc_share": 1.0, "min_docs": 1}
SHARES = pl.selectors.starts_with("topic_")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A run on a table whose text and source columns are not found by name."""
    home = tmp_path_factory.mktemp("runs é")
    texts = [f"{text} the sailing sailed" for text in TEXTS]
    pl.DataFrame({"speech": texts, "party": SOURCES, "author": "someone"}).write_csv(home / "old.csv")
    options = {"text": "speech", "source": "party", "stoplist": ["the"], "stem": "english", **NO_LIMITS}
    authorless.fit(home / "old.csv", home / "run", topics=7, sweeps=150, **options)
    return home / "run"


@pytest.fixture(scope="module")
def model(folder):
    return authorless.load(folder)


def themes(text):
    return " ".join(word for word in text.split() if word.startswith("theme"))


def test_known_half_known_and_unknown_documents_give_three_rows_and_the_last_is_flagged(model):
    table = model.infer(["themeaaaa themeaaab", "themeaaaa zeppelin", "zeppelin xylophone zeppelin"])
    assert table.select("tokens", "unknown_words", "status").rows() == [
        (2, 0, "inferred"),
        (1, 1, "inferred"),
        (0, 3, "empty"),
    ]
    assert table.select(SHARES).to_numpy().sum(axis=1) == pytest.approx([1, 1, np.nan], nan_ok=True)


def test_the_training_file_gets_the_layout_and_nearly_the_shares_of_documents_csv(folder, tmp_path):
    done = run("infer", folder, folder.with_name("old.csv"), "-o", tmp_path / "new shares.csv")
    assert (done.status, "96 documents" in done.out) == (0, True)
    new, old = pl.read_csv(tmp_path / "new shares.csv"), pl.read_csv(folder / "documents.csv")
    assert_frame_equal(new.drop(SHARES, "status", "unknown_words"), old.drop(SHARES, "status"))
    assert new.drop("unknown_words").columns == old.columns
    distance = abs(new.select(SHARES).to_numpy() - old.select(SHARES).to_numpy()).sum(axis=1) / 2
    assert distance.mean() < 0.03


def test_thinned_words_count_in_full_whatever_the_source(model):
    word = model.removed.filter(source=SOURCES[0]).sort("stop_rate")["word"][-1]
    for source in SOURCES[0], "A stranger", None:
        assert model.infer([f"{word} " * 50], sources=[source], rows="tokens").height == 50


def test_a_document_gets_the_same_row_in_any_batch(model):
    long = " ".join(TEXTS[:9])
    alone = model.infer([long], sources=SOURCES[:1], ids=["it"], threads=1)
    among = model.infer(
        [TEXTS[50], "", long, "new words"], sources=[SOURCES[50], None, SOURCES[0], "x"], ids=list("abcd")
    )
    assert among.drop("id").row(2) == alone.drop("id").row(0)


def test_a_long_document_is_the_mean_of_its_pages_weighted_by_tokens(model):
    texts = [" ".join(TEXTS[:9])]
    pages = model.infer(texts, rows="pages")
    assert pages["page"].to_list() == list(range(1, len(pages) + 1)) != [1]
    mean = np.average(pages.select(SHARES).to_numpy(), axis=0, weights=pages["tokens"].to_numpy())
    assert model.infer(texts).select(SHARES).row(0) == pytest.approx(mean, abs=1e-6)


def test_stop_lists_stems_and_later_edits_apply(model):
    text = ["The SAILING, the sailed themeaaaa!"]
    assert model.infer(text, rows="tokens")["word"].to_list() == ["sailed", "sailed", "themeaaaa"]
    edited = model.edit(stoplist=["themeaaaa"])
    assert edited.infer(text, rows="tokens")["word"].to_list() == ["sailed", "sailed"]
    assert edited.infer(["the themeaaaa"]).select("unknown_words", "status").row(0) == (0, "empty")


def test_each_token_gets_the_topic_of_its_theme(model):
    first, second = ([spelled(spelled("theme", theme), n) for n in range(20)] for theme in (0, 1))
    tokens = authorless.infer(model, ["zeppelin", " ".join(first + second)], ids=["a", "b"], rows="tokens")
    assert tokens.select("id", "page", "word").rows() == [("b", 1, word) for word in first + second]
    trained = model.state.topic_word.toarray().argmax(axis=0)[model.corpus.index_of(tokens["word"])]
    assert (tokens["topic"].to_numpy() == trained).mean() > 0.9


def test_new_input_needs_no_source_and_keeps_its_own_columns(folder, tmp_path):
    pl.DataFrame({"id": ["007"], "text": TEXTS[:1], "unknown_words": ["mine"]}).write_csv(tmp_path / "new.csv")
    table = authorless.infer(folder, tmp_path / "new.csv", tmp_path / "out.parquet")
    assert table.select("id", "source", "meta_unknown_words", "status").row(0) == ("007", None, "mine", "inferred")
    assert_frame_equal(pl.read_parquet(tmp_path / "out.parquet"), table)


def test_nothing_is_overwritten_unasked_and_an_input_never(folder, tmp_path):
    new, out = tmp_path / "new.csv", tmp_path / "out.csv"
    new.write_text("text\nzeppelin\n")
    out.write_text("mine")
    refused = run("infer", folder, new, "-o", out)
    assert (refused.status, "--overwrite" in refused.err, out.read_text()) == (2, True, "mine")
    assert "no word to go by (1)" in run("infer", folder, new, "-o", out, "--overwrite").out
    assert pl.read_csv(out)["status"].to_list() == ["empty"]
    refused = run("infer", folder, new, "-o", new, "--overwrite")
    assert (refused.status, "is an input" in refused.err, new.read_text()) == (2, True, "text\nzeppelin\n")


def test_an_input_is_spared_when_a_pattern_or_its_folder_names_it(folder, tmp_path):
    (new := tmp_path / "new.csv").write_text("text\nzeppelin\n")
    for inputs in (f"{tmp_path}/*.csv", tmp_path):
        with pytest.raises(UserError, match="is an input"):
            authorless.infer(folder, inputs, new, overwrite=True)


def test_one_word_is_a_text_in_python_and_a_mistyped_path_on_the_command_line(folder, model, tmp_path):
    assert model.infer(["themeaaaa"]).select("tokens", "status").rows() == [(1, "inferred")]
    for name in ("themeaaaa", "my new bücher"):
        refused = run("infer", folder, name, "-o", tmp_path / "out.csv")
        assert (refused.status, "no file or folder" in refused.err) == (2, True)


def test_the_command_shows_the_topic_that_new_documents_are_about(folder, tmp_path):
    (tmp_path / "new.txt").write_text(" ".join(spelled(spelled("theme", 3), n) for n in range(25)))
    shown = run("infer", folder, tmp_path / "new.txt", "-o", tmp_path / "out.csv").out
    assert next(word for word in shown.split() if word.startswith("theme")).startswith(spelled("theme", 3))


def test_mistakes_are_named(folder, tmp_path):
    with pytest.raises(UserError, match="not a run folder"):
        authorless.infer(tmp_path / "absent", TEXTS)
    with pytest.raises(UserError, match=r"\.csv or \.parquet"):
        authorless.infer(folder, TEXTS, tmp_path / "out.xlsx")
    with pytest.raises(UserError, match="'documents', 'pages', 'tokens'"):
        authorless.infer(folder, TEXTS, rows="words")
