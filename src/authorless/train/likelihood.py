"""The joint likelihood of words and topics."""

import math

import numpy as np
from scipy.special import gammaln

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.train.engine import Histogram, Histograms


def log_likelihood(state: State) -> float:
    """ln p(w, z | α, β) per token: Mallet's LL/token.

    With A = Σα, it is the following over the number of tokens:

        Σ_d [ lnΓ(A)  − lnΓ(A + n_d)  + Σ_k ( lnΓ(α_k + n_dk) − lnΓ(α_k) ) ]
      + Σ_k [ lnΓ(Vβ) − lnΓ(Vβ + n_k) + Σ_w ( lnΓ(β + n_kw)   − lnΓ(β)   ) ]

    In a topic with keywords, β + s_kw stands for β, and Vβ + s_k for Vβ.
    """
    corpus = state.corpus
    return likelihood_of(Histograms.of(state), page_lengths(corpus), len(corpus.vocabulary), state.priors)


def page_lengths(corpus: Corpus) -> Histogram:
    """The histogram of n_d."""
    length, times = np.unique(corpus.lengths[corpus.lengths > 0], return_counts=True)
    return Histogram(np.zeros_like(length), length, times)


def likelihood_of(counts: Histograms, lengths: Histogram, word_count: int, priors: Priors) -> float:
    """`log_likelihood`, from histograms."""
    tokens = int(lengths.count @ lengths.times)
    if tokens == 0:
        return 0.0
    words, totals = counts.of_words(priors)
    return (
        _log_rising(priors.alpha[counts.page_topic.topic], counts.page_topic)
        - _log_rising(math.fsum(priors.alpha), lengths)
        + _log_rising(priors.beta, words)
        - _log_rising(word_count * priors.beta, totals)
    ) / tokens


def _log_rising(prior: Array | float, histogram: Histogram) -> float:
    return float(np.sum(histogram.times * (gammaln(prior + histogram.count) - gammaln(prior))))
