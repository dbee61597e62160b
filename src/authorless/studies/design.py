"""What one kind of study has to say: its arms, what a run does, and what the results mean."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from authorless import pipeline
from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.run.job import Job
from authorless.settings import Settings
from authorless.settings.study import Plan
from authorless.studies.conclusions import Conclusions
from authorless.studies.stored_runs import Labels, StoredRuns

Train = Callable[[Corpus | State], State]  # from scratch, or on from a pilot model
Tables = dict[str, pl.DataFrame]


@dataclass(frozen=True, eq=False)
class Design(ABC):
    """A kind of study on one corpus. It is sent to workers, and built again from the folder on resuming.

    Attributes:
        title: of the report.
        limits: preparation limits that take the place of the usual defaults.
    """

    plan: Plan
    job: Job

    title: ClassVar[str]
    limits: ClassVar[Mapping[str, Any]] = {"preset": "paper"}

    @classmethod
    def begin(cls, plan: Plan, job: Job) -> Job:
        """Make what all runs start from, out of the prepared job. After this, no file of the user's is read."""
        return pipeline.cleaned(job)

    @abstractmethod
    def arms(self) -> list[Labels]:
        """What is trained, once for each seed."""

    @abstractmethod
    def run(self, labels: Labels, train: Train) -> Tables:
        """Make a run's corpus, call `train` on it at most once, and measure. Its tables get the labels later."""

    @abstractmethod
    def findings(self, runs: StoredRuns) -> Conclusions:
        """Tables, figures and words, from all the finished runs."""

    @property
    def seeds(self) -> range:
        """Every arm has the same seeds, so that runs can be compared in pairs."""
        return range(self.job.settings.train.seed, self.job.settings.train.seed + self.plan.runs)

    def stored_runs(self, folder: Path) -> StoredRuns:
        """The study's runs, as far as a folder has them."""
        return StoredRuns(folder, self.job.corpus, self.arms(), self.seeds)

    def subsampled(self, labels: Labels) -> Job:
        """The job under a run's `treatment`, exactly as `fit` would treat it."""
        settings = self.settings(labels).changed(treatment=labels["treatment"])
        return pipeline.subsampled(replace(self.job, settings=settings))

    def settings(self, labels: Labels) -> Settings:
        """The study's settings, with a run's seed and number of topics."""
        return self.job.settings.changed(topics=labels["topics"], seed=labels["seed"])


def design_of(kind: str) -> type[Design]:
    """The `DESIGN` of the module that has a kind's name."""
    return import_module(f"authorless.studies.{kind}").DESIGN
