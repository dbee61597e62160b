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
from authorless.measure.sources import excess
from authorless.settings import Settings
from authorless.settings.treatment_names import Treatment
from authorless.train import train
from authorless.treat.allowances import Allowances
from authorless.treat.rates import Usage
from authorless.treat.subsample import thin

LADDER = 4, 3, 2, 1.5, 1.2
FIRST_RUNG_SHARE = 0.4  # of the pilot's sweeps; topics have to form before they can be judged
RAMP = -0.05, 0.15  # blame rises from 0 to 1 between these distances from the setting


def guided_rates(corpus: Corpus, column: str, usage: Usage, spared: Array, settings: Settings) -> Array:
    """The stop rate of each entry of `usage`. Those that `spared` marks stay at 0."""
    level, seed = Treatment.named(settings.treat.treatment).level, settings.train.seed
    allowances = Allowances(corpus, usage)
    allowed = np.where(spared, allowances.count, allowances.first())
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
            pilot = pilot and pilot.follow(thinned)
            pilot = train(thinned, replace(pilot_settings, sweeps=round(sweeps)), start=pilot)
            word = positions(corpus.vocabulary, thinned.vocabulary)[usage.word]
            blame = look_up(_blame(pilot, column, level), rows_of(usage.counts), word) * ~spared
            if not blame.any():
                break
            allowed -= blame * np.maximum(allowed - allowances.at(ratio), 0)
            advance(1)
    return allowances.rates(allowed)


def _blame(pilot: State, column: str, level: float) -> sparse.csr_array:
    """Sources by words: the share of a source's tokens of a word that lie in topics where it has too much."""
    corpus, sources = pilot.corpus, pilot.corpus.sources(column)
    scores = excess(pilot.source_topic(sources))
    weights = with_entries(scores, np.interp(scores.data - level, RAMP, (0, 1)))
    weights.eliminate_zeros()
    shape = len(sources), len(corpus.vocabulary)

    def blamed(shard: Shard) -> sparse.csr_array:
        source = shard.spread(sources.of_page)
        weight = look_up(weights, pilot.topic[shard.tokens], source)
        some = weight > 0
        return sparse.csr_array((weight[some], (source[some], corpus.word[shard.tokens][some])), shape=shape)

    sums = total(parallel.each(blamed, zip(corpus.shards), local=True))
    return with_entries(sums, sums.data / look_up(corpus.source_word(column), rows_of(sums), sums.indices))
