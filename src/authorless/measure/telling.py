"""The words by which a topic is shown, and those in which its sources differ."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import xlogy

from authorless.data.arrays import Array, look_up, ranks_in_rows, rows_of, tally, total, with_entries
from authorless.data.corpus import Corpus, Shard
from authorless.data.state import State
from authorless.measure.coherence import normalised_pmi, unthinned_tokens
from authorless.measure.sources import SOURCE_SPECIFIC, specificity
from authorless.measure.words import TOP_WORDS, TopWords
from authorless.runtime import parallel

FIRST_WORDS, CANDIDATES = 10, 40
LEAST_MASS = 0.55  # of the tokens that the ten most probable words hold
WEIGHTS = 0.7, 0.8, 0.9, 1.0  # λ
RELEVANCE = 0.02  # in NPMI, the worth of being e times as relevant
LEAST_PAGES = 3  # on which two words must meet for their NPMI to count
MOST_TOKENS = 3_000_000  # a larger corpus is read in a sample of its pages

MAIN_SOURCES, SOURCE_WORDS = 10, 10
LEAST_EVIDENCE = 10.83  # G² at p = 0.001


@dataclass(frozen=True)
class Telling:
    """Each topic's 20 most telling words, and the `cohesion` of its first ten: their mean NPMI across sources.

    The candidates are a topic's 40 most relevant words, by n_kw / n_w^(1 − λ) (Sievert and Shirley 2014). The first ten
    are those that go together best in different sources, which one book's names do not. They always hold over half as
    many of the topic's tokens as its ten most probable words, so rare words never stand for it. A topic of one source
    is shown by relevance alone.
    """

    words: TopWords
    cohesion: Array

    @classmethod
    def of(cls, state: State) -> "Telling":
        """Choose the words of a state's topics."""
        counts, quarters = state.topic_word, _quarters(state.corpus)
        lists, cohesion = [], np.full(state.topic_count, np.nan)
        one_source = specificity(state) > SOURCE_SPECIFIC
        for topic, (start, end) in enumerate(pairwise(counts.indptr)):
            count, word = counts.data[start:end], counts.indices[start:end]
            least = LEAST_MASS * np.sort(count)[-FIRST_WORDS:].sum()
            best, relevance = _most_relevant(count, state.corpus.word_counts[word], least)
            first = np.arange(len(best))[:FIRST_WORDS]
            if len(best) > 1:
                together = _across_sources(*quarters, word[best])
                if not one_source[topic]:
                    first = _closest(together, relevance, count[best], least)
                cohesion[topic] = together[np.ix_(first, first)].sum() / (len(first) * (len(first) - 1))
            lists.append(start + np.concatenate([best[first], np.delete(best, first)])[:TOP_WORDS])
        return cls(TopWords.listed(counts, lists), cohesion)


def _most_relevant(count: Array, overall: Array, least: float) -> tuple[Array, Array]:
    """The candidates' places and log relevance, best first, at the lowest λ whose first ten hold `least` tokens."""
    for weight in WEIGHTS:
        relevance = np.log(count) - (1 - weight) * np.log(overall)
        # Ties go to the later word, or a repeated passage would be spelled out as its topic's words.
        best = np.argsort(relevance, kind="stable")[::-1][:CANDIDATES]
        if count[best[:FIRST_WORDS]].sum() >= least:
            break
    return best, relevance[best]


def _quarters(corpus: Corpus) -> tuple[sparse.csc_array, Array]:
    """Which words stand on which pages, thinned ones too, in four blocks that share no source; and each one's pages.

    The blocks lie along the table's diagonal. With too few sources they share no document, or at least no page.
    """
    for unit in corpus.sources().of_page + 1, corpus.page_document, np.arange(corpus.page_count):
        sizes = np.bincount(unit, corpus.lengths)
        if np.count_nonzero(sizes) >= 4 and sizes.max() < sizes.sum() / 2:
            break
    # Dealt out by size, to and fro, so that the quarters come out about even.
    quarter = np.array([0, 1, 2, 3, 3, 2, 1, 0])[np.argsort(np.argsort(-sizes, kind="stable")) % 8][unit]
    read = (np.arange(corpus.page_count) % (len(corpus.word) // MOST_TOKENS + 1) == 0) & (corpus.lengths > 0)

    def present(shard: Shard) -> sparse.csr_array:
        word, page = unthinned_tokens(corpus, shard)
        chosen = read[shard.pages][page] & (word >= 0)
        return tally(page[chosen], word[chosen], (len(shard.lengths), len(corpus.vocabulary))).astype(bool)

    pages = sparse.vstack(list(parallel.each(present, zip(corpus.prepared.shards), local=True)), format="csr")
    tables = [pages[np.flatnonzero(read & (quarter == number))] for number in range(4)]
    return sparse.block_diag(tables, format="csc"), np.array([table.shape[0] for table in tables])


def _across_sources(quarters: sparse.csc_array, pages: Array, words: Array) -> Array:
    """The NPMI of each two words in the half of the corpus where it is lower, as a mean over three ways to halve it."""
    table = quarters[:, (np.arange(4)[:, None] * (quarters.shape[1] // 4) + words).ravel()].astype(np.int32)
    shared = np.einsum("qiqj->qij", (table.T @ table).toarray().reshape(4, len(words), 4, len(words)))
    halves = np.array([[[0, 1], [2, 3]], [[0, 2], [1, 3]], [[0, 3], [1, 2]]])
    shared, pages = shared[halves].sum(axis=2), pages[halves].sum(axis=2)
    scores = np.where(shared >= LEAST_PAGES, normalised_pmi(shared / np.maximum(pages, 1)[..., None, None]), 0)
    return scores.min(axis=1).mean(axis=0) * ~np.eye(len(words), dtype=bool)


def _closest(together: Array, relevance: Array, count: Array, least: float) -> Array:
    """Leave out the candidate that fits the others worst, again and again, so long as ten can hold `least` tokens."""
    left = np.arange(len(count))
    while len(left) > FIRST_WORDS:
        fit = together[np.ix_(left, left)].mean(axis=1) + RELEVANCE * relevance[left]
        *largest, next_largest = np.sort(count[left])[::-1][: FIRST_WORDS + 1]
        needed = sum(largest) - np.maximum(count[left] - next_largest, 0) < least
        left = np.delete(left, np.argmin(np.where(needed, np.inf, fit)))
    return left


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
