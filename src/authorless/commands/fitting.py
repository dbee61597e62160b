"""Making a model: `demo`, `fit`, `check` and `resume`."""

import os
from dataclasses import replace
from importlib import resources
from typing import Any, Unpack

from authorless import pipeline
from authorless.checks.advice import advise
from authorless.checks.findings import Findings, document_sizes, limit_losses, overview, source_sizes
from authorless.measure.dropped import dropped_words
from authorless.model import Model, Run, finish, trained
from authorless.prepare import attempt
from authorless.read import read
from authorless.run.job import Job
from authorless.run.results import REMOVED
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.sample import SAMPLE
from authorless.settings import (
    DEFAULTS,
    STAGES,
    ComputeSettings,
    PrepareSettings,
    ReadSettings,
    Settings,
    TreatSettings,
    takes,
)
from authorless.settings.read import Inputs
from authorless.settings.signatures import CheckOptions, FitOptions, ResumeOptions
from authorless.settings.treatment_names import Treatment
from authorless.store.run_folder import holding, require_run
from authorless.studies.conduct import is_study, resume_study
from authorless.studies.outcome import Study
from authorless.treat.chain import check_treatments
from authorless.treat.duplicates import find_duplicates
from authorless.treat.subsample import NO_RATES


@takes(*STAGES)
def demo(
    output: str | os.PathLike[str] | None = None,
    *,
    baseline: bool = True,
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[FitOptions],
) -> Model:
    """Model excerpts of 96 English novels by 33 authors, with and without subsampling. Takes the options of `fit`."""
    with resources.as_file(SAMPLE) as sample:
        return _fitted(sample, output, baseline, overwrite, settings.changed(time=settings.read.time or "year"))


@takes(*STAGES)
def fit(
    inputs: Inputs,
    output: str | os.PathLike[str] | None = None,
    *,
    baseline: bool = False,
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[FitOptions],
) -> Model:
    """Read, prepare, treat and train.

    Args:
        inputs: a path or several, a pandas or Polars frame, or texts with `sources=`.
        output: a run folder to write, with checkpoints while training. Without it, nothing is saved.
        baseline: also train without subsampling, as `model.baseline`.
        overwrite: replace an earlier run in `output`, once the new one is safe.

    >>> texts = ["the ship sailed the stormy sea", "the judge heard the long appeal"] * 20
    >>> fit(texts, sources=["Ann", "Ann", "Bo", "Bo"] * 10, topics=2, sweeps=20, pretokenized=True).topics.height
    2
    """
    return _fitted(inputs, output, baseline, overwrite, settings)


def _fitted(
    inputs: Inputs, output: str | os.PathLike[str] | None, baseline: bool, overwrite: bool, settings: Settings
) -> Model:
    if output is None:
        return trained(*_jobs(inputs, settings, baseline))
    with holding(output, overwrite, inputs, *settings.stored().values()) as run:
        run.begin(*_jobs(inputs, settings, baseline))
        return finish(run)


def _jobs(inputs: Any, settings: Settings, baseline: bool) -> tuple[Job, Job | None]:
    job = pipeline.cleaned(pipeline.prepared(inputs, settings))
    return job, pipeline.without_subsampling(job) if baseline else None


@takes(ReadSettings, PrepareSettings, TreatSettings, "topics", "seed", ComputeSettings)
def check(
    inputs: Inputs,
    *,
    settings: Settings = DEFAULTS,
    **options: Unpack[CheckOptions],
) -> Findings:
    """Read, prepare and treat as `fit` would, and report on it. Nothing is trained or written.

    What would make `fit` stop, once the input is read, is listed in `problems` and not raised.

    Args:
        inputs: a path or several, a pandas or Polars frame, or texts with `sources=`.

    >>> findings = check(["the ship sailed", "the ship sank", "the judge rose"], sources=["Ann", "Ann", "Bo"])
    >>> findings.sources.select("source", "documents").rows()
    [('Ann', 2), ('Bo', 1)]
    """
    check_treatments(settings.treat)
    given = replace(settings.prepare, passages=False)
    reading = read(inputs, settings.read, vocabulary=given.vocabulary, pretokenized=given.pretokenized)
    corpus, problem = attempt(reading, given, settings.treat)
    job = Job(corpus, pipeline.adapted(settings, corpus))
    job, problem = (job, problem) if problem else _treated(job)
    rates = NO_RATES if job.rates is None else job.rates
    with progress.task("Looking for repeated text"):
        duplicates = find_duplicates(corpus).groups
    removed, documents = corpus.by_document(job.corpus.count_fate(*REMOVED)), document_sizes(job.corpus)
    findings = Findings(
        summary=overview(job.corpus, int(removed.sum()), job.settings.treat.treatment),
        documents=documents,
        sources=source_sizes(documents, removed, rates),
        limits=limit_losses(corpus.preparation),
        dropped=dropped_words(job.corpus),
        removed=rates,
        duplicates=duplicates,
        notes=job.all_notes,
        problems=(problem,) if problem else (),
    )
    return replace(findings, advice=advise(findings, corpus.catalogue, job.settings))


def _treated(job: Job) -> tuple[Job, str | None]:
    """The job as far as the treatments get without a pilot model, and the reason why they stop, if they do."""
    try:
        job = pipeline.cleaned(job)
        job = pipeline.subsampled(replace(job, settings=job.settings.changed(pilot_sweeps=0)))
    except UserError as refusal:
        return job, str(refusal)
    if Treatment.named(job.settings.treat.treatment).method == "guided":
        more = "These are the losses of the first stage of guided. Its pilot model may lead it to remove more."
        job = replace(job, notes=(*job.notes, more))
    return job, None


@takes(ComputeSettings)
def resume(
    run: Run,
    *,
    sweeps: int | None = None,
    settings: Settings = DEFAULTS,
    **options: Unpack[ResumeOptions],
) -> Model | Study:
    """Finish a run from its last checkpoint. The result is that of an unbroken run, and the input is not read again.

    Args:
        run: a run folder; or a study's folder, whose finished runs are kept; or a model, which is trained further
            without saving.
        sweeps: go on to this many sweeps in all.
    """
    if isinstance(run, Model):
        sweeps = _total_sweeps(run.job, sweeps)
        return trained(_extended(run.job, sweeps), _extended(run.baseline.job, sweeps) if run.baseline else None)
    if is_study(run):
        if sweeps is not None:
            raise UserError(
                f"--sweeps is {sweeps}, but {os.fspath(run)!r} holds a study, whose runs keep their length. "
                "Leave out --sweeps, or run the study again with it."
            )
        return resume_study(run)
    with holding(require_run(run), overwrite=True) as folder:
        folder.reopen()
        job, baseline = folder.job, folder.baseline
        # The main job's number decides, in case a kill came between storing the two.
        sweeps = _total_sweeps(job, sweeps)
        if any(each and each.settings.train.sweeps != sweeps for each in (job, baseline)):
            folder.restart(_extended(job, sweeps), baseline and _extended(baseline, sweeps))
        return finish(folder)


def _total_sweeps(job: Job, sweeps: int | None) -> int | None:
    if sweeps is not None and job.state is not None and not job.pilot and sweeps < job.state.sweeps:
        raise UserError(
            f"--sweeps is {sweeps}, but the run has made {job.state.sweeps} already. "
            "Give the number in all, not the number to add."
        )
    return job.settings.train.sweeps if sweeps is None else sweeps


def _extended(job: Job, sweeps: int | None) -> Job:
    return replace(job, settings=job.settings.changed(sweeps=sweeps))
