"""Each draw of a fast engine, replayed in its order, follows the plain engine's conditional distribution."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import kstest
from support import planted_corpus

from authorless.settings import TrainSettings
from authorless.train import log_likelihood, loop, train
from authorless.train.cpu.engine import ThreadEngine
from authorless.train.reference import ReferenceEngine


def draws_p_value(start, order, drawn, alpha, beta):
    """Of the test that the probability of a less likely draw than each is uniform, as it is under the right law."""
    plain, random, ranks = ReferenceEngine(start, TrainSettings()), np.random.default_rng(0), []
    for token in order:
        p = plain.conditional(token, alpha, beta)
        ranks.append(p[p < p[drawn[token]]].sum() + random.random() * p[p == p[drawn[token]]].sum())
        plain.move(token, drawn[token])
    return kstest(ranks, "uniform").pvalue


@pytest.mark.parametrize(("topics", "length"), [(5, 80), (40, 80), (60, 8), (100, 600), (300, 12), (300, 120)])
def test_the_cpu_engine_draws_from_the_plain_engines_distributions(topics, length):
    corpus = planted_corpus(documents=max(1000 // length, 2), length=length, theme_words=60)
    keywords = {"first": corpus.vocabulary[:3].to_list(), "second": corpus.vocabulary[2:9].to_list()}
    settings = TrainSettings(topics=topics, sweeps=6, grid=1, keywords=keywords, burn_in=0, optimize_interval=3)
    start = train(corpus, settings)
    with closing(ThreadEngine(start, settings)) as engine:
        engine.sweep(7, start.alpha, start.beta)
        drawn, order = engine.snapshot(), np.argsort(engine.layout.words.position[corpus.word], kind="stable")
    assert draws_p_value(start, order, drawn, start.alpha, start.beta) > 0.005
    assert draws_p_value(start, order, drawn, start.alpha, start.beta * 30) < 1e-4


def test_the_plain_engine_trains_as_good_a_model_as_a_grid_of_threads(monkeypatch):
    corpus = planted_corpus(sources=4, documents=8, length=20, themes=3, theme_words=6, name_share=0)
    settings = TrainSettings(topics=3, sweeps=40, grid=3, alpha_sum=1, burn_in=10, optimize_interval=10)
    fast = max(log_likelihood(train(corpus, replace(settings, seed=seed))) for seed in range(3))
    monkeypatch.setattr(loop, "_engine", ReferenceEngine)
    plain = max(log_likelihood(train(corpus, replace(settings, seed=seed))) for seed in range(3))
    assert plain == pytest.approx(fast, abs=0.05)
