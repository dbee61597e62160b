"""Rankings of a topic's words that mix probability with exclusivity."""

from itertools import pairwise

import numpy as np
import polars as pl

from authorless.data.arrays import Array, positions, rows_of
from authorless.data.state import State
from authorless.measure.sources import ONE_AUTHOR_BITS, word_entropy
from authorless.measure.words import TopWords, exclusivity

RELEVANCE_WEIGHT = 0.6


def relevance(probability: Array, overall: Array) -> Array:
    """λ ln P(w | k) + (1 − λ) ln (P(w | k) / P(w)), with λ = 0.6 (Sievert and Shirley 2014)."""
    return np.log(probability) - (1 - RELEVANCE_WEIGHT) * np.log(overall)


def frex(count: Array, exclusive: Array) -> Array:
    """The harmonic mean of each word's quantiles, among one topic's words, by count and by exclusivity.

    This is the FREX of Bischof and Airoldi (2012), with equal weights.

    >>> frex(np.array([9, 1]), np.array([0.2, 0.1])).tolist()
    [1.0, 0.5]
    """
    common, own = (np.searchsorted(np.sort(values), values, side="right") / len(count) for values in (count, exclusive))
    return 2 / (1 / common + 1 / own)


def one_source_bits(sources: int) -> float:
    """The author entropy under which a word belongs to one source.

    That is the paper's 1 bit, but at most half of what the sources allow: with two, every word has under 1 bit.
    """
    return min(ONE_AUTHOR_BITS, float(np.log2(max(sources, 1))) / 2)


def one_source_words(state: State, top_words: pl.DataFrame) -> pl.DataFrame:
    """For each `topic`, how many `one_source_words` its top words include, and whether they make it a `patchwork`.

    A topic that strings together several sources' names has a high author entropy, yet is no theme.
    """
    marked = (pl.col("author_entropy") < one_source_bits(len(state.corpus.sources()))).fill_null(False)
    return top_words.group_by("topic").agg(one_source_words=marked.sum(), patchwork=marked.mean() >= 0.5)


def ranked_words(state: State, top_words: pl.DataFrame, most: int, telling: pl.DataFrame) -> pl.DataFrame:
    """Each topic's best words `by` probability (as `top_words` has them), telling (likewise), relevance and frex.

    The other columns are `topic`, `word`, `count`, `probability` and `one_source`.
    """
    counts, corpus = state.topic_word, state.corpus
    topic = rows_of(counts)
    exclusive = exclusivity(state, TopWords(topic, topic, counts.indices, counts.data, counts.shape))
    relevant = relevance(counts.data / state.topic_tokens[topic], corpus.word_counts[counts.indices] / len(corpus.word))
    best: dict[str, list[Array]] = {"relevance": [], "frex": []}
    for start, end in pairwise(counts.indptr):
        count = counts.data[start:end]
        for by, score in ("relevance", relevant[start:end]), ("frex", frex(count, exclusive[start:end])):
            best[by].append(start + np.lexsort((-count, -score))[:most])
    parts = [
        words.filter(pl.col("rank") <= most).select("topic", "word", "count", by=pl.lit(by))
        for by, words in {"probability": top_words, "telling": telling}.items()
    ]
    for by, chosen in best.items():
        entry = np.concatenate(chosen)
        word = corpus.vocabulary.gather(counts.indices[entry])
        parts.append(pl.DataFrame({"topic": topic[entry], "word": word, "count": counts.data[entry], "by": by}))
    ranked = pl.concat(parts, how="vertical_relaxed")
    return ranked.join(_describe(state, ranked), on=["topic", "word"], maintain_order="left")


def _describe(state: State, ranked: pl.DataFrame) -> pl.DataFrame:
    pairs = ranked.unique(["topic", "word"])
    topic, count = pairs["topic"].to_numpy(), pairs["count"].to_numpy()
    words = TopWords(topic, topic, positions(pairs["word"], state.corpus.vocabulary), count, state.topic_word.shape)
    return pairs.select("topic", "word").with_columns(
        probability=count / state.topic_tokens[topic],
        one_source=word_entropy(state, top=words) < one_source_bits(len(state.corpus.sources())),
    )
