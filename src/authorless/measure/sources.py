"""How far is each topic tied to a source? The three metrics of the paper's section 4, and the flag.

All counts are of trained tokens, unsmoothed. Tokens whose source is unknown are left out.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import entr, rel_entr

from authorless import parallel
from authorless.data.arrays import Array, look_up, ranks_in_rows, rows_of, tally, total, with_entries
from authorless.data.corpus import Shard, Sources
from authorless.data.state import State
from authorless.measure.words import TOP_WORDS, TopWords

SOURCE_SPECIFIC = 0.5
ONE_AUTHOR_BITS = 1.0  # the paper's Table 2 marks words whose author entropy is lower


def _normalised(counts: sparse.csr_array) -> sparse.csr_array:
    return with_entries(counts, counts.data / counts.sum(axis=1)[rows_of(counts)])


def _entropy(counts: sparse.csr_array) -> Array:
    """−Σ p log₂ p of each row; NaN for an empty one."""
    bits = with_entries(counts, entr(_normalised(counts).data)).sum(axis=1) / np.log(2)
    return np.where(np.diff(counts.indptr) > 0, bits, np.nan)


def _divergence(whole: sparse.csr_array, part: sparse.csr_array) -> Array:
    """Jensen-Shannon divergence in bits between rows, where `part` has no word that `whole` lacks.

    An empty part gets 1, the worst value, where the paper's script gives NaN.
    """
    part.eliminate_zeros()
    part.sort_indices()
    p, q = _normalised(whole).data, look_up(_normalised(part), rows_of(whole), whole.indices)
    middle = (p + q) / 2
    bits = with_entries(whole, rel_entr(p, middle) + rel_entr(q, middle)).sum(axis=1) / (2 * np.log(2))
    return np.select([np.diff(whole.indptr) == 0, np.diff(part.indptr) == 0], [np.nan, 1], bits.clip(0, 1))


def _divergences(state: State, sources: Sources) -> tuple[Array, Array]:
    """Minus-major (Eq. 2) and balanced (Eq. 3) divergence of each topic."""
    by_topic = state.source_topic(sources).T.tocsr()
    pairs = by_topic.nnz
    pair_number = with_entries(by_topic, np.arange(1, pairs + 1))

    def over_pairs(weights: Array) -> sparse.csr_array:
        return sparse.csr_array((weights, np.arange(pairs), by_topic.indptr), shape=(state.topic_count, pairs))

    # Each (topic, source) pair's words count with a weight: 1 in the topic itself, 0 for its major source in
    # Eq. 2, and 1/N(k, a) in Eq. 3.
    weights = np.ones(pairs), (ranks_in_rows(by_topic) > 0).astype(float), 1 / by_topic.data
    weighing = sparse.vstack([over_pairs(weight) for weight in weights], format="csr")

    def count(shard: Shard) -> sparse.csr_array:
        pair = look_up(pair_number, state.topic[shard.tokens], shard.spread(sources.of_page)) - 1
        return weighing @ tally(pair, state.corpus.word[shard.tokens], (pairs, len(state.corpus.vocabulary)))

    counts, k = total(parallel.each(count, zip(state.corpus.shards), local=True)), state.topic_count
    whole, minus_major, balanced = (counts[start : start + k] for start in (0, k, 2 * k))
    return _divergence(whole, minus_major), _divergence(whole, balanced)


def excess(source_topic: sparse.csr_array) -> sparse.csr_array:
    """(P(a | k) − P(a)) / (1 − P(a)), topics by sources: 0 for a source's usual share, 1 if it has the whole topic."""
    by_topic = source_topic.T.tocsr()
    usual = (source_topic.sum(axis=1) / max(source_topic.sum(), 1))[by_topic.indices]
    return with_entries(by_topic, (_normalised(by_topic).data - usual) / np.where(usual < 1, 1 - usual, 1))


def specificity(state: State, column: str = "source") -> Array:
    """Each topic's highest `excess` over the sources. Above `SOURCE_SPECIFIC`, the topic is source-specific."""
    scores = excess(state.source_topic(column))
    highest = np.full(state.topic_count, np.nan)
    np.fmax.at(highest, rows_of(scores), scores.data)
    return highest


def source_metrics(state: State, column: str = "source") -> pl.DataFrame:
    """A row for each topic, with null where it has no token of a known source.

    `author_entropy` (Eq. 1, in bits), `minus_major`, `balanced`, `major_source` (the one with most tokens),
    `major_share`, `specificity` and `source_specific`.
    """
    sources = state.corpus.sources(column)
    by_topic = state.source_topic(sources).T.tocsr()
    first = ranks_in_rows(by_topic) == 0
    topics = rows_of(by_topic)[first]
    major, share = pl.Series([None] * state.topic_count, dtype=pl.Int64), np.full(state.topic_count, np.nan)
    major, share[topics] = major.scatter(topics, by_topic.indices[first]), _normalised(by_topic).data[first]
    minus_major, balanced = _divergences(state, sources)
    scores = specificity(state, column)
    columns = {
        "author_entropy": _entropy(by_topic),
        "minus_major": minus_major,
        "balanced": balanced,
        "major_source": sources.names.gather(major),
        "major_share": share,
        "source_specific": scores > SOURCE_SPECIFIC,
        "specificity": scores,
    }
    return pl.DataFrame(columns, nan_to_null=True)


def shuffled_reference(state: State, column: str = "source", seed: int = 0) -> pl.DataFrame:
    """The two divergences with the sources dealt out to the pages at random.

    Noise alone inflates them in small topics, so read each topic's value against this one.
    """
    sources = state.corpus.sources(column)
    dealt, movable = sources.of_page.copy(), (sources.of_page >= 0) & (state.corpus.lengths > 0)
    dealt[movable] = np.random.default_rng(seed).permutation(dealt[movable])
    minus_major, balanced = _divergences(state, replace(sources, of_page=dealt))
    return pl.DataFrame({"minus_major_shuffled": minus_major, "balanced_shuffled": balanced}, nan_to_null=True)


def word_entropy(state: State, column: str = "source", top: int | TopWords = TOP_WORDS) -> Array:
    """Each top word's author entropy within its topic, in bits, in the order of `top_words`."""
    words, sources = top if isinstance(top, TopWords) else TopWords.of(state, top), state.corpus.sources(column)

    def count(shard: Shard) -> sparse.csr_array:
        source = shard.spread(sources.of_page)
        found = words.find(state.topic[shard.tokens], state.corpus.word[shard.tokens])
        chosen = (found >= 0) & (source >= 0)
        return tally(found[chosen], source[chosen], (len(words.word), len(sources)))

    return _entropy(total(parallel.each(count, zip(state.corpus.shards), local=True)))
