"""Showing a model: `report` and `figure`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from authorless.model import Model, load
from authorless.read import read_table
from authorless.reports.charts import Chart, figure_format, save_figure
from authorless.run.job import Job
from authorless.runtime.errors import UserError, listing
from authorless.settings import ComputeSettings, Settings, takes
from authorless.store.files import claim_file
from authorless.store.run_folder import holding, read_finished, require_run

_HEADERLESS = ["column_1", "column_2"]


@takes(ComputeSettings)
def report(
    run: str | os.PathLike[str], *, labels: Any = None, passages: bool | None = None, settings: Settings
) -> Model:
    """Write a run's tables and report again. Both choices below are stored with the model, and hold from now on.

    Args:
        run: a run folder.
        labels: names for topics: a file or frame with the columns `topic` and `label`, such as the report downloads,
            or a dictionary. A blank label takes a name away; a topic that is not listed keeps its own.
        passages: False leaves all running text out of the report, and True puts it back.
    """
    with holding(require_run(run), overwrite=True) as folder:
        job, baseline = stored = read_finished(folder.path)
        if labels is not None:
            named = {**job.labels, **_read_labels(labels, job.settings.train.topics)}
            job = replace(job, labels={topic: label for topic, label in sorted(named.items()) if label})
        if passages is not None and passages != job.settings.prepare.passages:
            job, baseline = _with_passages(job, passages), baseline and _with_passages(baseline, passages)
        if baseline is not None and baseline is not stored[1]:
            folder.save_baseline(baseline)
        if job is not stored[0]:
            folder.save(job)
        model = Model(job, baseline)
        model.write_views(folder.path)
    return model


def _with_passages(job: Job, passages: bool) -> Job:
    if passages and job.corpus.prepared.text is None:
        raise UserError("--passages needs the running text, and this run kept none. Fit again without --no-passages.")
    return replace(job, settings=job.settings.changed(passages=passages))


def _read_labels(given: Any, topics: int) -> dict[int, str]:
    if isinstance(given, Mapping):
        rows = [(str(topic), None if label is None else str(label)) for topic, label in given.items()]
    else:
        table = read_table(given, expected=("topic", "label"))
        table = table.rename({"column_1": "topic", "column_2": "label"}) if table.columns == _HEADERLESS else table
        if not {"topic", "label"} <= set(table.columns):
            raise UserError(
                f"--labels needs the columns 'topic' and 'label', but the table has {listing(table.columns)}. "
                "Name topics in the report, and download the names to get such a file."
            )
        rows = table.select("topic", "label").filter(pl.any_horizontal(pl.all().is_not_null())).rows()
    labels: dict[int, str] = {}
    for number, text in rows:
        digits, label = (number or "").strip().removesuffix(".0"), (text or "").strip()
        if not (digits.isdecimal() and len(digits) < 10 and int(digits) < topics):
            raise UserError(
                f"--labels names the topic {number or ''!r}, but this run's topics are numbered from 0 to "
                f"{topics - 1}. Check that the labels were made for this run."
            )
        if labels.setdefault(int(digits), label) != label:
            raise UserError(f"--labels names topic {digits} both {labels[int(digits)]!r} and {label!r}. Keep one.")
    return labels


@takes(ComputeSettings)
def figure(
    run: str | os.PathLike[str],
    name: str,
    of: Any = None,
    output: str | os.PathLike[str] | None = None,
    *,
    by: str | None = None,
    overwrite: bool = False,
    settings: Settings,
) -> Chart:
    """Draw one of a run's figures, as an Altair chart. For a model at hand, call its `figure`.

    Args:
        run: a run folder.
        name: map, before_after, trace, words, prevalence, source, word or document.
        of: the topic or topics, source, word or document to draw.
        output: an .svg, .png or .pdf file to write.
        by: the column for `prevalence` or `source`, or the order for `words`.
        overwrite: replace `output`.
    """
    if output is not None:
        figure_format(output)
        claim_file(output, overwrite)
    chart = load(run).figure(name, *([of, by] if by is not None else [] if of is None else [of]))
    if output is not None:
        save_figure(chart, output)
    return chart
