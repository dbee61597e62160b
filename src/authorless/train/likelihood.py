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
    """
    corpus = state.corpus
    return likelihood_of(Histograms.of(state), page_lengths(corpus), len(corpus.vocabulary), state.priors)


def page_lengths(corpus: Corpus) -> Histogram:
    """The histogram of n_d."""
    length, times = np.unique(corpus.lengths[corpus.lengths > 0], return_counts=True)
    return Histogram(np.zeros_like(length), length, times)


def likelihood_of(counts: Histograms, lengths: Histogram, word_count: int, priors: Priors) -> float:
    """`log_likelihood`, from histograms."""
    tokens = int(counts.topic_tokens.sum())
    if tokens == 0:
        return 0.0
    pages, words, alpha, beta = counts.page_topic, counts.word_topic, priors.alpha, priors.beta
    return (
        _log_rising(alpha[pages.topic], pages.count, pages.times)
        - _log_rising(math.fsum(alpha), lengths.count, lengths.times)
        + _log_rising(beta, words.count, words.times)
        - _log_rising(word_count * beta, counts.topic_tokens, 1)
    ) / tokens


def _log_rising(prior: Array | float, count: Array, times: Array | int) -> float:
    return float(np.sum(times * (gammaln(prior + count) - gammaln(prior))))
