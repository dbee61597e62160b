"""`resume`: finish an interrupted run or study, or train a finished run further."""

import os
from dataclasses import replace

from authorless.errors import UserError
from authorless.job import Job
from authorless.model import Model, finish
from authorless.settings import ComputeSettings, Settings, takes
from authorless.store.run_folder import holding, require_run
from authorless.studies.conduct import is_study, resume_study
from authorless.studies.outcome import Study


@takes(ComputeSettings)
def resume(run: str | os.PathLike[str], *, sweeps: int | None = None, settings: Settings) -> Model | Study:
    """Finish a run from its last checkpoint. The result is that of an unbroken run, and the input is not read again.

    Args:
        run: a run folder; or a study's folder, whose finished runs are kept.
        sweeps: go on to this many sweeps in all.
    """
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
        if sweeps is not None and job.state is not None and sweeps < job.state.sweeps:
            raise UserError(
                f"--sweeps is {sweeps}, but the run has made {job.state.sweeps} already. "
                "Give the number in all, not the number to add."
            )
        # The main job's number decides, in case a kill came between storing the two.
        sweeps = job.settings.train.sweeps if sweeps is None else sweeps
        if any(each and each.settings.train.sweeps != sweeps for each in (job, baseline)):
            folder.restart(_extended(job, sweeps), baseline and _extended(baseline, sweeps))
        return finish(folder)


def _extended(job: Job, sweeps: int) -> Job:
    return replace(job, settings=job.settings.changed(sweeps=sweeps))
