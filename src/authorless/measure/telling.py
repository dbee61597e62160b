"""The words by which a topic is shown, and those in which its sources differ."""

from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import xlogy

from authorless.data.arrays import Array, look_up, ranks_in_rows, rows_of, tally, total, with_entries
from authorless.data.corpus import Shard
from authorless.data.state import State
from authorless.measure.words import TOP_WORDS, TopWords
from authorless.runtime import parallel

FIRST_WORDS = 10
LEAST_MASS = 0.55
WEIGHTS = 0.6, 0.7, 0.8, 0.9, 1.0
MAIN_SOURCES, SOURCE_WORDS = 10, 10
LEAST_EVIDENCE = 10.83  # G² at p = 0.001


def telling_words(state: State, top: int = TOP_WORDS) -> TopWords:
    """Each topic's words by relevance, n_kw / n_w^(1 − λ) (Sievert and Shirley 2014).

    λ is the lowest of `WEIGHTS` at which the first ten words hold over half as many of the topic's tokens as its ten
    most probable, so that rare words never stand for a topic.
    """
    counts, lists = state.topic_word, []
    for start, end in pairwise(counts.indptr):
        count, overall = counts.data[start:end], state.corpus.word_counts[counts.indices[start:end]]
        least = LEAST_MASS * np.sort(count)[-FIRST_WORDS:].sum()
        # Ties go to the later word, or a repeated passage would be spelled out as its topic's words.
        orders = (np.argsort(count / overall ** (1 - weight), kind="stable")[::-1][:top] for weight in WEIGHTS)
        lists.append(start + next(order for order in orders if count[order[:FIRST_WORDS]].sum() >= least))
    return TopWords.listed(counts, lists)


def source_words(whole: State) -> pl.DataFrame:
    """`topic`, `source`, `word` and `count`: the words in which each of a topic's main sources differs from the rest.

    The main sources are the ten with most of the topic's tokens, the largest first. Each has up to ten words that it
    uses more in this topic than the others do, by falling log-likelihood ratio (Dunning 1993).
    """
    corpus, sources = whole.corpus, whole.corpus.sources()
    by_topic = whole.source_topic().T.tocsr()
    ranks = ranks_in_rows(by_topic)
    main = np.flatnonzero(ranks < MAIN_SOURCES)
    main = main[np.lexsort((ranks[main], rows_of(by_topic)[main]))]
    topic, source, size = rows_of(by_topic)[main], by_topic.indices[main], by_topic.data[main]
    number = sparse.csr_array((np.arange(1, len(main) + 1), (topic, source)), shape=by_topic.shape)

    def count(shard: Shard) -> sparse.csr_array:
        pair = look_up(number, whole.topic[shard.tokens], shard.spread(sources.of_page)) - 1
        return tally(pair, corpus.word[shard.tokens], (len(main), len(corpus.vocabulary)))

    counts = total(parallel.each(count, zip(corpus.shards), local=True))
    counts.data[counts.data < 2] = 0
    counts.eliminate_zeros()
    pair = rows_of(counts)
    in_topic = look_up(whole.topic_word, topic[pair], counts.indices)
    evidence = _overuse(counts.data, size[pair], in_topic, whole.topic_tokens[topic[pair]])
    places = ranks_in_rows(with_entries(counts, evidence))
    chosen = np.flatnonzero((places < SOURCE_WORDS) & (evidence >= LEAST_EVIDENCE))
    chosen = chosen[np.lexsort((places[chosen], pair[chosen]))]
    return pl.DataFrame(
        {
            "topic": topic[pair[chosen]].astype(np.int64),
            "source": sources.names.gather(source[pair[chosen]]),
            "word": corpus.vocabulary.gather(counts.indices[chosen]),
            "count": counts.data[chosen],
        }
    )


def _overuse(count: Array, size: Array, all_count: Array, all_size: Array) -> Array:
    """G² for `count` of `size` tokens against the rest of `all_count` of `all_size`; 0 where the rate is no higher."""
    expected = all_count * (size / all_size)
    rest, rest_expected = all_count - count, np.maximum(all_count - expected, 1e-9)
    return 2 * (xlogy(count, count / expected) + xlogy(rest, rest / rest_expected)) * (count > expected)
