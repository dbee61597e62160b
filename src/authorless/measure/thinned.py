"""Topics for the tokens that were thinned, so that they count like any other.

A thinned token of word w on page d takes topic k in proportion to (n_dk + α_k) r_k. For most words r_k is the trained
rate n_kw / n_k. That says little about a word that one source had nearly to itself, such as its own name. There r is
fitted to the pages of that source, as the Poisson regression of the word's count on their trained topic counts.

The words that a source lost also say what the rest of their page is about: "peace" beside "Gaza" is not "peace" beside
"Kashmir". So each page that lost any is then sampled again as a whole, under the fixed topics.
"""

from dataclasses import replace

import numpy as np
import polars as pl

from authorless.data.arrays import Array, allocate, joined, offsets_of, positions
from authorless.data.corpus import Corpus, Shard, Sources, shards_of
from authorless.data.fates import Fate, is_kept, is_thinned
from authorless.data.state import State
from authorless.runtime import parallel
from authorless.train.inference.sampling import infer_topics

SWEEPS = 6


def unthinned(corpus: Corpus) -> Corpus:
    """The corpus with the thinned tokens of its trained pages put back. Its own words keep their numbers."""
    prepared, fate = corpus.prepared, allocate(len(corpus.fate), np.uint8)
    returns = np.zeros(len(prepared.vocabulary), bool)
    for shard in prepared.shards:
        back = is_thinned(corpus.fate[shard.tokens]) & shard.spread(corpus.lengths > 0)
        fate[shard.tokens] = corpus.fate[shard.tokens] * ~back
        returns[prepared.word[shard.tokens][back]] = True
    lost = returns & (corpus.renamed < 0)
    vocabulary = pl.concat([corpus.vocabulary, prepared.vocabulary.filter(lost)]).unique(maintain_order=True)
    renamed = corpus.renamed.copy()
    renamed[lost] = positions(prepared.vocabulary.filter(lost), vocabulary)
    return prepared.derive(fate, renamed, vocabulary)


def with_thinned_tokens(state: State, seed: int = 0, topic: Array | None = None) -> State:
    """The state on the `unthinned` corpus, with a topic for each token.

    Args:
        topic: the topics of an earlier result, to save drawing them again.
    """
    trained = state.corpus
    if not any(is_thinned(trained.fate[shard.tokens]).any() for shard in trained.prepared.shards):
        return state
    corpus, priors = unthinned(trained), state.priors
    if priors.keywords is not None:
        keywords = priors.keywords.copy()
        keywords.resize(state.topic_count, len(corpus.vocabulary))
        priors = replace(priors, keywords=keywords)
    if topic is None:
        drawn = State(corpus, _topics(state, corpus, seed), priors)
        topic = _read_again(drawn, trained.count_fate(Fate.THINNED) > 0, seed)
    return State(corpus, topic, priors, state.history)


def _read_again(whole: State, pages: Array, seed: int) -> Array:
    """The topics after a few more sweeps over the pages that a mask chooses, under the state's fixed φ."""
    if not pages.any():
        return whole.topic

    def swept(shard: Shard) -> Array:
        topic, chosen = whole.topic[shard.tokens].copy(), shard.spread(pages)
        word, offsets = whole.corpus.word[shard.tokens][chosen], offsets_of(shard.lengths[pages[shard.pages]])
        topic[chosen] = infer_topics(whole, word, offsets, seed=seed, sweeps=SWEEPS - 1, start=topic[chosen])
        return topic

    return joined(map(swept, whole.corpus.shards), len(whole.topic), np.uint16)


def _topics(state: State, corpus: Corpus, seed: int) -> Array:
    from authorless.measure.thinned_kernels import BY_FREQUENCY, BY_SOURCE

    trained, topic = state.corpus, allocate(len(corpus.word), np.uint16)
    for whole, own in corpus.beside_prepared():
        fate, part = trained.fate[whole.tokens][is_kept(corpus.fate[whole.tokens])], topic[own.tokens]
        part[:] = np.where(fate == np.uint8(Fate.THINNED), np.uint16(BY_SOURCE), np.uint16(BY_FREQUENCY))
        part[is_kept(fate)] = state.topic[trained.offsets[own.pages.start] : trained.offsets[own.pages.stop]]
    _draw_missing(state, corpus, topic, seed)
    return topic


def _draw_missing(state: State, corpus: Corpus, topic: Array, seed: int) -> None:
    from authorless.measure import thinned_kernels as kernels

    # Pages without a source count as one more source.
    known = corpus.sources()
    sources = Sources(pl.Series(range(len(known) + 1)), known.of_document + 1, known.of_page + 1)
    missing = corpus.word_counts.copy()
    missing[: len(state.corpus.vocabulary)] -= state.corpus.word_counts
    starts = offsets_of(missing)
    token, page = allocate(starts[-1], np.int64), allocate(starts[-1], np.int32)
    by_source = np.argsort(sources.of_page, kind="stable")
    kernels.sort_by_word(corpus.word, corpus.offsets, topic, by_source, starts[:-1].copy(), token, page)
    word_topic = state.topic_word.T.tocsr()
    word_topic.resize(len(missing), state.topic_count)
    words, pages, of_sources = map(kernels.TopicCounts.of, (word_topic, state.page_topic, state.source_topic(sources)))
    sizes = state.topic_tokens.astype(float), sources.sum(corpus.lengths > 0)
    model = kernels.Trained(
        words, pages, of_sources, *sizes, state.priors.alpha.astype(float), sources.of_page.astype(np.int32)
    )
    shared = starts, token, page, model, np.uint64(seed), topic
    calls = ((words.pages.start, words.pages.stop, *shared) for words in shards_of(starts))
    for _ in parallel.each(kernels.draw_words, calls, local=True):
        pass
