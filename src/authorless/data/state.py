"""A trained state: a corpus, a topic for each token, and the priors. Every count derives from these."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, joined, tally, total
from authorless.data.corpus import Corpus, Sources
from authorless.data.fates import kept_topics
from authorless.data.priors import Priors
from authorless.runtime import parallel
from authorless.runtime.errors import UserError

Stop = Literal["asked", "settled", "limit"]


@dataclass(frozen=True)
class History:
    """What the sampler has done to reach a state.

    Attributes:
        sweeps: how many sweeps it has made.
        trace: (sweep, log likelihood per token) at intervals along the way.
        updates: how many times the priors have been optimised.
        changed_at: how many sweeps had been made when the tokens or their topics last changed in any other way.
        stop: why training ended: after the sweeps that were `asked` for, because the model had `settled`, or at the
            `limit` before it had. None while it goes on, and where it is not known.
        pilot_sweeps: those of the pilot model that this one began as. They do not count among `sweeps`.
    """

    sweeps: int = 0
    trace: tuple[tuple[int, float], ...] = ()
    updates: int = 0
    changed_at: int = 0
    stop: Stop | None = None
    pilot_sweeps: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.trace, tuple):  # as it comes from JSON
            object.__setattr__(self, "trace", tuple((int(sweep), float(value)) for sweep, value in self.trace))
        counts_fit = (
            0 <= self.updates <= self.all_sweeps and self.pilot_sweeps >= 0 and 0 <= self.changed_at <= self.sweeps
        )
        if not counts_fit or self.stop not in (None, *get_args(Stop)):
            raise UserError("The record of a model's sweeps is invalid.")

    @property
    def all_sweeps(self) -> int:
        """The pilot's sweeps and the model's own."""
        return self.pilot_sweeps + self.sweeps

    def after_pilot(self) -> "History":
        """The history of a model that starts where this one, its pilot, ends."""
        return History(updates=self.updates, pilot_sweeps=self.all_sweeps)

    def changed(self) -> "History":
        """The history once tokens have been dropped, renamed or moved to other topics."""
        return replace(self, changed_at=self.sweeps)


@dataclass(frozen=True, eq=False, repr=False)
class State:
    """The topic of every token, with the priors.

    Attributes:
        topic: uint16, for each token of `corpus`.
        carry: whatever else the sampler needs to go on bit for bit.
    """

    corpus: Corpus
    topic: Array
    priors: Priors
    history: History = History()
    carry: Mapping[str, Array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        topic, keywords = self.topic, self.priors.keywords
        if topic.shape != self.corpus.word.shape:
            raise UserError(f"{topic.size:,} tokens have a topic, but the corpus has {len(self.corpus.word):,}.")
        is_whole = topic.dtype.kind == "u" or (topic.dtype.kind == "i" and topic.min(initial=0) >= 0)
        if not is_whole or topic.max(initial=0) >= self.topic_count:
            raise UserError(f"Each token's topic must be a whole number from 0 to {self.topic_count - 1}.")
        if keywords is not None and keywords.shape[1] != len(self.corpus.vocabulary):
            raise UserError("The keywords' priors belong to another vocabulary than the corpus's.")

    def __repr__(self) -> str:
        return f"<State: {self.topic_count} topics after {self.sweeps} sweeps, {len(self.topic):,} tokens>"

    @property
    def topic_count(self) -> int:
        """K."""
        return self.priors.topic_count

    @property
    def alpha(self) -> Array:
        """Each topic's α."""
        return self.priors.alpha

    @property
    def beta(self) -> float:
        """β."""
        return self.priors.beta

    @property
    def sweeps(self) -> int:
        """How many sweeps led here."""
        return self.history.sweeps

    @property
    def trace(self) -> tuple[tuple[int, float], ...]:
        """(sweep, log likelihood per token) at intervals along the way."""
        return self.history.trace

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
        """φ_kw, the probability of each word in each topic, as a dense table."""
        return self.priors.phi(self.topic_word)

    def theta(self) -> Array:
        """θ_dk, the share of each topic in each page's trained tokens, as a dense table."""
        return self.priors.theta(self.page_topic)

    def sha256(self) -> str:
        """A digest of the topics in corpus order, as little-endian 16-bit numbers."""
        return hashlib.sha256(np.ascontiguousarray(self.topic, "<u2").data).hexdigest()

    def follow(self, corpus: Corpus) -> "State":
        """Put the topics on another treatment of the same prepared corpus, which may lack tokens but add none."""
        if not np.array_equal(corpus.prepared.offsets, self.corpus.prepared.offsets) or not (
            corpus.prepared.vocabulary.equals(self.corpus.prepared.vocabulary)
        ):
            raise UserError("A model can follow only a treatment of its own corpus, and this is another corpus.")
        calls = (
            (self.corpus.fate[whole.tokens], corpus.fate[whole.tokens], self.topic[own.tokens])
            for whole, own in self.corpus.beside_prepared()
        )
        parts = parallel.each(kept_topics, calls)
        topic = joined(_without_gaps(parts, len(corpus.word)), len(corpus.word), np.uint16)
        priors = replace(self.priors, keywords=_renamed(self.priors.keywords, self.corpus, corpus))
        return State(corpus, topic, priors, self.history.changed())


def _without_gaps(parts: Iterable[Array], tokens: int) -> Iterator[Array]:
    """Pass on the topics that a corpus takes over, and refuse it if they are fewer than its tokens."""
    for part in parts:
        tokens -= len(part)
        yield part
    if tokens:
        raise UserError(
            f"This corpus has {tokens:,} tokens that the model was not trained on, and so has no topics for. "
            "Follow a treatment of `state.corpus`, or infer the topics of the other tokens."
        )


def _renamed(keywords: sparse.csr_array | None, before: Corpus, after: Corpus) -> sparse.csr_array | None:
    """Move the keywords' pseudo-counts to another vocabulary. A word that splits shares them out by frequency."""
    if keywords is None:
        return None
    kept = np.flatnonzero((before.renamed >= 0) & (after.renamed >= 0))
    old, new, counts = before.renamed[kept], after.renamed[kept], before.prepared.word_counts[kept]
    share = counts / np.maximum(np.bincount(old, counts), 1)[old]
    moves = sparse.csr_array((share, (old, new)), shape=(len(before.vocabulary), len(after.vocabulary)))
    return (keywords @ moves).rint().astype(np.int64)
