"""Weighing many models: `study` and `compare`."""

import os
from collections.abc import Iterable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Unpack

from authorless.model import Model, Run, as_model
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.settings import DEFAULTS, STAGES, Settings, takes
from authorless.settings.read import Inputs
from authorless.settings.signatures import CompareOptions, StudyOptions
from authorless.settings.study import RUNS, Plan
from authorless.store.files import claim_folder, write_text
from authorless.studies.comparison import comparison
from authorless.studies.conduct import conduct
from authorless.studies.outcome import Study


@takes(*STAGES)
def study(
    kind: str,
    inputs: Inputs,
    output: str | os.PathLike[str] | None = None,
    *,
    runs: int = RUNS,
    full: bool = False,
    treatment: str | Iterable[str] | None = None,
    topics: int | str | Iterable[int] | None = None,
    tagger: str | None = None,
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[StudyOptions],
) -> Study:
    """Train a grid of models with several seeds each, and give tables, figures and a recommendation.

    Args:
        kind: authorless, stopwords, stemming, duplication or topics.
        inputs: as for `fit`.
        output: a folder to write, in which an interrupted study can be resumed. Without it, nothing is saved.
        runs: seeds for each setting, counted up from `seed`.
        full: use the paper's grid, which takes many times longer.
        treatment: one or several, in place of the study's own.
        topics: one number or several, in place of the study's own.
        tagger: a spaCy pipeline, such as en_core_web_sm, for the loss by part of speech in untagged text.
        overwrite: replace an earlier study in `output`, once the new one has finished.
    """
    return conduct(Plan.asked(kind, runs, full, treatment, topics, tagger), inputs, settings, output, overwrite)


MARKER = ".comparison"


@takes("threads", "progress")
def compare(
    runs: Iterable[Run] | Mapping[str, Run],
    output: str | os.PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[CompareOptions],
) -> Study:
    """Match the topics of several runs, and say which recur. The runs may differ in topics, treatment and vocabulary.

    Args:
        runs: two or more run folders or models, in a list, or in a dictionary that names them.
        output: a folder to write. Without it, nothing is saved.
        overwrite: replace an earlier comparison in `output`.
    """
    named = _named(runs)
    with nullcontext() if output is None else claim_folder(output, overwrite, "a comparison", MARKER) as folder:
        with progress.task("Aligning the topics"):
            found = comparison({name: as_model(run) for name, run in named.items()})
        if folder is not None:
            write_text(folder / MARKER, "This folder was written by `authorless compare`.\n")
            found.write(folder)
    return found


def _named(runs: Any) -> dict[str, Run]:
    listed = list(runs.values() if isinstance(runs, Mapping) else [runs] if not _is_list(runs) else runs)
    if len(listed) < 2:
        raise UserError("A comparison needs two runs or more. In Python, give them as one list: compare([a, b]).")
    for run in listed:
        if not isinstance(run, Model | str | os.PathLike):
            raise UserError(f"A {type(run).__name__} cannot be compared. Give run folders, or models.")
    places = [id(run) if isinstance(run, Model) else Path(run).expanduser().resolve() for run in listed]
    for number, place in enumerate(places):
        if place in places[:number]:
            raise UserError(f"The run {str(listed[number])!r} is given twice, which would flatter it. Give it once.")
    names = (f"model {n}" if isinstance(run, Model) else str(Path(run)) for n, run in enumerate(listed, 1))
    return dict(zip(map(str, runs) if isinstance(runs, Mapping) else names, listed, strict=True))


def _is_list(runs: Any) -> bool:
    return isinstance(runs, Iterable) and not isinstance(runs, str)
