"""Showing a model: `report` and `figure`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from authorless.model import Model, Run, Shaper, as_model, write_shaped
from authorless.reports import write_report
from authorless.reports.charts import Chart, figure_format, save_figure
from authorless.run.edits import Name
from authorless.run.job import Job
from authorless.run.labels import naming_steps
from authorless.run.without_text import without_text
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.settings import DEFAULTS, ComputeSettings, Settings, takes
from authorless.settings.signatures import FigureOptions, ReportOptions
from authorless.store.files import claim_file
from authorless.store.run_folder import holding, read_finished, require_run


@takes(ComputeSettings)
def report(
    run: Run,
    output: str | os.PathLike[str] | None = None,
    *,
    labels: Any = None,
    passages: bool | None = None,
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[ReportOptions],
) -> Model:
    """Write a run's tables and report again. In a run folder, names and the choice of passages hold from now on.

    Args:
        run: a run folder; or a model, whose own folder is written, if it has one.
        output: an .html file to write the report to instead. The run folder is then left as it is.
        labels: names for topics: a dictionary, or a file or frame with the columns `topic` and `label`, such as the
            report downloads. A table's blanks erase nothing; `-` does. Another run's table is refused.
        passages: False leaves all running text out of the report and the tables, and True puts it back.
        overwrite: replace `output`.
    """
    folder = run.folder if isinstance(run, Model) else run
    if output is None and folder is not None:
        return _in_folder(require_run(folder), run if isinstance(run, Model) else None, labels, passages)
    if output is not None and Path(output).suffix.lower() not in (".html", ".htm"):
        raise UserError(f"A report cannot be saved as {Path(output).name!r}. End the name with .html.")
    path = None if output is None else claim_file(output, overwrite)
    model = as_model(run).named(labels)
    if passages is not None:
        baseline = _with_passages(model.baseline.job, passages) if model.baseline else None
        model = Model(_with_passages(model.job, passages), baseline)
    if path:
        write_report(model, path)
    return model


def _in_folder(path: Path, given: Model | None, labels: Any, passages: bool | None) -> Model:
    with holding(path, True, labels) as folder:
        shaper = Shaper(stored := read_finished(path))
        if given is not None and given.job.identity != stored.job.identity:
            raise UserError(f"{str(path)!r} now holds another run than this model. Save the model in a new folder.")
        model = shaper.model()
        steps = naming_steps(model, given.job.labels, given.job.annotations) if given else []
        steps += naming_steps(model, labels)
        if passages is not None:
            _with_passages(stored.job, passages)
            folder.revise(lambda job: _with_passages(job, passages and job.corpus.prepared.text is not None))
            shaper = Shaper(read_finished(path))
        for step in steps:
            if isinstance(step, Name) and step.text and (old := model.job.labels.get(step.topic)):
                progress.say(f"Topic {step.topic} was {old!r}, and is now {step.text!r}.")
        if steps:
            stored.journal.change(lambda journal: journal.after(steps))
        return write_shaped(shaper)


def _with_passages(job: Job, passages: bool) -> Job:
    """A job that has its running text keeps it, so that the choice can be taken back."""
    kept = job.corpus.prepared.text is not None
    if passages and not kept:
        raise UserError("--passages needs the running text, and this run kept none. Fit again without --no-passages.")
    return replace(job if kept else without_text(job), settings=job.settings.changed(passages=passages))


@takes(ComputeSettings)
def figure(
    run: Run,
    name: str,
    of: Any = None,
    output: str | os.PathLike[str] | None = None,
    *,
    by: str | None = None,
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[FigureOptions],
) -> Chart:
    """Draw one of a run's figures, as an Altair chart.

    Args:
        run: a run folder or a model.
        name: map, before_after, trace, words, prevalence, source, word or document.
        of: the topic or topics, source, word or document to draw.
        output: an .svg, .png or .pdf file to write.
        by: the column for `prevalence` or `source`, or the order for `words`.
        overwrite: replace `output`.
    """
    if output is not None:
        figure_format(output)
        claim_file(output, overwrite)
    chart = as_model(run).figure(name, *([of, by] if by is not None else [] if of is None else [of]))
    if output is not None:
        save_figure(chart, output)
    return chart
