"""Do a topic's top words occur together? Mallet's coherence, and NPMI."""

from functools import reduce

import numpy as np

from authorless.data.arrays import Array, positions
from authorless.data.corpus import Corpus, Shard
from authorless.data.fates import Fate, is_kept, is_thinned
from authorless.data.state import State
from authorless.measure.words import TOP_WORDS, TopWords
from authorless.runtime import parallel


def _pages_shared(item: Array, page: Array, groups: Array) -> Array:
    """For each group of items, how many pages hold each two of them: groups × items × items.

    `item` and `page` describe tokens; an item of −1 stands for none, among tokens and in groups.
    """
    item, page = item[item >= 0], page[item >= 0]
    # A bit for each item and page. The last row stays empty, for the −1s in the groups.
    bits = np.zeros((groups.max(initial=-1) + 2, page.max(initial=0) // 64 + 1), np.uint64)
    np.bitwise_or.at(
        bits.reshape(-1), item * np.int64(bits.shape[1]) + page // 64, np.uint64(1) << (page % 64).astype("u8")
    )
    return np.stack([np.bitwise_count(bits[group, None] & bits[group]).sum(2, np.int64) for group in groups])


def _pairs(top: TopWords) -> Array:
    """Topics × ranks × ranks: true for each pair of a top word and a higher-ranked one."""
    present = top.by_topic(top.word) >= 0
    return np.tril(present[:, :, None] & present[:, None, :], -1)


def topic_pages(state: State, words: TopWords) -> Array:
    """D_k(w_i, w_j): on how many pages two top words both have a token assigned to their topic."""
    groups = words.by_topic(np.arange(len(words.word)))

    def count(topic: Array, word: Array, page: Array) -> Array:
        return _pages_shared(words.find(topic, word), page, groups)

    calls = ((state.topic[s.tokens], state.corpus.word[s.tokens], s.page_of_token()) for s in state.corpus.shards)
    return reduce(np.add, parallel.each(count, calls, local=True))


def coherence_terms(together: Array, beta: float) -> Array:
    """ln((D_k(w_i, w_j) + β) / (D_k(w_j) + β)), from the counts of `topic_pages`."""
    return np.log((together + beta) / (np.einsum("kjj->kj", together)[:, None, :] + beta))


def coherence(state: State, top: int = TOP_WORDS) -> Array:
    """Mallet's coherence of each topic: the sum of `coherence_terms` over all pairs in which w_j ranks higher.

    This is what Mallet computes for the paper's Eq. 6, except that a topic with few words is not padded.
    An empty topic scores NaN.
    """
    words = TopWords.of(state, top)
    terms = coherence_terms(topic_pages(state, words), state.priors.beta)
    return np.where(state.topic_tokens > 0, terms.sum((1, 2), where=_pairs(words)), np.nan)


def unthinned_tokens(corpus: Corpus, shard: Shard) -> tuple[Array, Array]:
    """Each token's word and page in a shard of the prepared corpus, thinned ones too; −1 for a word that is gone."""
    fate, page = corpus.fate[shard.tokens], shard.page_of_token()
    in_training = shard.count(is_kept(fate) | is_thinned(fate)) > 0
    counted = in_training[page] & (fate != np.uint8(Fate.STOPPED)) & (fate != np.uint8(Fate.DUPLICATE))
    return corpus.renamed[corpus.prepared.word[shard.tokens][counted]], page[counted]


def normalised_pmi(both: Array) -> Array:
    """ln(P(a,b) / (P(a) P(b))) / −ln P(a,b), from square tables of P(a,b): −1 where that is 0, and 1 where it is 1."""
    alone = np.einsum("...jj->...j", both)
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.log(both / (alone[..., :, None] * alone[..., None, :])) / -np.log(both)
    scores[both == 0], scores[both == 1] = -1, 1
    return scores


def npmi(state: State, top: int = TOP_WORDS, reference: Corpus | None = None) -> Array:
    """Each topic's mean, over pairs of top words, of ln(P(a,b) / (P(a) P(b))) / −ln P(a,b), from −1 to 1.

    P is a share of pages: those of `reference`, or else of the model's own text before subsampling, so that
    treatments are scored alike. A pair that never meets scores −1, also where the reference lacks one of the words;
    a pair on every page scores 1. A topic of one word scores 0, and an empty one NaN.
    """
    words = TopWords.of(state, top)
    distinct, item_of_top = np.unique(words.word, return_inverse=True)
    item_of_word = np.full(len(state.corpus.vocabulary) + 1, -1, np.int32)
    item_of_word[distinct] = np.arange(len(distinct))
    if reference is not None:
        item_of_word = item_of_word[np.append(positions(reference.vocabulary, state.corpus.vocabulary), -1)]
    groups = words.by_topic(item_of_top)

    corpus = reference or state.corpus

    def count(shard: Shard) -> tuple[Array, int]:
        word, page = unthinned_tokens(corpus, shard)
        return _pages_shared(item_of_word[word], page, groups), int(np.count_nonzero(np.bincount(page)))

    together, pages = np.zeros((*groups.shape, groups.shape[1])), 0
    for shared, used in parallel.each(count, zip(corpus.prepared.shards), local=True):
        together += shared
        pages += used
    scores = normalised_pmi(together / max(pages, 1))
    pairs = _pairs(words)
    means = scores.sum((1, 2), where=pairs) / np.maximum(pairs.sum((1, 2)), 1)
    return np.where(state.topic_tokens > 0, means, np.nan)
