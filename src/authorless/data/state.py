"""A trained state: a corpus, a topic for each token, and the priors. Every count derives from these."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, joined, tally, total
from authorless.data.corpus import Corpus, Sources
from authorless.data.fates import kept_topics
from authorless.runtime import parallel


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """The topic of every token, with the priors.

    Attributes:
        topic: uint16, for each token of `corpus`.
        alpha: each topic's α; their number is the number of topics.
        beta: β, for each word.
        sweeps: how many sweeps led here.
        trace: (sweep, log likelihood per token) at intervals along the way.
        carry: whatever else the sampler needs to go on bit for bit.
    """

    corpus: Corpus
    topic: Array
    alpha: Array
    beta: float
    sweeps: int = 0
    trace: tuple[tuple[int, float], ...] = ()
    carry: Mapping[str, Array] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<State: {self.topic_count} topics after {self.sweeps} sweeps, {len(self.topic):,} tokens>"

    @property
    def topic_count(self) -> int:
        """K."""
        return len(self.alpha)

    @cached_property
    def topic_word(self) -> sparse.csr_array:
        """n_kw, as a sparse table with a row for each topic."""
        shape = self.topic_count, len(self.corpus.vocabulary)
        calls = ((self.topic[shard.tokens], self.corpus.word[shard.tokens], shape) for shard in self.corpus.shards)
        return total(parallel.each(tally, calls, local=True))

    @cached_property
    def page_topic(self) -> sparse.csr_array:
        """n_dk, as a sparse table with a row for each page."""
        return self.corpus.by_page(self.topic, self.topic_count)

    @cached_property
    def topic_tokens(self) -> Array:
        """n_k."""
        return self.topic_word.sum(axis=1)

    def source_topic(self, column: str | Sources = "source") -> sparse.csr_array:
        """Counts of each topic in each source, as a sparse table."""
        sources = self.corpus.sources(column) if isinstance(column, str) else column
        shape = len(sources), self.topic_count
        calls = ((shard.spread(sources.of_page), self.topic[shard.tokens], shape) for shard in self.corpus.shards)
        return total(parallel.each(tally, calls, local=True))

    def phi(self) -> Array:
        """φ_kw = (n_kw + β) / (n_k + Vβ), as a dense table."""
        return (self.topic_word.toarray() + self.beta) / (
            self.topic_tokens[:, None] + len(self.corpus.vocabulary) * self.beta
        )

    def theta(self) -> Array:
        """θ_dk = (n_dk + α_k) / (n_d + Σα) of the trained tokens, as a dense table."""
        return (self.page_topic.toarray() + self.alpha) / (self.corpus.lengths[:, None] + self.alpha.sum())

    def sha256(self) -> str:
        """A digest of the topics in corpus order, as little-endian 16-bit numbers."""
        return hashlib.sha256(np.ascontiguousarray(self.topic, "<u2").data).hexdigest()

    def follow(self, corpus: Corpus) -> "State":
        """Put the topics on another treatment of the same prepared corpus, which may lack tokens but add none."""
        calls = (
            (self.corpus.fate[whole.tokens], corpus.fate[whole.tokens], self.topic[own.tokens])
            for whole, own in self.corpus.beside_prepared()
        )
        topic = joined(parallel.each(kept_topics, calls), len(corpus.word), np.uint16)
        return replace(self, corpus=corpus, topic=topic, carry={})
