"""`resume`: finish an interrupted run, or train a finished one further."""

import os
from dataclasses import replace

from authorless.errors import UserError
from authorless.job import Job
from authorless.model import Model, finish
from authorless.settings import ComputeSettings, Settings, takes
from authorless.store.run_folder import holding, require_run


@takes(ComputeSettings)
def resume(run: str | os.PathLike[str], *, sweeps: int | None = None, settings: Settings) -> Model:
    """Finish a run from its last checkpoint. The result is that of an unbroken run, and the input is not read again.

    Args:
        run: a run folder.
        sweeps: go on to this many sweeps in all.
    """
    with holding(require_run(run), overwrite=True) as folder:
        folder.reopen()
        if sweeps is not None:
            folder.save(_extended(folder.job, sweeps))
        # The main job's number decides, in case the last change of it was cut short.
        if folder.baseline is not None and folder.baseline.settings.train.sweeps != folder.job.settings.train.sweeps:
            folder.save_baseline(_extended(folder.baseline, folder.job.settings.train.sweeps))
        return finish(folder)


def _extended(job: Job, sweeps: int) -> Job:
    settings = job.settings.changed(sweeps=sweeps)
    if job.state is not None and sweeps < job.state.sweeps:
        raise UserError(
            f"--sweeps is {sweeps}, but the run has made {job.state.sweeps} already. "
            "Give the number in all, not the number to add."
        )
    return replace(job, settings=settings)
