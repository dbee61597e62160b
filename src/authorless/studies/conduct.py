"""A study from its start, or from wherever it was interrupted, to its report."""

import os
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from authorless import pipeline
from authorless.prepare.tagger import load_tagger, tagged
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.runtime.scratch import scratch_folder
from authorless.settings import Settings
from authorless.settings.study import Plan
from authorless.store.files import resumable
from authorless.store.ledger import disown_inputs
from authorless.studies import folder as study_folder
from authorless.studies.design import Design, design_of
from authorless.studies.folder import is_study
from authorless.studies.outcome import Study
from authorless.studies.runner import run_missing
from authorless.studies.stored_runs import StoredRuns

__all__ = ["conduct", "is_study", "resume_study"]


def conduct(
    plan: Plan, inputs: Any, settings: Settings, output: str | os.PathLike[str] | None, overwrite: bool
) -> Study:
    """Read and prepare once, then do every run. Without `output`, the runs wait in a temporary folder."""
    if output is None:
        with scratch_folder() as scratch:
            study_folder.begin(Path(scratch), _designed(plan, inputs, settings))
            return _concluded(*study_folder.reopen(Path(scratch)))
    with study_folder.holding(output, overwrite) as folder:
        disown_inputs(folder, inputs, *settings.stored().values())
        study_folder.begin(folder, _designed(plan, inputs, settings))
        return _finished(folder)


def resume_study(output: str | os.PathLike[str]) -> Study:
    """Do the runs that a study's folder lacks, and write its tables, figures and report."""
    with study_folder.holding(output, overwrite=True) as folder:
        return _finished(folder)


def _designed(plan: Plan, inputs: Any, settings: Settings) -> Design:
    kind = design_of(plan.kind)
    if not settings.prepare.pretokenized:
        settings = settings.changed(**{**kind.limits, **settings.prepare.given_limits()})
    if kind.limits:  # a paper's study
        settings = replace(settings, train=settings.train.as_in_papers())
    tagger = plan.tagger and load_tagger(plan.tagger)
    job = kind.begin(plan, pipeline.prepared(inputs, settings.changed(treatment="none"), adapt=True))
    if tagger and job.corpus.prepared.tag is None:
        job = replace(job, corpus=tagged(job.corpus, tagger, settings.train.seed))
    design = kind(plan, job)
    design.arms()  # a mistake in the grid shows before anything is replaced
    return design


def _finished(folder: Path) -> Study:
    resumable.add(folder)
    try:
        # The runs are not kept at hand: their corpus is mapped from files, which Windows would not let `commit` move.
        study = _concluded(*study_folder.reopen(folder))
    except UserError:
        resumable.discard(folder)  # resuming would only meet it again
        raise
    study_folder.commit(folder)
    study.write(folder)
    return study


def _concluded(design: Design, runs: StoredRuns) -> Study:
    if runs.missing():
        runs.discard_outdated()
    run_missing(design, runs)
    job, corpus = design.job, design.job.corpus
    with progress.task("Comparing the runs"):
        findings = design.findings(runs)
    notes = (*job.all_notes, *findings.notes)
    sources, seeds = len(corpus.sources()), design.plan.runs
    method = (
        f"{len(runs.labels):,} models were trained for {job.settings.train.sweeps:,} sweeps each, with "
        f"{'one seed' if seeds == 1 else f'{seeds} seeds'} for each setting. The corpus has {len(corpus.documents):,} "
        f"documents and {len(corpus.word):,} tokens"
        + (f", from {sources:,} sources ({corpus.catalogue.source_origin})." if sources else ".")
    )
    varied = {"topics", "treatment"}
    facts = {
        **asdict(design.plan),
        "arms": design.arms(),
        "models": len(runs.labels),
        "documents": len(corpus.documents),
        "sources": sources,
        "tokens": len(corpus.word),
        "settings": {name: value for name, value in job.settings.stored().items() if name not in varied},
        "seconds": {**job.seconds, "runs": runs.seconds()},
    }
    return Study(design.title, method, replace(findings, notes=tuple(dict.fromkeys(notes))), facts)
