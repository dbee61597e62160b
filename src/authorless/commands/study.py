"""`study`: train many models, and say what their differences mean."""

import os
from collections.abc import Iterable
from typing import Any

from authorless.settings import STAGES, Settings, takes
from authorless.settings.study import RUNS, Plan
from authorless.studies.conduct import conduct
from authorless.studies.outcome import Study


@takes(*STAGES)
def study(
    kind: str,
    inputs: Any,
    output: str | os.PathLike[str] | None = None,
    *,
    runs: int = RUNS,
    full: bool = False,
    treatment: str | Iterable[str] | None = None,
    topics: int | str | Iterable[int] | None = None,
    tagger: str | None = None,
    overwrite: bool = False,
    settings: Settings,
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
