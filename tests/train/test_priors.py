from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import digamma
from support import mallet_state

from authorless.settings import TrainSettings
from authorless.train import log_likelihood, optimise, train
from authorless.train.digamma import add_gains
from authorless.train.engine import Histograms


@pytest.mark.parametrize("prior", [1e-6, 0.01, 1.0, 37.5, 1e5])
def test_gains_are_differences_of_the_digamma_function(prior):
    count = np.array([0, 1, 2, 12, 13, 500, 10**6, 10**11])
    sums = np.zeros(len(count))
    add_gains(sums, np.full(len(count), prior), np.arange(len(count)), count, np.full(len(count), 3))
    assert sums == pytest.approx(3 * (digamma(prior + count) - digamma(prior)), rel=1e-9)


def test_alpha_takes_one_and_a_half_of_mallets_steps_on_the_pooled_counts():
    saved, corpus = [], mallet_state().corpus
    end = train(corpus, TrainSettings(topics=6, sweeps=80, burn_in=50), checkpoint=lambda state: saved.append(state()))
    assert np.array_equal(saved[59].alpha, np.full(6, 5 / 6))
    alpha, pooled = saved[79].alpha, np.vstack([saved[sweep].page_topic.toarray() for sweep in (70, 80)])
    above = (digamma(pooled + alpha) - digamma(alpha)).sum(axis=0) + 1.001
    below = (digamma(pooled.sum(axis=1) + alpha.sum()) - digamma(alpha.sum())).sum() - 1
    assert end.alpha == pytest.approx(alpha * (above / below) ** 1.5, rel=1e-9)


def test_beta_goes_to_its_most_likely_value():
    state = mallet_state()
    best = minimize_scalar(
        lambda beta: -log_likelihood(replace(state, priors=replace(state.priors, beta=beta))), bounds=(0.001, 1)
    ).x
    assert optimise.next_beta(state.priors, Histograms.of(state), len(state.corpus.vocabulary)) == pytest.approx(
        best, rel=1e-3
    )


def test_an_interval_of_zero_keeps_the_priors():
    state = train(mallet_state().corpus, TrainSettings(topics=4, sweeps=70, optimize_interval=0, alpha_sum=2, beta=0.2))
    assert (state.alpha.tolist(), state.beta) == ([0.5] * 4, 0.2)
