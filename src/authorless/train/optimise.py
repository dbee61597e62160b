"""Fitting α and β to the counts, by Minka's fixed-point steps, much as Mallet does."""

import math

import numpy as np

from authorless.data.arrays import Array
from authorless.data.priors import LEAST_ALPHA, Priors
from authorless.train.engine import Histogram, Histograms

# Where the counts say little, as in a tiny corpus, the steps run to zero or infinity. These bounds keep every
# weight well inside the range of the sampler's 32-bit numbers.
MOST_ALPHA = 1e6
LEAST_BETA, MOST_BETA = 1e-6, 1e3
BETA_STEPS = 200


def alpha_evidence(counts: Histograms, lengths: Histogram, alpha: Array) -> Array:
    """Σ_d [ψ(n_dk + α_k) − ψ(α_k)] for each topic, then Σ_d [ψ(n_d + Σα) − ψ(Σα)]. Several sweeps' can be added."""
    return np.append(_gains(counts.page_topic, alpha), _gain(lengths, math.fsum(alpha)))


def next_alpha(alpha: Array, evidence: Array) -> Array:
    """One step: α_k ← α_k r^1.5, with Mallet's r = (evidence of topic k + 1.001) / (evidence of the lengths − 1).

    Mallet multiplies by r, and so is still catching up after hundreds of sweeps. Any power under 2 settles at the
    same α.

    In a tiny corpus the constants outweigh the evidence, and would make Σα negative or endless. There α stays.
    """
    if evidence[-1] <= len(alpha) + 1:
        return alpha
    ratio = (evidence[:-1] + 1.001) / (evidence[-1] - 1)
    return np.clip(alpha * ratio * np.sqrt(ratio), LEAST_ALPHA, MOST_ALPHA)  # unlike a power, the same on any processor


def next_beta(priors: Priors, counts: Histograms, word_count: int) -> float:
    """Repeat β ← β Σ_kw [ψ(n_kw + β) − ψ(β)] / (V Σ_k [ψ(n_k + Vβ) − ψ(Vβ)]) until it settles."""
    beta, (cells, totals) = priors.beta, counts.of_words(priors)
    for _ in range(BETA_STEPS if totals.count @ totals.times else 0):
        factor = _gain(cells, beta) / (word_count * _gain(totals, word_count * beta))
        before, beta = beta, min(max(beta * factor, LEAST_BETA), MOST_BETA)
        if abs(beta - before) < 1e-7 * beta:
            break
    return beta


def _gains(histogram: Histogram, prior: Array) -> Array:
    from authorless.train.digamma import add_gains

    sums = np.zeros(len(prior))
    add_gains(sums, prior, histogram.topic, histogram.count, histogram.times)
    return sums


def _gain(histogram: Histogram, prior: float) -> float:
    return float(_gains(histogram, np.array([prior]))[0])
