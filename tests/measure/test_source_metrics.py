import numpy as np
import polars as pl
import pytest
from support import mallet_state

from authorless.data import corpus as corpus_module
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure.sources import shuffled_reference, source_metrics, word_entropy


def state_of(pages, sources, topics, topic_count=2):
    topic = np.concatenate([np.broadcast_to(k, len(page)) for page, k in zip(pages, topics, strict=True)])
    return State(Corpus.from_tokens(pages, sources), topic.astype(np.uint16), Priors(np.full(topic_count, 0.1), 0.01))


@pytest.mark.parametrize("shard_tokens", [100, 10**6])
def test_the_three_metrics_equal_those_of_the_papers_script(mallet_files, monkeypatch, shard_tokens):
    monkeypatch.setattr(corpus_module, "SHARD_TOKENS", shard_tokens)
    _, entropy, minus_major, balanced = np.loadtxt(mallet_files / "reference-correlation.tsv", skiprows=1).T
    metrics = source_metrics(mallet_state())
    assert metrics["author_entropy"].to_list() == pytest.approx(entropy / np.log(2), abs=1e-12)
    assert metrics["minus_major"].to_list() == pytest.approx(np.nan_to_num(minus_major, nan=1), abs=1e-12)
    assert metrics["balanced"].to_list() == pytest.approx(balanced, abs=1e-12)


def test_a_large_source_is_not_flagged_for_its_size_alone():
    # "big" has 81% of the corpus, and 90% of topic 0; "small" has all of topic 1.
    state = state_of([["sea"] * 81, ["sea"] * 9, ["law"] * 10], ["big", "small", "small"], [0, 0, 1])
    metrics = source_metrics(state)
    assert metrics["specificity"].to_list() == pytest.approx([(0.9 - 0.81) / 0.19, 1])
    assert metrics["source_specific", "major_source", "major_share"].rows() == [(False, "big", 0.9), (True, "small", 1)]


def test_a_tie_for_major_source_goes_to_the_first_name():
    assert source_metrics(state_of([["sea"], ["sea"]], ["b", "a"], [0, 0]))["major_source"][0] == "a"


def test_an_empty_topic_has_blank_scores():
    row = source_metrics(state_of([["sea"], ["sea"]], ["a", "b"], [0, 0])).row(1, named=True)
    assert row.pop("source_specific") is False
    assert set(row.values()) == {None}


def test_tokens_of_unknown_source_are_left_out():
    state = state_of([["sea"], ["sea"], ["law"] * 9], ["a", "b", None], [0, 0, 0])
    assert source_metrics(state)["author_entropy", "minus_major"].row(0) == (1, 0)


def test_a_corpus_without_sources_has_no_flag():
    metrics = source_metrics(state_of([["sea"], ["law"]], None, [0, 1]))
    assert not metrics["source_specific"].any()
    assert metrics["author_entropy"].null_count() == 2


def test_a_words_entropy_counts_its_tokens_in_the_topic_only():
    pages = [["sea"] * 4 + ["ahab"] * 3, ["sea"] * 4, ["ahab"]]
    assert word_entropy(state_of(pages, ["a", "b", "b"], [0, 0, 1])).tolist() == pytest.approx([1, 0, 0])


def test_shuffling_the_sources_takes_away_what_is_real():
    state = mallet_state()
    both = source_metrics(state).hstack(shuffled_reference(state)).filter("source_specific")
    assert len(both) == 2
    assert both.select((pl.col("minus_major") > 10 * pl.col("minus_major_shuffled")).all()).item()
