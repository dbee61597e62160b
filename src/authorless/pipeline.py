"""The stages of a run, each taking a job one step further. Commands and studies all go through these."""

from dataclasses import replace
from typing import Any

import msgspec
import polars as pl

from authorless.data.fates import Fate
from authorless.prepare import prepare
from authorless.read import read
from authorless.run.checkpoints import Checkpoints, Save
from authorless.run.edits import Edit
from authorless.run.guided import Guide
from authorless.run.job import Job, timing
from authorless.run.memory import require_memory
from authorless.runtime import progress
from authorless.settings import Settings, TreatSettings
from authorless.settings.prepare import PAPER
from authorless.settings.treat import COMMON_SHARE
from authorless.settings.treatment_names import Treatment
from authorless.train import compile_kernels, gpu, grid_for, train
from authorless.treat.chain import check_treatments, clean, losses, without_shortened_pages
from authorless.treat.common_words import thin_common_words
from authorless.treat.stoplist import stop_mask
from authorless.treat.subsample import Subsampled, require_sources, subsample


def prepared(inputs: Any, settings: Settings) -> Job:
    """Read and prepare the input. The job's settings hold the limits as they were applied."""
    check_treatments(settings.treat)
    if settings.train.device == "gpu":
        gpu.require()
    seconds: dict[str, float] = {}
    with timing(seconds, "prepare"):
        options = settings.prepare
        reading = read(inputs, settings.read, vocabulary=options.vocabulary, pretokenized=options.pretokenized)
        corpus = prepare(reading, options, settings.treat)
    limits = {name: corpus.preparation[name] for name in PAPER}
    return Job(corpus, with_thinning(settings).changed(**limits), seconds=seconds)


def with_thinning(settings: Settings) -> Settings:
    """The settings with the share of common words decided. Tokens that the user has made are trained on as they are."""
    if settings.treat.thin_common is not None:
        return settings
    return settings.changed(
        thin_common=0 if settings.prepare.pretokenized or settings.prepare.preset == "paper" else COMMON_SHARE
    )


def cleaned(job: Job) -> Job:
    """De-duplicate, stop, stem and thin common words. The keep-list is read now, so no later stage needs a file."""
    require_sources(job.corpus.catalogue, Treatment.named(job.settings.treat.treatment))
    settings, seconds = job.settings, dict(job.seconds)
    if settings.treat.keep is not None:
        kept = job.corpus.prepared.vocabulary.filter(stop_mask(job.corpus, settings.treat.keep))
        settings = settings.changed(keep=kept.to_list())
    with timing(seconds, "treat"):
        corpus = clean(job.corpus, settings.treat)
        if settings.treat.thin_common and not corpus.count_fate(Fate.COMMON).any():
            protected = None if settings.treat.keep is None else stop_mask(corpus, settings.treat.keep)
            corpus = thin_common_words(corpus, settings.treat.thin_common, protected)
    return replace(job, corpus=corpus, settings=settings, seconds=seconds)


def without_subsampling(job: Job) -> Job:
    """The baseline of a job that has not been subsampled yet."""
    return replace(job, settings=job.settings.changed(treatment="none"), seconds=dict(job.seconds))


def _thinned(job: Job, seconds: dict[str, float], save: Save | None = None) -> Subsampled:
    corpus, settings, guide = job.corpus, job.settings, None
    protected = None if settings.treat.keep is None else stop_mask(corpus, settings.treat.keep)
    if settings.treat.pilot_sweeps:
        guide = timing(seconds, "pilot")(Guide(settings, job.pilot, Checkpoints(job, "pilot", "pilot", save).offer))
    return subsample(corpus, Treatment.named(settings.treat.treatment), settings.train.seed, protected, guide)


def subsampled(job: Job, save: Save | None = None) -> Job:
    """Thin each source's over-used words, and leave out the pages that this makes too short."""
    if job.rates is not None:
        return job
    seconds = dict(job.seconds)
    with timing(seconds, "treat"), progress.task("Subsampling"):
        thinned = _thinned(job, seconds, save)
        corpus = without_shortened_pages(job.corpus, thinned.corpus)
    notes = losses(job.corpus, corpus, job.settings.treat.treatment)
    return replace(job, corpus=corpus, pilot={}, rates=thinned.rates, notes=job.notes + notes, seconds=seconds)


def trained(job: Job, save: Save | None = None) -> Job:
    """Subsample and train, from wherever the job stands. `save` gets checkpoints, the first and last included."""
    if job.finished:
        return job
    require_memory(job.corpus, job.settings.train)
    seconds = dict(job.seconds)
    with timing(seconds, "compile"):
        compile_kernels(job.settings.train)
    job = subsampled(replace(job, seconds=seconds), save)
    job = replace(job, settings=job.settings.changed(grid=job.settings.train.grid or grid_for(job.corpus)))
    checkpoints = Checkpoints(job, "state", "train", save)
    return checkpoints.reach(train(job.corpus, job.settings.train, start=job.state, checkpoint=checkpoints.offer))


def edited(job: Job, treatments: TreatSettings, in_place: bool = False) -> Job:
    """Treat a trained job. Every surviving token keeps its topic."""
    assert job.state is not None
    assert job.rates is not None
    asked = replace(job.settings, treat=treatments)
    names = "dedupe", "stoplist", "stem", "treatment", "keep"
    changes = {name: value for name in names if (value := asked.stored()[name]) not in (None, "none")}
    if not changes.keys() - {"keep"}:
        return job
    check_treatments(treatments)
    seconds = dict(job.seconds)
    with timing(seconds, "edit"):
        before = clean(job.corpus, treatments)
        thinned = _thinned(Job(before, asked), seconds)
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
        notes=job.notes + losses(before, thinned.corpus, treatments.treatment),
        seconds=seconds,
    )
