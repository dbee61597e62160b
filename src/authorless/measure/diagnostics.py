"""Mallet's diagnostics of topics and their top words, under its names, and with its handling of short topics."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import entr, rel_entr

from authorless.data.arrays import Array, rows_of
from authorless.data.state import State
from authorless.measure.coherence import coherence_terms, topic_pages
from authorless.measure.words import TOP_WORDS, TopWords, exclusivity


@dataclass(frozen=True)
class Diagnostics:
    """A row for each topic, and one for each top word. A value that an empty topic lacks is NaN or infinite."""

    topics: pl.DataFrame
    words: pl.DataFrame


def diagnostics(state: State, top: int = TOP_WORDS) -> Diagnostics:
    """What Mallet writes to its `--diagnostics-file`. With p_w = n_kw / n_k, and logarithms in nats:

    - `uniform_dist` is Σ p_w ln(V p_w), and `corpus_dist` is Σ p_w ln(p_w N / n_w), over all words;
    - `eff_num_words` is 1 / Σ p_w²;
    - `token-doc-diff` is the Jensen-Shannon divergence between the top words' token counts and page counts;
    - `word-length` and `exclusivity` are sums over the top words, divided by `top` even if there are fewer.
    """
    words, counts = TopWords.of(state, top), state.topic_word
    together = topic_pages(state, words)
    pairs = _padded_coherence(state, words, together, top)
    topic_of_entry, pages = rows_of(counts), together[words.topic, words.rank, words.rank]

    def by_topic(values: Array, topic: Array = words.topic) -> Array:
        return np.bincount(topic, values, state.topic_count)

    def distances(p: Array, word: Array) -> dict[str, Array]:
        overall = state.corpus.word_counts[word] / len(state.topic)
        return {"uniform_dist": rel_entr(p, 1 / counts.shape[1]), "corpus_dist": rel_entr(p, overall)}

    p_all, p_top = counts.data / state.topic_tokens[topic_of_entry], words.count / state.topic_tokens[words.topic]
    of_tokens, of_pages = words.count / by_topic(words.count)[words.topic], pages / by_topic(pages)[words.topic]
    middle, spelling = (of_tokens + of_pages) / 2, state.corpus.vocabulary.gather(words.word)
    of_words = {
        "topic": words.topic,
        "word": spelling,
        "rank": words.rank + 1,
        "count": words.count,
        "prob": p_top,
        "cumulative": words.by_topic(p_top, 0.0).cumsum(1)[words.topic, words.rank],
        "docs": pages,
        "word-length": np.array([len(word.encode("utf-16-le")) / 2 for word in spelling]),
        "coherence": pairs.min(2)[words.topic, words.rank],
        **distances(p_top, words.word),
        "token-doc-diff": (rel_entr(of_tokens, middle) + rel_entr(of_pages, middle)) / 2,
        "exclusivity": exclusivity(state, words),
    }
    with np.errstate(divide="ignore", invalid="ignore"):
        entropy, allocation = _over_pages(state)
        of_topics = {
            "id": np.arange(state.topic_count),
            "tokens": state.topic_tokens.astype(float),
            "document_entropy": np.where(state.topic_tokens > 0, entropy, np.nan),
            "word-length": by_topic(of_words["word-length"]) / top,
            "coherence": pairs.sum((1, 2)),
            **{name: by_topic(terms, topic_of_entry) for name, terms in distances(p_all, counts.indices).items()},
            "eff_num_words": 1 / by_topic(p_all**2, topic_of_entry),
            "token-doc-diff": by_topic(of_words["token-doc-diff"]),
            **allocation,
            "exclusivity": by_topic(of_words["exclusivity"]) / top,
        }
    return Diagnostics(pl.DataFrame(of_topics), pl.DataFrame(of_words))


def _padded_coherence(state: State, words: TopWords, together: Array, top: int) -> Array:
    """Topics × ranks × ranks: the term of each pair. Mallet fills a short topic up with the corpus's first word."""
    absent = together.shape[1]  # the rank of a word that is on none of the topic's pages
    filler, first = np.full(state.topic_count, absent), words.word == state.corpus.word[0]
    filler[words.topic[first]] = words.rank[first]
    ranks = np.repeat(filler[:, None], top, axis=1)
    ranks[words.topic, words.rank] = words.rank
    topics = np.arange(state.topic_count)[:, None, None]
    padded = np.pad(together, ((0, 0), (0, 1), (0, 1)))[topics, ranks[:, :, None], ranks[:, None, :]]
    return np.tril(coherence_terms(padded, state.priors.beta), -1)


def _over_pages(state: State) -> tuple[Array, dict[str, Array]]:
    """The entropy of each topic's tokens over pages, and how large it is on the pages that have it."""
    sums = np.sum([_page_sums(state, state.page_topic[shard.pages]) for shard in state.corpus.shards], axis=0)
    entropy, pages, first, above_2, above_30, above_50 = sums
    shares = {
        "rank_1_docs": first / pages,
        "allocation_ratio": above_50 / above_2,
        "allocation_count": above_30 / pages,
    }
    return entropy, shares


def _page_sums(state: State, counts: sparse.csr_array) -> Array:
    topic, page, lengths = counts.indices, rows_of(counts), counts.sum(axis=1)
    # Added in Mallet's order, so that a share of exactly 0.5 falls on the same side.
    theta = (state.priors.alpha[topic] + counts.data) / (np.cumsum(state.priors.alpha)[-1] + lengths[page])
    largest = topic == np.ravel(counts.argmax(axis=1))[page]
    terms = entr(counts.data / state.topic_tokens[topic]), None, largest, theta >= 0.02, theta >= 0.3, theta >= 0.5
    return np.stack([np.bincount(topic, term, state.topic_count) for term in terms])
