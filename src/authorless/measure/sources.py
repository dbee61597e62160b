"""How far is each topic tied to a source? The three metrics of the paper's section 4, and the flag.

All counts are of trained tokens, unsmoothed. Tokens whose source is unknown are left out.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import entr, rel_entr

from authorless.data.arrays import Array, allocate, offsets_of, ranks_in_rows, rows_of, tally, total, with_entries
from authorless.data.corpus import SHARD_TOKENS, Shard, Sources
from authorless.data.state import State
from authorless.measure.words import TOP_WORDS, TopWords
from authorless.runtime import parallel

SOURCE_SPECIFIC = 0.5
ONE_AUTHOR_BITS = 1.0  # the paper's Table 2 marks words whose author entropy is lower


def _normalised(counts: sparse.csr_array) -> sparse.csr_array:
    return with_entries(counts, counts.data / counts.sum(axis=1)[rows_of(counts)])


def _entropy(counts: sparse.csr_array) -> Array:
    """−Σ p log₂ p of each row; NaN for an empty one."""
    bits = with_entries(counts, entr(_normalised(counts).data)).sum(axis=1) / np.log(2)
    return np.where(np.diff(counts.indptr) > 0, bits, np.nan)


def _divergence(whole: Array, part: Array) -> float:
    """Jensen-Shannon divergence in bits. An empty part gets 1, the worst value, where the paper's script gives NaN."""
    if not part.any():
        return 1.0
    p, q = whole / whole.sum(), part / part.sum()
    middle = (p + q) / 2
    return float(np.clip((rel_entr(p, middle) + rel_entr(q, middle)).sum() / (2 * np.log(2)), 0, 1))


def _sorted_by_topic(state: State, sources: Sources, starts: Array) -> tuple[Array, Array]:
    """The word and the source of each token that has a source. Topic k's tokens begin at `starts[k]`."""
    word, source = allocate(starts[-1], np.uint32), allocate(starts[-1], np.min_scalar_type(len(sources)))
    filled = starts[:-1].copy()
    for shard in state.corpus.shards:
        of_token, topic = shard.spread(sources.of_page), state.topic[shard.tokens]
        order = np.argsort(topic, kind="stable")
        order = order[of_token[order] >= 0]
        counts = np.bincount(topic[order], minlength=state.topic_count)
        places = np.repeat(filled - offsets_of(counts)[:-1], counts) + np.arange(len(order))
        word[places], source[places] = state.corpus.word[shard.tokens][order], of_token[order]
        filled += counts
    return word, source


def _divergences(state: State, sources: Sources) -> tuple[Array, Array]:
    """Minus-major (Eq. 2) and balanced (Eq. 3) divergence of each topic; NaN for an empty one."""
    by_topic, width = state.source_topic(sources).T.tocsr(), len(state.corpus.vocabulary)
    starts = offsets_of(by_topic.sum(axis=1))
    word, source = _sorted_by_topic(state, sources, starts)
    minus_major, balanced = np.full((2, state.topic_count), np.nan)
    for topic in np.flatnonzero(np.diff(starts)):
        sizes, counts = by_topic[[topic]].toarray()[0], np.zeros((3, width))
        # A token counts 1 in the topic itself, 0 if it is the major source's in Eq. 2, and 1/N(k, a) in Eq. 3.
        weights = np.ones(len(sizes)), np.arange(len(sizes)) != sizes.argmax(), 1 / np.maximum(sizes, 1)
        for start in range(starts[topic], starts[topic + 1], SHARD_TOKENS):
            part = slice(start, min(start + SHARD_TOKENS, starts[topic + 1]))
            counts += [np.bincount(word[part], weight[source[part]], width) for weight in weights]
        whole, *parts = counts[:, counts[0] > 0]
        minus_major[topic], balanced[topic] = (_divergence(whole, part) for part in parts)
    return minus_major, balanced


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
