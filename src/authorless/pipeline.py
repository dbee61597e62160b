"""The stages of a run, each taking a job one step further. Commands and studies all go through these."""

from dataclasses import replace
from typing import Any

import msgspec
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.fates import Fate
from authorless.prepare import prepare
from authorless.read import read
from authorless.run.checkpoints import Checkpoints, Save
from authorless.run.edits import Edit
from authorless.run.guided import guided
from authorless.run.job import Job, timing
from authorless.run.keywords import all_keywords, sparing_keywords, with_keywords, with_known_keywords
from authorless.run.memory import require_memory
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.settings import Settings, TreatSettings
from authorless.settings.prepare import PAPER
from authorless.settings.train import USUAL_TOPICS
from authorless.settings.treat import COMMON_RATIO
from authorless.settings.treatment_names import Treatment
from authorless.train import compile_kernels, gpu, grid_for, train
from authorless.treat.chain import check_treatments, clean, losses, without_shortened_pages
from authorless.treat.common_words import thin_common_words
from authorless.treat.stoplist import stop_mask
from authorless.treat.subsample import comparable_columns, naming_sources, require_sources, sources_found, subsample


def prepared(inputs: Any, settings: Settings, *, adapt: bool = False) -> Job:
    """Read and prepare the input. The job's settings hold the limits as they were applied."""
    check_treatments(settings.treat)
    settings = with_keywords(settings)
    if settings.train.device == "gpu":
        gpu.require()
    seconds: dict[str, float] = {}
    with timing(seconds, "prepare"):
        options = settings.prepare
        reading = read(inputs, settings.read, vocabulary=options.vocabulary, pretokenized=options.pretokenized)
        corpus = prepare(reading, options, settings.treat, adapt=adapt)
    limits = {name: corpus.preparation[name] for name in PAPER}
    return with_known_keywords(Job(corpus, adapted(settings, corpus).changed(**limits), seconds=seconds))


def adapted(settings: Settings, corpus: Corpus) -> Settings:
    """The settings with the number of topics and the thinning of common words decided, where the user has not.

    N tokens get √N / 7 topics, from 5 up to the usual number, besides any that have keywords. The papers' tokens, and
    those that the user has made, are not thinned.
    """
    is_paper = settings.prepare.preset == "paper"
    if settings.train.topics is None:
        free = USUAL_TOPICS if is_paper else min(max(round(len(corpus.word) ** 0.5 / 7), 5), USUAL_TOPICS)
        settings = settings.changed(topics=free + len(settings.train.keywords or ()))
    if settings.treat.thin_common is None:
        settings = settings.changed(thin_common=0 if is_paper or settings.prepare.pretokenized else COMMON_RATIO)
    return settings


def cleaned(job: Job) -> Job:
    """De-duplicate, stop, stem and thin common words. The keep-list is read now, so no later stage needs a file."""
    job = _with_sources(replace(job, seconds=dict(job.seconds)))
    if (protected := _protected(job)) is not None:
        kept = job.corpus.prepared.vocabulary.filter(protected)
        job = replace(job, settings=job.settings.changed(keep=kept.to_list()))
    with timing(job.seconds, "treat"):
        corpus = clean(job.corpus, job.settings.treat, all_keywords(job.settings))
        if job.settings.treat.thin_common and not corpus.count_fate(Fate.COMMON).any():
            corpus = thin_common_words(corpus, job.settings.treat.thin_common, protected)
    return replace(job, corpus=corpus)


def _with_sources(job: Job) -> Job:
    """Without two sources to compare, the default treatment gives way to none. Any other is refused."""
    catalogue, treatment = job.corpus.catalogue, job.settings.treat.treatment
    if treatment != TreatSettings().treatment:
        require_sources(catalogue, Treatment.named(treatment))
    elif not comparable_columns(job.corpus):
        note = (
            f"The input has {sources_found(catalogue, 'source')}, so nothing is subsampled by source. If its texts "
            f"have several authors or other origins, {naming_sources(catalogue)}."
        )
        return replace(without_subsampling(job), notes=(*job.notes, note))
    return job


def without_subsampling(job: Job) -> Job:
    """The baseline of a job that has not been subsampled yet."""
    return replace(job, settings=job.settings.changed(treatment="none"), seconds=dict(job.seconds))


def _protected(job: Job) -> Array | None:
    return None if job.settings.treat.keep is None else stop_mask(job.corpus, job.settings.treat.keep)


def _thinned(job: Job, save: Save | None = None) -> Job:
    treatment, seconds = Treatment.named(job.settings.treat.treatment), dict(job.seconds)
    if treatment.method == "guided":
        return guided(job, _protected(job), save)
    with timing(seconds, "treat"):
        thinned = subsample(job.corpus, treatment, job.settings.train.seed, _protected(job))
    return replace(job, corpus=thinned.corpus, rates=thinned.rates, seconds=seconds)


def subsampled(job: Job, save: Save | None = None) -> Job:
    """Thin each source's over-used words, and leave out the pages that this makes too short.

    Under `guided` the result has a state: its pilot model, from which `trained` goes on.
    """
    if job.rates is not None and not job.pilot:
        return job
    with progress.task("Subsampling"):
        job = _thinned(job, save)
    lengths = job.corpus.lengths + job.corpus.count_fate(Fate.THINNED)
    corpus = without_shortened_pages(job.corpus, lengths)
    notes = losses(corpus, lengths, job.settings.treat.treatment)
    return replace(job, corpus=corpus, state=job.state and job.state.follow(corpus), notes=job.notes + notes)


def trained(job: Job, save: Save | None = None) -> Job:
    """Subsample and train, from wherever the job stands. `save` gets checkpoints, the first and last included."""
    if job.finished:
        return job
    require_memory(job.corpus, job.settings.train)
    seconds = dict(job.seconds)
    with timing(seconds, "compile"):
        compile_kernels(job.settings.train, job.corpus)
    job = subsampled(replace(job, seconds=seconds), save)
    job = replace(job, settings=job.settings.changed(grid=job.settings.train.grid or grid_for(job.corpus)))
    checkpoints = Checkpoints(job, "state", "train", save)
    return checkpoints.reach(train(job.corpus, job.settings.train, start=job.state, checkpoint=checkpoints.offer))


def edited(job: Job, treatments: TreatSettings, in_place: bool = False) -> Job:
    """Treat a trained job. Every surviving token keeps its topic."""
    assert job.state is not None
    assert job.rates is not None
    if treatments.thin_common is not None:
        raise UserError("--thin-common shapes the topics while they are trained. Give it to fit, and not to edit.")
    asked = replace(job.settings, treat=treatments)
    names = "dedupe", "stoplist", "stem", "treatment", "keep"
    changes = {name: value for name in names if (value := asked.stored()[name]) not in (None, "none")}
    if not changes.keys() - {"keep"}:
        return job
    check_treatments(treatments)
    seconds = dict(job.seconds)
    with timing(seconds, "edit"):
        asked = replace(asked, treat=sparing_keywords(treatments, job.settings))
        before = clean(job.corpus, asked.treat, all_keywords(job.settings))
        require_sources(before.catalogue, Treatment.named(treatments.treatment))
        thinned = _thinned(Job(before, asked))
        assert thinned.rates is not None
        state = job.state.follow(thinned.corpus)
    stopped = job.corpus.prepared.vocabulary.filter(
        stop_mask(job.corpus, [] if treatments.stoplist is None else treatments.stoplist)
    )
    return replace(
        job,
        corpus=thinned.corpus,
        rates=pl.concat([job.rates.filter(~pl.col("word").is_in(stopped.implode())), thinned.rates]),
        state=state,
        edits=(*job.edits, msgspec.convert(changes | {"sweeps": state.sweeps, "in_place": in_place}, Edit)),
        notes=job.notes + losses(thinned.corpus, before.lengths, treatments.treatment),
        seconds=seconds,
    )
