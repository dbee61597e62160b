from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from support import planted, spelled

import authorless
from authorless import Settings, pipeline
from authorless.data.corpus import Fate
from authorless.run import checkpoints

QUICK = {"sweeps": 60, "threads": 1}


def flagged_share(model):
    """By tokens, since a topic that the corpus has no use for may take a small part of one source's theme."""
    return model.topics.filter("source_specific")["tokens"].sum() / len(model.corpus.word)


def removed_share(model):
    return model.corpus.count_fate(Fate.THINNED).sum() / len(model.corpus.prepared.word)


def mannered(sources=4):
    """No private word: each source merely takes one of the shared themes nine times as often as the others do."""
    appetite = np.ones((sources, 8)) + 8 * np.eye(sources, 8)
    texts, labels = planted(sources, documents=100, themes=8, name_share=0, appetite=appetite)
    return {"inputs": texts, "sources": labels, "topics": 8}


def test_the_pilot_finds_topics_made_of_common_words():
    assert flagged_share(authorless.fit(**mannered(), **QUICK | {"pilot_sweeps": 0})) > 0.6
    model = authorless.fit(**mannered(), **QUICK)
    assert flagged_share(model) < 0.05
    thinned = model.removed.filter(pl.col("stop_rate") > 0.2)
    assert {(source[-2:], word[5:7]) for source, word in thinned["source", "word"].rows()} == {
        (spelled("", n), spelled("", n)) for n in range(4)
    }


def test_a_higher_setting_thins_less():
    strict, mild = (authorless.fit(**mannered(), **QUICK, treatment=name) for name in ("guided-2", "guided-9"))
    assert removed_share(strict) > 0.2
    assert removed_share(mild) == 0


def test_a_corpus_without_the_problem_is_left_alone():
    texts, sources = planted(name_share=0)
    assert removed_share(authorless.fit(texts, sources=sources, topics=6, **QUICK)) == 0


def test_the_edit_is_just_its_rates_and_does_not_depend_on_the_sweeps():
    short, long = (authorless.fit(**mannered(), **QUICK | {"sweeps": sweeps}) for sweeps in (1, 30))
    assert short.removed.equals(long.removed)
    rates = short.removed
    assert rates["removed"].sum() == short.corpus.count_fate(Fate.THINNED).sum()
    assert rates["removed"].sum() == pytest.approx((rates["count"] * rates["stop_rate"]).sum(), rel=0.03)


def test_the_keep_list_holds_in_every_step(tmp_path):
    word = spelled(spelled("theme", 0), 0)
    (tmp_path / "keep.txt").write_text(word.upper() + "\n")
    assert word in authorless.fit(**mannered(), **QUICK).removed["word"]
    assert word not in authorless.fit(**mannered(), **QUICK, keep=tmp_path / "keep.txt").removed["word"]


@pytest.mark.parametrize(("times", "thinned"), [(10, True), (1, False)])
def test_names_go_before_the_pilot_only_where_they_are_many(times, thinned):
    texts, sources = planted(name_share=0)
    texts = [text + " and Ahab" * times if n < 30 else text for n, text in enumerate(texts)]
    rates = authorless.fit(texts, sources=sources, topics=7, sweeps=0, pilot_sweeps=0, thin_common=0).removed
    assert rates.select("word", "stop_rate").rows() == [("ahab", pytest.approx(1 - 2 / 300))] * thinned


def test_the_model_goes_on_from_its_pilot():
    model = authorless.fit(**mannered(), sweeps=0)
    assert (model.state.sweeps, model.state.history.pilot_sweeps) == (0, 250)
    assert model.state.topic_word.max(axis=0).sum() > 0.8 * len(model.corpus.word)


def test_a_pilot_that_is_interrupted_anywhere_gives_the_same_model(monkeypatch):
    monkeypatch.setattr(checkpoints, "LEAST_SECONDS", 0)
    monkeypatch.setattr(checkpoints, "MOST_SHARE", np.inf)
    options, saved = mannered(), []
    texts, settings = options.pop("inputs"), Settings().changed(**options, sweeps=3, pilot_sweeps=40, burn_in=10)

    def save(job):
        saved.append(replace(job, state=replace(job.state, topic=job.state.topic.copy())))

    whole = pipeline.trained(pipeline.cleaned(pipeline.prepared(texts, settings)), save)
    assert len({len(job.corpus.word) for job in saved}) > 2
    for job in saved[::4]:
        resumed = pipeline.trained(job)
        assert (resumed.state.sha256(), resumed.rates.rows()) == (whole.state.sha256(), whole.rates.rows())


def test_a_second_source_column_with_one_value_is_passed_over():
    texts, sources = planted()
    frame = pl.DataFrame({"text": texts, "author": sources, "shelf": "top"})
    model = authorless.fit(frame, source=["author", "shelf"], topics=6, sweeps=0, pilot_sweeps=5)
    assert set(model.removed["source_column"]) == {"source"}


def test_a_theme_shared_by_ten_of_five_hundred_sources_survives():
    appetite = np.ones((500, 6))
    appetite[:, 0] = np.where(np.arange(500) < 10, 5, 0)
    texts, sources = planted(500, documents=4, length=50, name_share=0, appetite=appetite)
    model = authorless.fit(texts, sources=sources, topics=10, **QUICK)
    theme = model.top_words.filter(pl.col("word").str.starts_with(spelled("theme", 0)))
    assert theme.group_by("topic").len()["len"].max() >= 18
    assert theme["count"].sum() > 0.6 * sum(text.count(spelled("theme", 0)) for text in texts)


@pytest.mark.parametrize(
    "source_of",
    [lambda n: f"s{n}", lambda n: "large" if n > 2 else f"s{n}", lambda n: f"s{n % 2}" if n > 20 else f"tiny{n}"],
    ids=["a source for each document", "one dominant source", "very small sources"],
)
def test_uneven_sources_keep_most_of_their_text(source_of):
    texts, _ = planted(length=40, theme_words=100, name_share=0)
    model = authorless.fit(texts, sources=[source_of(n) for n in range(len(texts))], topics=6, **QUICK)
    assert removed_share(model) < 0.25
    assert (model.documents["status"] == "trained").mean() > 0.9


def test_lists_of_words_may_be_generators_or_series():
    stopped, kept = spelled(spelled("theme", 1), 0), spelled(spelled("theme", 0), 0)
    model = authorless.fit(**mannered(), **QUICK, stoplist=map(str.upper, [stopped]), keep=pl.Series([kept]))
    assert stopped not in model.corpus.vocabulary
    assert kept not in model.removed["word"]
    assert model.summary["settings"]["stoplist"] == [stopped.upper()]
    with pytest.raises(authorless.UserError, match="whole table"):
        model.edit(stoplist=model.top_words)
