"""Changing a trained model: `edit`."""

import os
from pathlib import Path
from typing import Unpack

from authorless.model import Model, Run, as_model, save_in
from authorless.run.edits import Merges, Topics
from authorless.runtime.errors import UserError
from authorless.settings import DEFAULTS, ComputeSettings, Settings, TreatSettings, takes
from authorless.settings.signatures import EditOptions
from authorless.store.run_folder import BASELINE, holding


@takes(TreatSettings, ComputeSettings)
def edit(
    run: Run,
    output: str | os.PathLike[str] | None = None,
    *,
    merge: Merges | None = None,
    drop: Topics | None = None,
    treatment: str = "none",
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[EditOptions],
) -> Model:
    """Merge or drop topics, or apply a stop list, a stemmer, de-duplication or subsampling to a trained model.

    Nothing is sampled again, names are kept, and all tables are computed afresh. The original is never changed.

    Args:
        run: a run folder or a model.
        output: a new run folder to write. Without it, nothing is saved.
        merge: topics to merge into the first of them, such as `[3, 7]`, or a list of such lists.
        drop: a topic, or several, to remove with its tokens. All other topics keep their numbers.
        treatment: subsampling to apply, such as cp-05.
        overwrite: replace an earlier run in `output`.
    """
    model, treatments = as_model(run), vars(settings.changed(treatment=treatment).treat)
    if output is None:
        return model.edit(merge=merge, drop=drop, **treatments)
    if model.folder is not None:
        _refuse_overlap(model.folder, output)
    with holding(output, overwrite, *settings.stored().values()) as folder:
        save_in(folder, edited := model.edit(merge=merge, drop=drop, **treatments))
    return edited


def _refuse_overlap(run: str | os.PathLike[str], output: str | os.PathLike[str]) -> None:
    original, new = (Path(folder).expanduser().resolve() for folder in (run, output))
    if new.is_relative_to(original) or new / BASELINE == original:
        raise UserError(
            f"The output {os.fspath(output)!r} overlaps the run {os.fspath(run)!r}, and an edit never changes the "
            f"original. Give a folder beside it, such as {original.name + '-edited'!r}."
        )
