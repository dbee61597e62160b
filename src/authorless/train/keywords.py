"""Keyword topics: the first topics have fixed pseudo-counts s_kw of their keywords, which never move."""

from collections.abc import Mapping

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, offsets_of
from authorless.data.corpus import Corpus, Shard
from authorless.data.priors import Priors
from authorless.runtime.errors import UserError
from authorless.settings import TrainSettings

TOPIC_SHARE = 0.1
LEAST_WEIGHT, MOST_WEIGHT = 0.5, 2.0
DOUBT = 4


def pseudo_counts(corpus: Corpus, settings: TrainSettings) -> sparse.csr_array | None:
    """s_kw = weight_k · n_w, shared among the topics that list w. A keyword that the corpus lacks is passed over.

    The weight makes s_k `TOPIC_SHARE` of a topic's mean size, within its bounds. With less, a topic drifts away from
    rare keywords. With more, other words cannot compete, and it shrinks to the list itself.
    """
    if (keywords := settings.keywords) is None:
        return None
    if not isinstance(keywords, Mapping) or len(keywords) > settings.topic_count:
        raise UserError("`train` takes keywords as a mapping from labels to words, with no more labels than topics.")
    listed = np.zeros((0, 2), np.int64)
    for topic, words in enumerate(keywords.values()):
        word = np.setdiff1d(corpus.index_of(pl.Series(list(words), dtype=pl.String)), -1)
        listed = np.vstack([listed, np.column_stack([np.full(len(word), topic), word])])
    rows, columns = listed.T
    tokens = corpus.word_counts[columns] / np.bincount(columns)[columns]
    weight = TOPIC_SHARE * len(corpus.word) / settings.topic_count / np.maximum(np.bincount(rows, tokens)[rows], 1)
    counts = np.ceil(np.clip(weight, LEAST_WEIGHT, MOST_WEIGHT) * tokens).astype(np.int64)
    return sparse.csr_array((counts, (rows, columns)), shape=(settings.topic_count, len(corpus.vocabulary)))


def first_topics(word: Array, shard: Shard, uniform: Array, priors: Priors) -> Array:
    """A random topic for each token of a shard, given a number in [0, 1) for each.

    A keyword takes one of the topics that list it. Of the other tokens on a page with c keywords, c / (c + `DOUBT`)
    follow one of those, and the rest go to free topics. A keyword topic thus starts from the pages that are about it.
    """
    if priors.keywords is None:
        return (uniform * priors.topic_count).astype(np.uint16)
    by_word, free = priors.keywords.tocsc(), np.flatnonzero(np.diff(priors.keywords.indptr) == 0)
    choices = np.diff(by_word.indptr)[word]
    is_keyword, page = choices > 0, shard.page_of_token()
    own = by_word.indices[(by_word.indptr[word] + (uniform * choices).astype(int))[is_keyword]]
    on_page = shard.count(is_keyword)
    followed, rest = np.divmod(uniform * (on_page + DOUBT)[page], 1)
    free = free if len(free) else np.arange(priors.topic_count)
    topic, follows = free[(rest * len(free)).astype(int)].astype(np.uint16), followed < on_page[page]
    topic[follows] = own[offsets_of(on_page)[page[follows]] + followed[follows].astype(int)]
    topic[is_keyword] = own
    return topic
