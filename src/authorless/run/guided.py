"""The `guided` treatment: thin what would give sources topics of their own, and nothing where there is no such danger.

Names go first, if the sources have many words to themselves. A pilot model then trains, and is looked at a few times.
Each time, the words that a source has put into topics of its own are thinned further, and the pilot goes on with the
tokens that are left. In the end it becomes the model itself, so none of its sweeps is wasted.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, look_up, positions, rows_of, total, with_entries
from authorless.data.corpus import Corpus, Shard
from authorless.data.state import State
from authorless.measure.sources import excess
from authorless.run.checkpoints import Checkpoints, Save
from authorless.run.job import Job, timing
from authorless.run.memory import require_memory
from authorless.runtime import parallel, progress
from authorless.settings.treatment_names import Treatment
from authorless.train import train
from authorless.treat.rates import FREE_TOKENS, Usage, private
from authorless.treat.subsample import NO_RATES, combined, comparable_columns, thin

# At each step a word is thinned to so many times the other sources' rate, and no further. A source gives itself away
# by the words that it uses at many times that rate, so taking those first costs the fewest tokens.
RATIOS = 3, 4, 2.5, 1.8, 1.4
# The two signs that a corpus has the problem:
MANY_PRIVATE = 0.005  # this share of its tokens are private names,
WIDESPREAD = 0.12  # or this share are in topics of one source


def guided(job: Job, protected: Array | None, save: Save | None = None) -> Job:
    """The job with its corpus thinned, its stop rates, and the pilot as its state, from wherever the pilot stands.

    Args:
        protected: marks the words of the prepared corpus to spare.
        save: gets checkpoints. Their `pilot` holds the number of the next look.
    """
    if job.rates is None:
        job = _thinned(replace(job, rates=NO_RATES, pilot={}), protected, 0)
    if not job.settings.treat.pilot_sweeps or not len(job.corpus.word):
        return job
    require_memory(job.corpus, job.settings.train)
    looks = range(int(job.pilot["look"][0]) if job.pilot else 1, len(RATIOS))
    with progress.task("Guiding the treatment with a pilot model", len(looks)) as advance:
        for look in looks:
            job = _piloted(replace(job, pilot={"look": np.array([look])}), (look + 1) / len(RATIOS), save)
            job = _thinned(job, protected, look)
            advance(1)
    return replace(job, pilot={}, state=replace(job.trained, history=job.trained.history.after_pilot(), carry={}))


def _piloted(job: Job, share: float, save: Save | None) -> Job:
    """Train the pilot up to a share of its sweeps."""
    settings = replace(job.settings.train, sweeps=round(share * job.settings.treat.pilot_sweeps))
    checkpoints, seconds = Checkpoints(job, "state", "pilot", save), dict(job.seconds)
    with timing(seconds, "pilot"):
        state = train(job.corpus, settings, start=job.state, checkpoint=checkpoints.offer)
    return replace(job, state=state, seconds=seconds)


def _thinned(job: Job, protected: Array | None, step: int) -> Job:
    """Thin by each source column in turn: names before there is a pilot, and after that what the pilot blames."""
    assert job.rates is not None
    corpus, pilot, listed, seconds = job.corpus, job.state, job.rates, dict(job.seconds)
    level, training = Treatment.named(job.settings.treat.treatment).level, job.settings.train
    with timing(seconds, "treat"):
        for column in comparable_columns(corpus):
            if pilot is None:
                usage = Usage(corpus.source_word(column))
                rates = _names(corpus, usage, training.topic_count) * _excess_rates(usage, RATIOS[step])
            elif (blame := _blame(pilot, column, level, column in listed["source_column"])).nnz:
                usage = Usage(corpus.source_word(column))
                rates = _mean_blame(pilot, column, usage, blame) * _excess_rates(usage, RATIOS[step])
            else:
                continue
            thinned = thin(corpus, column, usage, rates, training.seed, protected, step)
            corpus, listed = thinned.corpus, combined(listed, thinned.rates)
            pilot = pilot and pilot.follow(corpus)
    return replace(job, corpus=corpus, state=pilot, rates=listed, seconds=seconds)


def _excess_rates(usage: Usage, ratio: float) -> Array:
    """The stop rates that leave `ratio` times what a source would have at the others' pooled rate, and two tokens.

    A source larger than all others together gets more free tokens, since a word that they lack may just be too rare
    for them to show.
    """
    count = usage.counts.data
    scale = usage.size / (count.sum() - usage.size)
    expected = (usage.counts.sum(axis=0)[usage.word] - count) * scale
    return np.maximum(1 - (ratio * expected + FREE_TOKENS * np.maximum(scale, 1)) / count, 0)


def _names(corpus: Corpus, usage: Usage, topics: int) -> Array:
    """Private words, and those mostly written with a capital; or none, where private names are few.

    They are few if they make up under `MANY_PRIVATE` of the tokens, or if no source has enough for a twentieth of a
    topic. Names are then mostly subjects, such as Iraq. In text without capitals, any word may be a name.
    """
    own, prepared, words = private(usage), corpus.prepared, corpus.vocabulary
    capitals = np.zeros(len(prepared.vocabulary)) if prepared.capitals is None else prepared.capitals
    capitalised = np.append(capitals > 0.5, False)[positions(words, prepared.vocabulary)]
    ordinary = (words != words.str.to_uppercase()).to_numpy() & ~capitalised & (usage.users > 1) & capitalised.any()
    excess_tokens = usage.counts.data * _excess_rates(usage, RATIOS[0]) * (own & ~ordinary[usage.word])
    by_source = with_entries(usage.counts, excess_tokens).sum(axis=1) / len(corpus.word)
    many = by_source.sum() >= MANY_PRIVATE and by_source.max() >= 1 / 20 / topics
    return (own | capitalised[usage.word]) & many


def _blame(pilot: State, column: str, level: float, has_problem: bool) -> sparse.csr_array:
    """For each topic and source: 0 up to an `excess` of about half the treatment's level, rising to 1 at the level.

    With few sources it starts higher, since each has a large part of many topics in any case.

    A corpus that is not yet known to have the problem gets no blame unless topics of one source are `WIDESPREAD`. One
    or two are usually real subjects, such as a president's war.
    """
    scores = excess(pilot.source_topic(column))
    owned = np.unique(rows_of(scores)[scores.data > level * 1.25])
    has_problem |= pilot.topic_tokens[owned].sum() > WIDESPREAD * len(pilot.topic)
    least = level * min(0.5 + 1 / scores.shape[1], 0.8)
    blame = with_entries(scores, np.interp(scores.data, (least, level), (0, 1)) * has_problem)
    blame.eliminate_zeros()
    return blame


def _mean_blame(pilot: State, column: str, usage: Usage, blame: sparse.csr_array) -> Array:
    """For each source and word, the mean `_blame` of its tokens' topics."""
    sources, has_blame = pilot.corpus.sources(column), np.diff(blame.indptr) > 0

    def summed(shard: Shard) -> sparse.csr_array:
        some = np.flatnonzero(has_blame[pilot.topic[shard.tokens]])
        source, word = shard.spread(sources.of_page)[some], pilot.corpus.word[shard.tokens][some]
        weight = look_up(blame, pilot.topic[shard.tokens][some], source)
        return sparse.csr_array((weight[weight > 0], (source[weight > 0], word[weight > 0])), shape=usage.counts.shape)

    sums = total(parallel.each(summed, zip(pilot.corpus.shards), local=True))
    return look_up(sums, rows_of(usage.counts), usage.word) / usage.counts.data
