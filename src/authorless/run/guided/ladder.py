"""What `guided` concludes from its pilot model.

A source gives itself away through the words that it uses at many times the others' rate, so taking those first
removes the fewest tokens. The pilot therefore steps down a ladder of ratios. At each rung, the words that a source
still puts into topics of its own are held to that ratio, and the pilot goes on with the tokens that are left.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, look_up, positions, rows_of, total, with_entries
from authorless.data.corpus import Corpus, Shard
from authorless.data.state import State
from authorless.measure.coherence import npmi
from authorless.measure.sources import excess
from authorless.runtime import parallel
from authorless.treat.allowances import Allowances
from authorless.treat.rates import Usage

RATIOS = 3, 2, 1.5, 1.2, 1.1
MARGIN = 0.1  # blame rises from 0 to 1 between this far below the setting and this far above it
TOPICS_PER_EXCEPTION = 40
EXCEPTION_KEPT = 0.5  # of its tokens; with all of them, one theme grows into several topics
WIDESPREAD = 0.03, 0.1  # between these shares of too specific topics, the first rung comes to hold for every word


@dataclass(frozen=True)
class Rung:
    """A place on the ladder.

    Attributes:
        number: the index of the ratio that comes next.
        allowed: for each source and word, the tokens that stay.
        least: for each, the tokens that no later rung takes.
        exceptions: for each of the pilot's topics, whether it is taken for a real theme.
    """

    number: int
    allowed: Array
    least: Array
    exceptions: Array

    @property
    def is_last(self) -> bool:
        """Whether nothing more is to be thinned."""
        return self.number == len(RATIOS)


class Ladder:
    """The rungs for one source column. `level` is the highest `excess` that a source may have in a topic."""

    def __init__(self, corpus: Corpus, column: str, usage: Usage, level: float) -> None:
        self.corpus, self.column, self.usage, self.level = corpus, column, usage, level
        self.allowances = Allowances(corpus, usage)

    def top(self, spared: Array, topics: int) -> Rung:
        """Where the pilot starts. The entries of `usage` that `spared` marks are never thinned."""
        least = self.allowances.count * spared
        return Rung(0, np.maximum(self.allowances.first(), least), least, np.zeros(topics, bool))

    def rates(self, rung: Rung) -> Array:
        """The stop rate of each entry of `usage`."""
        return self.allowances.rates(rung.allowed)

    def below(self, rung: Rung, pilot: State) -> Rung:
        """The next rung, given a pilot that was trained on this one's tokens."""
        scores = excess(pilot.source_topic(self.column))
        topic, too_specific = rows_of(scores), (scores > self.level + MARGIN / 2).sum(axis=1) > 0
        suspicion = 0.0
        if rung.number == 0:
            # A short pilot misses the small topics of a long run. The more that it finds, the more it has missed.
            suspicion = float(np.interp(too_specific.mean(), WIDESPREAD, (0, 1)))
            exceptions = _exceptions(replace(pilot), too_specific)  # a copy, whose tables are not kept
            theirs = with_entries(scores, exceptions[topic] * (scores.data > self.level))
            least = np.maximum(rung.least, EXCEPTION_KEPT * (rung.allowed * self._means(pilot, theirs)))
            rung = replace(rung, least=least, exceptions=exceptions)
        if not (too_specific & ~rung.exceptions).any():
            return replace(rung, number=len(RATIOS))
        blame = np.interp(scores.data - self.level, (-MARGIN, MARGIN), (0, 1)) * ~rung.exceptions[topic]
        taken = np.maximum(self._means(pilot, with_entries(scores, blame)), suspicion)
        taken *= np.maximum(rung.allowed - np.maximum(self.allowances.at(RATIOS[rung.number]), rung.least), 0)
        return replace(rung, number=rung.number + 1, allowed=rung.allowed - taken)

    def _means(self, pilot: State, weights: sparse.csr_array) -> Array:
        """For each entry of `usage`, the mean over its tokens of a weight for each topic and source."""
        corpus, sources = pilot.corpus, pilot.corpus.sources(self.column)
        weights = weights.astype(float)
        weights.eliminate_zeros()
        shape = len(sources), len(corpus.vocabulary)

        def weighed(shard: Shard) -> sparse.csr_array:
            source = shard.spread(sources.of_page)
            weight = look_up(weights, pilot.topic[shard.tokens], source)
            some = weight > 0
            return sparse.csr_array((weight[some], (source[some], corpus.word[shard.tokens][some])), shape=shape)

        sums = total(parallel.each(weighed, zip(corpus.shards), local=True))
        means = with_entries(sums, sums.data / look_up(corpus.source_word(self.column), rows_of(sums), sums.indices))
        word = positions(self.corpus.vocabulary, corpus.vocabulary)[self.usage.word]
        return look_up(means, rows_of(self.usage.counts), word)


def _exceptions(pilot: State, too_specific: Array) -> Array:
    """The few most coherent of one source's topics. They are real themes, such as whaling, and get no blame."""
    best = np.argsort(-np.where(too_specific, npmi(pilot), -np.inf), kind="stable")
    return too_specific & np.isin(np.arange(len(best)), best[: len(best) // TOPICS_PER_EXCEPTION])
