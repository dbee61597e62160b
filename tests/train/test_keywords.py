import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import gammaln
from support import planted, planted_corpus, run

import authorless
from authorless.runtime.errors import UserError
from authorless.settings import TrainSettings
from authorless.train import log_likelihood, optimise, train
from authorless.train.engine import Histograms

TEXTS, SOURCES = planted(sources=4, documents=12, length=60, themes=4)
TEXTS[0] += " Ox whales whale whales the"
KEYWORDS = {"Third": ["themeacaa", "ThemeAcAb", "ox", "whale", "unicorn"], "First": "themeaaaa; themeaaab, the"}
QUICK = {"sources": SOURCES, "topics": 5, "sweeps": 40, "pilot_sweeps": 10, "passages": False, "language": "en"}


@pytest.fixture(scope="module")
def model():
    return authorless.fit(TEXTS, keywords=KEYWORDS, stoplist=["themeaaaa"], stem="english", **QUICK)


def leading_words(state):
    return [state.corpus.vocabulary[int(word)][:7] for word in state.topic_word.argmax(axis=1)]


def test_the_first_topics_take_the_labels_and_the_themes_of_their_keywords(model):
    assert model.topics["label"].to_list()[:2] == ["Third", "First"]
    assert leading_words(model.state)[:2] == ["themeac", "themeaa"]


def test_keywords_survive_limits_and_lists_and_unknown_ones_are_named(model):
    assert {"ox", "the", "themeaaaa"} <= set(model.corpus.vocabulary)
    assert model.settings.train.keywords["Third"] == ["themeacaa", "themeacab", "ox", "whale"]
    assert any("not in the corpus (1): 'unicorn'" in note for note in model.job.all_notes)


def test_a_keyword_takes_in_the_other_forms_of_its_stem():
    model = authorless.fit(TEXTS, keywords={"Sea": "whale"}, stem="english", min_docs=1, treatment="none", **QUICK)
    assert model.corpus.vocabulary.gather(model.state.priors.keywords.indices).to_list() == ["whales"]


def test_keywords_survive_a_sources_subsampling_and_an_edit():
    keywords = {"Name": ["nameaaaa"]}
    model = authorless.fit(TEXTS, keywords=keywords, treatment="cp-05", **QUICK)
    for state in (model.state, model.edit(stoplist=["nameaaaa", "themeaaaa"], treatment="loo-05").state):
        (word,) = state.priors.keywords.indices
        assert state.corpus.word_counts[word] == " ".join(TEXTS).split().count("nameaaaa")


def test_a_table_gives_a_run_that_resumes_and_infers_without_it(tmp_path):
    pl.DataFrame({"text": TEXTS, "source": SOURCES}).write_csv(tmp_path / "texts.csv")
    (table := tmp_path / "keywords.csv").write_text(
        "\ufeffLabel;Word\nZ;themeacaa\nA;themeaaaa\nZ; themeacab\n\n", "utf-8"
    )
    fit = "fit", tmp_path / "texts.csv", "--keywords", table, "--topics", 5, "--pilot-sweeps", 10
    assert run(*fit, "--sweeps", 20, "-o", tmp_path / "run").status == 0
    unbroken = authorless.fit(
        tmp_path / "texts.csv", keywords=pl.read_csv(table, separator=";"), topics=5, pilot_sweeps=10, sweeps=40
    )
    table.unlink()
    resumed = authorless.resume(tmp_path / "run", sweeps=40)
    assert resumed.state.sha256() == unbroken.state.sha256()
    assert pl.read_csv(tmp_path / "run" / "topics.csv")["label"].to_list()[:2] == ["Z", "A"]
    assert authorless.load(tmp_path / "run").infer(["themeacaa themeacab " * 20])["topic_0"][0] > 0.7


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"Beasts": ["unicorn", "drag*"]}, "no topic 'Beasts'.*'unicorn'.*not expanded"),
        ({"Beasts": []}, "has no keyword"),
        ({}, "lists no words"),
        (dict.fromkeys("abcdef", "ox"), "6 labels, but --topics is 5"),
        (pl.DataFrame({"label": ["A", None], "word": ["ox", "whale"]}), "'whale' has no label"),
        (pl.DataFrame({"Sea": ["whale"], "Land": ["ox"]}), "columns label and word"),
        ("missing.csv", "missing.csv"),
    ],
)
def test_keywords_that_cannot_be_used_are_refused_with_the_cause(keywords, message):
    with pytest.raises(UserError, match=message):
        authorless.fit(TEXTS, keywords=keywords, **QUICK)


def test_the_likelihood_and_the_best_beta_are_those_of_a_prior_with_pseudo_counts():
    corpus = planted_corpus(documents=3, theme_words=60)
    state = train(corpus, TrainSettings(topics=4, sweeps=20, grid=3, keywords={"a": corpus.vocabulary[:40].to_list()}))

    def by_formula(beta):
        def dirichlet(counts, prior):
            prior = np.broadcast_to(prior, counts.shape)
            return (gammaln(counts + prior) - gammaln(prior)).sum() - (
                gammaln((counts + prior).sum(1)) - gammaln(prior.sum(1))
            ).sum()

        words = dirichlet(state.topic_word.toarray(), state.priors.keywords.toarray() + beta)
        return (dirichlet(state.page_topic.toarray(), state.alpha) + words) / len(corpus.word)

    assert state.trace[-1][1] == pytest.approx(by_formula(state.beta))
    assert log_likelihood(state) == pytest.approx(by_formula(state.beta))
    best = minimize_scalar(lambda beta: -by_formula(beta), bounds=(0.001, 2)).x
    assert optimise.next_beta(state.priors, Histograms.of(state), len(corpus.vocabulary)) == pytest.approx(
        best, rel=1e-2
    )
