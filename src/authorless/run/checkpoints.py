"""When a job is saved in the middle of a long stage."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from authorless.run.job import Job

Save = Callable[[Job], None]

LEAST_SECONDS = 5.0
MOST_SHARE = 0.01  # of the time, however slow the disk


class Checkpoints:
    """Saves one field of a job as a stage advances it. `stage` is its name in the job's `seconds`."""

    def __init__(self, job: Job, field: str, stage: str, save: Save | None) -> None:
        self.job, self.field, self.stage, self.save = job, field, stage, save
        self.began = self.due = time.perf_counter()

    def offer(self, current: Callable[[], Any]) -> None:
        """Save the field's current value, if this is the first offer or enough time has passed since the last."""
        if self.save is not None and (now := time.perf_counter()) >= self.due:
            self.reach(current())
            self.due = now + max(LEAST_SECONDS, (time.perf_counter() - now) / MOST_SHARE)

    def reach(self, value: Any) -> Job:
        """Save the job with this value, and return it."""
        spent = self.job.seconds.get(self.stage, 0.0) + time.perf_counter() - self.began
        job = replace(self.job, **{self.field: value}, seconds=self.job.seconds | {self.stage: spent})
        if self.save is not None:
            self.save(job)
        return job
