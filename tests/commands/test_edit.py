import gzip
import json

import numpy as np
import polars as pl
import pytest
from support import planted, run, spelled

import authorless


def tokens(model):
    return pl.DataFrame({"word": model.corpus.vocabulary.gather(model.corpus.word), "topic": model.state.topic})


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def options():
    texts, sources = planted(sources=4, documents=10)
    texts = [f"The {text} the ships and the ship, the ship" for text in texts]
    untreated = {"treatment": "none", "stoplist": "none", "thin_common": 0}
    return {"inputs": texts, "sources": sources, "topics": 6, "sweeps": 30, **untreated}


@pytest.fixture(scope="module")
def original(options, tmp_path_factory):
    folder = tmp_path_factory.mktemp("edit") / "first run"
    authorless.fit(output=folder, **options)
    return folder


def test_a_word_stopped_after_training_stays_out_through_stemming_saving_and_export(original, tmp_path):
    before = contents(original)
    (tmp_path / "stop.txt").write_text("The\n")
    assert run("edit", original, "-o", tmp_path / "stopped", "--stoplist", tmp_path / "stop.txt").status == 0
    assert run("edit", tmp_path / "stopped", "-o", tmp_path / "stemmed", "--stem", "s-stemmer").status == 0
    assert run("export", tmp_path / "stemmed", "--to", "mallet", "-o", tmp_path / "mallet").status == 0

    expected = tokens(authorless.load(original)).filter(pl.col("word") != "the")
    expected = expected.with_columns(pl.col("word").replace("ships", "ship"))
    assert tokens(authorless.load(tmp_path / "stemmed")).equals(expected)
    exported = gzip.decompress((tmp_path / "mallet" / "state.gz").read_bytes()).decode().splitlines()[3:]
    assert [(line.split()[-2], int(line.split()[-1])) for line in exported] == expected.rows()
    for folder, shown in ((original, True), (tmp_path / "stemmed", False)):
        assert ("the" in " ".join(pl.read_csv(folder / "topics.csv")["words"].drop_nulls()).split()) == shown
    edits = json.loads((tmp_path / "stemmed" / "summary.json").read_text("utf-8"))["edits"]
    assert edits == [{"stoplist": str(tmp_path / "stop.txt")}, {"stem": "s-stemmer"}]
    assert contents(original) == before


def test_editing_gives_the_tokens_that_treating_before_training_does(original, options):
    treatments = {"stoplist": "english", "stem": "english"}
    before, after = authorless.fit(**options | treatments), authorless.edit(original, **treatments)
    assert tokens(before)["word"].equals(tokens(after)["word"])


def test_subsampling_after_training_takes_out_the_names_and_only_when_asked(original):
    def names(model):
        return tokens(model)["word"].str.starts_with("name").sum()

    assert names(authorless.edit(original, stem="english")) == names(authorless.load(original))
    assert names(authorless.edit(original, treatment="loo-05")) < names(authorless.load(original)) / 5


@pytest.mark.parametrize("inside", [".", "baseline"])
def test_the_original_is_not_replaced_even_with_overwrite(original, inside):
    result = run("edit", original, "-o", original / inside, "--stem", "english", "--overwrite")
    assert (result.status, "never changes the original" in result.err) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "nothing to edit"), (["--stoplist", "lost.txt"], "'lost.txt'"), (["--stem", "klingon"], "'klingon'")],
)
def test_a_mistake_is_named_and_nothing_is_written(original, tmp_path, arguments, message):
    result = run("edit", original, "-o", tmp_path / "edited", *arguments)
    assert (result.status, message in result.err) == (2, True)
    assert not (tmp_path / "edited").exists()


def test_a_stock_reply_and_a_paragraph_with_one_word_changed_are_listed_with_the_topics_they_take_over():
    answers, _ = planted(sources=1, documents=300, length=40, name_share=0)
    # The reply uses words of the answers too, which takes them over the paper's limit of a quarter of all pages.
    reply = " ".join([spelled(spelled("theme", 0), n) for n in range(10)] + [spelled("reply", n) for n in range(20)])
    paragraph = [spelled("paragraph", n) for n in range(50)]
    variants = [" ".join([*paragraph[:n], spelled("changed", n), *paragraph[n + 1 :]]) for n in range(20)]
    model = authorless.fit([*answers, *[reply] * 100, *variants], topics=10, sweeps=200, treatment="none")

    ids, groups = model.documents["id"].to_list(), model.repeats.groups
    assert groups.select("kind", "ids").rows() == [("exact", ids[300:400]), ("near", ids[400:])]
    for topics, prefix in zip(groups["topics"], ("reply", "paragraph"), strict=True):
        assert len(topics)
        assert all(prefix in words for words in model.topics["words"].gather(topics))
    assert model.topics["taken_over"].arg_true().to_list() == sorted(np.concatenate(groups["topics"].to_list()))
    assert not model.edit(dedupe="near").topics["taken_over"].any()
