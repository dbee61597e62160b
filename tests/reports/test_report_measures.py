"""The measures that only the report shows."""

from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest
from scipy import sparse, stats
from support import planted_corpus

import authorless
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure import prevalence
from authorless.measure.distinctive import one_source_words, ranked_words
from authorless.measure.intervals import as_ordered, intervals
from authorless.measure.shares import Shares
from authorless.measure.sources import word_entropy
from authorless.measure.topic_map import layout, likeness
from authorless.measure.word_rates import word_rates
from authorless.measure.words import top_words
from authorless.reports.marking import marked_passages
from authorless.run.passages import PassageFinder, PassageQuery
from authorless.settings.treatment_names import Treatment
from authorless.treat.subsample import NO_RATES, subsample


def state_of(*pages):
    """Each page is its source, its one topic, and its words."""
    corpus = Corpus.from_tokens([text.split() for *_, text in pages], [source for source, *_ in pages])
    topic = np.repeat([k for _, k, _ in pages], corpus.lengths).astype(np.uint16)
    return State(corpus, topic, Priors(np.full(topic.max() + 1, 0.1), 0.01))


def test_mixed_rankings_put_an_exclusive_word_before_a_common_one_and_mark_one_sources_words():
    shared = "said said said said sea sea sea rare "
    state = state_of(("a", 0, shared + "ahab ahab"), ("b", 0, shared), ("b", 1, "said rare " * 40))
    ranked = ranked_words(state, top_words(state), 20, top_words(state, 1)).filter(topic=0)
    first = dict(ranked.group_by("by").agg(pl.first("word")).rows())
    assert first == {"probability": "said", "telling": "said", "relevance": "sea", "frex": "sea"}
    assert set(ranked.filter("one_source")["word"]) == {"ahab"}


def test_a_topic_of_several_sources_names_is_a_patchwork():
    state = state_of(("a", 0, "ahab"), ("b", 0, "emma"), ("a", 1, "sea"), ("b", 1, "sea"))
    words = top_words(state).with_columns(author_entropy=word_entropy(state))
    assert sorted(one_source_words(state, words).rows()) == [(0, 2, True), (1, 0, False)]


def test_likeness_matches_words_by_name():
    one, other = state_of(("a", 0, "x y")), state_of(("a", 0, "z"), ("a", 1, "y y y x"))
    assert likeness(one, np.arange(1), other, np.arange(2))[0] == pytest.approx([0, (3 / 8) ** 0.5 + (1 / 8) ** 0.5])


def test_the_map_keeps_families_of_topics_together():
    family = np.arange(30) % 3
    noise = np.random.default_rng(0).random((30, 30)) / 10
    points = layout((family[:, None] == family) * 0.5 + noise + noise.T + np.eye(30))
    distance = np.linalg.norm(points[:, None] - points, axis=2) + 9 * np.eye(30)
    assert (family[distance.argmin(axis=1)] == family).all()


def test_leading_rows_are_those_of_the_dense_table_however_it_is_cut(monkeypatch):
    counts = np.random.default_rng(0).poisson(9, (50, 4)) * (np.arange(50) % 7 > 0)[:, None]
    weights = np.linspace(1, 2, 50)
    score = (counts + 0.1) / (counts.sum(axis=1) + 0.4)[:, None] * (weights * counts.any(axis=1))[:, None]
    monkeypatch.setattr("authorless.measure.shares.CHUNK_CELLS", 12)
    found = prevalence.leading_rows(Shares.from_counts(sparse.csr_array(counts), np.full(4, 0.1)), 5, weights)
    assert found["row"].to_list() == np.argsort(-score.T)[:, :5].ravel().tolist()


def test_an_interval_weighs_its_documents_by_tokens_and_skips_unknown_years():
    shares = Shares.from_counts(sparse.csr_array([[30, 0], [0, 10], [5, 5], [9, 0]]), np.full(2, 1e-9))
    years = as_ordered(pl.Series(["1850", "1859", "1940", None]))
    found = prevalence.by_group(shares, np.array([30, 10, 10, 9]), *intervals(years, 50)).filter(topic=0)
    assert found.select("value", "documents").rows() == [("1850 to 1859", 2), ("1940 to 1949", 1)]
    assert found["share"].to_list() == pytest.approx([0.75, 0.5])


@pytest.mark.parametrize(
    ("last", "named"),
    [
        (date(2020, 3, 9), "2020-03-09"),
        (date(2020, 4, 9), "week of 2020-04-06"),
        (date(2020, 11, 9), "2020-11"),
        (date(2021, 11, 9), "2021, quarter 4"),
        (date(2061, 11, 9), "2060 to 2064"),
    ],
)
def test_dates_are_cut_into_periods_that_suit_their_span(last, named):
    periods, row = intervals(pl.Series([last, None, date(2020, 3, 1)]), 50)
    assert (periods["value"][1], row.tolist()) == (named, [1, -1, 0])


def test_stretches_are_even_means_of_a_documents_pages():
    state = state_of(*[("a", k, "x y") for k in (0, 0, 0, 1, 1, 1)])
    corpus = replace(state.corpus, page_document=np.zeros(6, np.int32), page_number=np.arange(1, 7))
    shares = Shares.from_counts(state.page_topic, np.full(2, 1e-9))
    found = prevalence.along_pages(shares, corpus, pl.DataFrame({"row": [0], "topic": [1]}), 3)
    assert found.select("first", "last").rows() == [(1, 2), (3, 4), (5, 6)]
    assert found["share"].to_list() == pytest.approx([0, 0.5, 1], abs=1e-6)


def test_a_word_has_the_papers_gamma_and_cut_off():
    corpus = Corpus.from_tokens([["sea"] * n + ["land"] * (100 - n) for n in (0, 2, 4, 30)], list("abcd"))
    found = word_rates(corpus, NO_RATES, Treatment.named("cp-05"), pl.Series(["sea"]), rows=2)
    rates = np.array([0, 200, 400, 3000])
    mean, variance = rates.mean(), rates.var(ddof=1)
    cutoff = stats.gamma.ppf(0.95, mean**2 / variance, scale=variance / mean)
    assert found.words.row(0) == pytest.approx(("sea", 3, mean, variance**0.5, cutoff, "source"))
    assert found.sources.select("source", "rate").rows() == [("d", 3000), ("c", 400)]


@pytest.mark.parametrize("drawn_as", [Treatment("loo", 0.05), Treatment("guided")])
def test_rates_are_those_before_thinning_and_the_cut_off_is_what_thinning_leaves(drawn_as):
    corpus = planted_corpus(sources=5, documents=10)
    thinned = subsample(corpus, Treatment.named("loo-05"), seed=0)
    names = thinned.rates.filter(pl.col("word").str.starts_with("name"))
    found = word_rates(thinned.corpus, thinned.rates, drawn_as, names["word"], rows=1000)
    assert (thinned.corpus.index_of(names["word"]) < 0).any()  # some are gone altogether
    assert sorted(found.sources.select("word", "count").rows()) == sorted(names.select("word", "count").rows())
    left = names.sort("word").select(pl.col("count") - pl.col("removed")).to_series()
    tokens = [2] * 25 if drawn_as.method == "loo" else left  # the formula leaves two tokens free
    assert found.words["cutoff"].to_list() == pytest.approx([n / 800 * 10_000 for n in tokens])


def test_marks_keep_to_their_words_in_a_passage_that_is_cut_from_a_long_page():
    texts = ["Plain filler. " * 400 + "The Whale, the WHALE! " + "More filler. " * 400] * 2
    options = {"page_words": 0, "treatment": "none", "thin_common": 0, "min_docs": 1}
    model = authorless.fit(texts, ids=["a", "b"], topics=2, sweeps=0, **options)
    whale = model.corpus.vocabulary.index_of("whale")
    state = replace(model.state, topic=(model.corpus.word == whale).astype(np.uint16))
    model = authorless.Model(replace(model.job, state=state))
    [(text, marks)] = marked_passages(model.job, PassageFinder(model).find(PassageQuery(1), 1))["text", "marks"].rows()
    assert len(text) < len(texts[0]) / 2
    assert [text[start : start + length] for start, length, *_ in np.reshape(marks, (-1, 4))] == ["Whale", "WHALE"]
