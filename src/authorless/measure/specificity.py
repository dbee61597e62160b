"""How closely topics are tied to pages, which are the sampler's documents."""

import numpy as np
from scipy.special import xlogy

from authorless.data.arrays import Array, rows_of
from authorless.data.state import State


def page_entropy(state: State) -> Array:
    """−Σ_k θ_dk ln θ_dk of each page, in nats, with θ smoothed by α. NaN for a page that was not trained on."""
    counts, lengths = state.page_topic, state.corpus.lengths
    alpha = state.priors.alpha[counts.indices]
    # Only a page's own topics differ from the prior's term, so no dense table is needed.
    own = xlogy(counts.data + alpha, counts.data + alpha) - xlogy(alpha, alpha)
    weighted = np.bincount(rows_of(counts), own, len(lengths)) + xlogy(state.priors.alpha, state.priors.alpha).sum()
    size = lengths + state.priors.alpha_sum
    return np.where(lengths > 0, np.log(size) - weighted / size, np.nan)


def document_topic_entropy(state: State) -> float:
    """The mean of `page_entropy`, every page counting once. Low when a page keeps to few topics."""
    return float(np.nanmean(page_entropy(state)))


def mutual_information(state: State) -> float:
    """Σ_dk (n_dk / N) ln(n_dk N / (n_d n_k)), in nats: how much a token's page says about its topic.

    To compare stop lists, remove the same words from both models first.
    """
    counts, tokens = state.page_topic, len(state.topic)
    expected = state.corpus.lengths[rows_of(counts)] / tokens * state.topic_tokens[counts.indices]
    return float(counts.data @ np.log(counts.data / expected) / tokens)
