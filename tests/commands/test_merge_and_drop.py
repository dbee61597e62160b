"""Merged and dropped topics, in every table and in every command that comes afterwards."""

import gzip
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support import planted, run

import authorless
from authorless import UserError

LEFT = [0, 1, 3, 5]


@pytest.fixture(scope="module")
def texts():
    return planted(sources=4, documents=10, length=120)


@pytest.fixture(scope="module")
def trained(texts):
    options = {"topics": 6, "sweeps": 30, "treatment": "loo-05", "max_doc_share": 1, "page_words": 40, "threads": 1}
    return authorless.fit(texts[0], sources=texts[1], **options).named({0: "Sea", 2: "Law", 4: "Junk"}, notes={2: "?"})


@pytest.fixture(scope="module")
def folder(trained, tmp_path_factory):
    authorless.edit(trained, folder := tmp_path_factory.mktemp("merged") / "run", merge=[3, 2], drop=4)
    return folder


def expected_shares(table):
    """By hand: add the merged columns, and scale what is left to 1."""
    shares = table.with_columns(topic_3=pl.col("topic_2") + pl.col("topic_3")).select(f"topic_{k}" for k in LEFT)
    return shares.to_numpy() / shares.to_numpy().sum(axis=1, keepdims=True)


def shares_in(table):
    assert [name for name in table.columns if name.startswith("topic_")] == [f"topic_{k}" for k in LEFT]
    return table.select(f"topic_{k}" for k in LEFT).to_numpy()


def test_topics_keep_their_numbers_tokens_and_names(trained, folder):
    tokens, topics = trained.topics["tokens"], pl.read_csv(folder / "topics.csv")
    assert topics.select("topic", "tokens", "label", "note").rows() == [
        (0, tokens[0], "Sea", None),
        (1, tokens[1], None, None),
        (3, tokens[2] + tokens[3], "Law", "?"),
        (5, tokens[5], None, None),
    ]
    assert sorted(topics["rank"]) == [0, 1, 2, 3]
    assert set(pl.read_csv(folder / "words.csv")["topic"]) == set(LEFT)
    summary = authorless.load(folder).summary
    assert (summary["topics"], summary["tokens_removed_as"]["dropped_topic"]) == (4, tokens[4])


@pytest.mark.parametrize("name", ["documents", "pages", "sources"])
def test_shares_are_the_sums_of_the_trained_ones(trained, folder, name):
    edited = getattr(authorless.load(folder), name)
    np.testing.assert_allclose(shares_in(edited), expected_shares(getattr(trained, name)), atol=1e-5)


def test_new_text_is_treated_as_the_models_own(trained, folder, texts):
    new = texts[0][:5]
    np.testing.assert_allclose(shares_in(authorless.infer(folder, new)), expected_shares(trained.infer(new)), atol=1e-5)
    assert set(authorless.infer(folder, new, rows="tokens")["topic"]) <= set(LEFT)


def test_an_export_has_the_merged_tokens(folder, tmp_path):
    authorless.export(folder, tmp_path)
    lines = gzip.decompress((tmp_path / "state.gz").read_bytes()).decode().splitlines()[3:]
    counts = np.bincount([int(line.split()[-1]) for line in lines])
    assert counts[LEFT].tolist() == authorless.load(folder).topics["tokens"].to_list()
    assert not counts[[2, 4]].any()


def test_training_further_gives_the_longer_run_with_the_same_merges(folder, texts, trained, tmp_path):
    authorless.load(folder).save(tmp_path)
    longer = authorless.fit(texts[0], sources=texts[1], settings=trained.settings, sweeps=35, threads=1)
    resumed = authorless.resume(tmp_path, sweeps=35)
    assert resumed.state.sha256() == longer.edit(merge="3,2", drop=[4]).state.sha256()
    assert resumed.topics["label"].to_list() == ["Sea", None, "Law", None]


def test_the_methods_give_each_step(folder):
    methods = authorless.load(folder).edit(merge=[[1, 5]]).methods
    assert "with 6 topics" in methods
    assert (
        "topic 2 (“Law”) was merged into topic 3 (“Law”); topic 4 (“Junk”) was dropped; "
        "topic 5 was merged into topic 1, which left 3 topics."
    ) in methods


def test_the_options_may_be_repeated(folder, tmp_path):
    result = run("edit", folder, "-o", tmp_path, "--merge", "5,1", "--drop", "0", "--stem", "truncate-8")
    assert result.status == 0, result.err
    assert pl.read_csv(tmp_path / "topics.csv")["topic"].to_list() == [3, 5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"merge": "1"}, "two topics or more"),
        ({"merge": [1, 6]}, "from 0 to 5"),
        ({"merge": "1,x"}, "takes the numbers of topics"),
        ({"merge": [[0, 1], [1, 5]]}, "Topic 1 is merged or dropped twice"),
        ({"merge": [0, 2]}, "merged into topic 3"),
        ({"drop": 4}, "has been dropped"),
        ({"drop": -1}, "takes the numbers of topics"),
        ({"drop": LEFT}, "no topic"),
    ],
)
def test_a_topic_that_is_not_there_is_refused(folder, options, message):
    with pytest.raises(UserError, match=message):
        authorless.edit(folder, **options)


def test_an_edit_has_its_own_identity_and_its_originals_origin(trained, folder):
    edited = authorless.load(folder).job
    assert edited.identity != trained.job.identity == trained.named({1: "x"}).job.identity
    assert edited.origin == trained.job.origin


def test_a_model_is_trained_further_without_a_folder(folder):
    longer = authorless.resume(authorless.load(folder), sweeps=31)
    assert (longer.state.sweeps, longer.topics["topic"].to_list(), longer.folder) == (31, LEFT, None)
    assert authorless.load(folder).state.sweeps == 30


def test_counts_that_are_added_up_equal_those_counted_afresh(trained):
    _ = trained.state.page_topic
    for state in trained.edit(merge=[3, 2]).state, trained.edit(merge=[3, 2], drop=4).state, trained.edit(drop=1).whole:
        afresh = replace(state)
        assert (state.topic_word != afresh.topic_word).nnz == (state.page_topic != afresh.page_topic).nnz == 0
        assert state.topic_word.indices.tolist() == afresh.topic_word.indices.tolist()
