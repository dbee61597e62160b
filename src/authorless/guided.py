"""The `guided` treatment: thin names, train a short pilot, and thin further only what formed source-specific topics.

A source gives itself away through the words that it uses at many times the others' rate, so taking those first
removes the fewest tokens. The pilot therefore steps down a ladder of ratios. At each rung, the words that a source
still puts into topics of its own are held to that ratio, and the pilot goes on with the tokens that are left.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from authorless import parallel, progress
from authorless.data.arrays import Array, look_up, positions, rows_of, total, with_entries
from authorless.data.corpus import Corpus, Shard
from authorless.data.state import State
from authorless.measure.coherence import npmi
from authorless.measure.sources import excess
from authorless.memory import require_memory
from authorless.settings import Settings
from authorless.settings.treatment_names import Treatment
from authorless.train import train
from authorless.treat.allowances import Allowances
from authorless.treat.rates import Usage
from authorless.treat.subsample import thin

LADDER = 3, 2, 1.5, 1.2, 1.1
FIRST_RUNG_SHARE = 0.4  # of the pilot's sweeps; topics have to form before they can be judged
MARGIN = 0.1  # blame rises from 0 to 1 between this far below the setting and this far above it
TOPICS_PER_EXCEPTION = 40
EXCEPTION_KEPT = 0.5  # of its tokens; with all of them, one theme grows into several topics
WIDESPREAD = 0.03, 0.1  # between these shares of too specific topics, the first rung comes to hold for every word


def guided_rates(corpus: Corpus, column: str, usage: Usage, spared: Array, settings: Settings) -> Array:
    """The stop rate of each entry of `usage`. Those that `spared` marks stay at 0."""
    level, seed = Treatment.named(settings.treat.treatment).level, settings.train.seed
    require_memory(corpus, settings.train)
    allowances = Allowances(corpus, usage)
    least = allowances.count * spared
    allowed = np.maximum(allowances.first(), least)
    # Priors that adapt early and often let a short pilot find the small topics of a long run.
    pilot_settings = replace(settings.train, seed=seed ^ 1 << 62, burn_in=10, optimize_interval=5)
    stops = np.linspace(FIRST_RUNG_SHARE, 1, len(LADDER)) * settings.treat.pilot_sweeps
    pilot: State | None = None
    with progress.task("Guiding the treatment with a pilot model", len(LADDER)) as advance:
        for ratio, sweeps in zip(LADDER, stops, strict=True):
            # The same seed drops the same tokens at the same rate, so each rung's tokens are among the last one's.
            thinned = thin(corpus, column, usage, allowances.rates(allowed), seed)
            if not len(thinned.word) or not settings.treat.pilot_sweeps:
                break
            pilot = pilot and pilot.follow(thinned)  # which lets go of the last rung's tokens before training
            pilot = train(thinned, replace(pilot_settings, sweeps=round(sweeps)), start=pilot)
            scores = excess(pilot.source_topic(column))
            too_specific = (scores > level + MARGIN / 2).sum(axis=1) > 0
            entries = rows_of(usage.counts), positions(corpus.vocabulary, thinned.vocabulary)[usage.word]
            # A short pilot misses the small topics of a long run. The more that it finds, the more it has missed.
            suspicion = 0.0
            if ratio == LADDER[0]:
                suspicion = float(np.interp(too_specific.mean(), WIDESPREAD, (0, 1)))
                exceptions = _exceptions(replace(pilot), too_specific)  # a copy, whose tables are not kept
                theirs = with_entries(scores, exceptions[rows_of(scores)] * (scores.data > level))
                in_exceptions = allowed * look_up(_word_means(pilot, column, theirs), *entries)
                least = np.maximum(least, EXCEPTION_KEPT * in_exceptions)
                del in_exceptions
            if not (too_specific & ~exceptions).any():
                break
            blame = np.interp(scores.data - level, (-MARGIN, MARGIN), (0, 1)) * ~exceptions[rows_of(scores)]
            blamed = look_up(_word_means(pilot, column, with_entries(scores, blame)), *entries)
            allowed -= np.maximum(blamed, suspicion) * np.maximum(allowed - np.maximum(allowances.at(ratio), least), 0)
            del entries, blamed  # each is as large as `usage`, and the next rung needs the room
            advance(1)
    return allowances.rates(allowed)


def _exceptions(pilot: State, too_specific: Array) -> Array:
    """The few most coherent of one source's topics. They are real themes, such as whaling, and get no blame."""
    best = np.argsort(-np.where(too_specific, npmi(pilot), -np.inf), kind="stable")
    return too_specific & np.isin(np.arange(len(best)), best[: len(best) // TOPICS_PER_EXCEPTION])


def _word_means(pilot: State, column: str, weights: sparse.csr_array) -> sparse.csr_array:
    """Sources by words: the mean, over a source's tokens of a word, of a weight for each topic and source."""
    corpus, sources = pilot.corpus, pilot.corpus.sources(column)
    weights = weights.astype(float)
    weights.eliminate_zeros()
    shape = len(sources), len(corpus.vocabulary)

    def weighed(shard: Shard) -> sparse.csr_array:
        source = shard.spread(sources.of_page)
        weight = look_up(weights, pilot.topic[shard.tokens], source)
        some = weight > 0
        return sparse.csr_array((weight[some], (source[some], corpus.word[shard.tokens][some])), shape=shape)

    sums = total(parallel.each(weighed, zip(corpus.shards), local=True))
    return with_entries(sums, sums.data / look_up(corpus.source_word(column), rows_of(sums), sums.indices))
