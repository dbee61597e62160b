"""Changing a trained model: `edit`."""

import os
from pathlib import Path

from authorless.model import Model, load
from authorless.runtime.errors import UserError
from authorless.settings import ComputeSettings, Settings, TreatSettings, takes


@takes(TreatSettings, ComputeSettings)
def edit(
    run: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    treatment: str = "none",
    overwrite: bool = False,
    settings: Settings,
) -> Model:
    """Apply a stop list, a stemmer, de-duplication or subsampling to a trained model.

    Every surviving token keeps its topic, and all tables are computed afresh. The original is never changed.

    Args:
        run: a run folder. For a model at hand, call its `edit`.
        output: a new run folder to write. Without it, nothing is saved.
        treatment: subsampling to apply, such as cp-05.
        overwrite: replace an earlier run in `output`.
    """
    if output is not None:
        _refuse_overlap(run, output)
    edited = load(run).edit(**vars(settings.changed(treatment=treatment).treat))
    if output is not None:
        edited.save(output, overwrite=overwrite)
    return edited


def _refuse_overlap(run: str | os.PathLike[str], output: str | os.PathLike[str]) -> None:
    original, new = (Path(folder).expanduser().resolve() for folder in (run, output))
    if new.is_relative_to(original) or new / "baseline" == original:
        raise UserError(
            f"The output {os.fspath(output)!r} overlaps the run {os.fspath(run)!r}, and an edit never changes the "
            f"original. Give a folder beside it, such as {original.name + '-edited'!r}."
        )
