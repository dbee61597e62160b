"""The study's grid, and what is done in each run."""

from dataclasses import replace

import numpy as np
import polars as pl

from authorless import pipeline
from authorless.measure.parts_of_speech import loss_by_part_of_speech
from authorless.run.job import Job
from authorless.runtime.errors import UserError, listing
from authorless.settings import TrainSettings
from authorless.settings.study import Plan
from authorless.studies.authorless.evidence import NONE, Evidence
from authorless.studies.authorless.run_tables import leaders, losses, topic_measures
from authorless.studies.authorless.sections import findings
from authorless.studies.conclusions import Conclusions
from authorless.studies.design import Design, Labels, Tables, Train
from authorless.studies.stored_runs import StoredRuns

SMALL_GRID = "af-5 c-05 cp-01 cp-05 loo-01 loo-05 guided-6 guided".split()
FULL_GRID = (
    "af-1 af-5 af-10 c-001 c-005 c-01 c-05 c-1 cp-001 cp-005 cp-01 cp-05 cp-1 loo-01 loo-05 guided-6 guided".split()
)


class Authorless(Design):
    """Every treatment against none, at one or several numbers of topics."""

    title = "Source-specific topics, and what subsampling does to them"

    @classmethod
    def begin(cls, plan: Plan, job: Job) -> Job:
        catalogue = job.corpus.catalogue
        if (sources := np.count_nonzero(job.corpus.sources().sum(job.corpus.lengths))) < 2:
            seen = f" The columns are {listing(catalogue.columns, 40)}." if catalogue.columns else ""
            raise UserError(
                f"This study compares sources and needs at least two with text, but the input has {sources}."
                f"{seen} Name the right column with --source (in Python, a list of texts takes sources=)."
            )
        return pipeline.cleaned(job)

    def arms(self) -> list[Labels]:
        grid = self.plan.treatments or (FULL_GRID if self.plan.full else SMALL_GRID)
        treated, untreated = self._sizes()
        return [
            {"treatment": treatment, "topics": topics}
            for treatment in dict.fromkeys([NONE, *grid])
            for topics in (sorted({*treated, *untreated}) if treatment == NONE else treated)
        ]

    def _sizes(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The numbers of topics for every treatment, and further ones for untreated models alone."""
        if self.plan.topics:
            return self.plan.topics, ()
        usual = TrainSettings().topic_count
        if not self.plan.full:
            return (usual,), (usual // 2, 2 * usual)
        # The paper takes about as many topics as sources: 50 for the courts, 250 for the novels.
        middle = usual * int(np.clip(round(len(self.job.corpus.sources()) / usual), 1, 5))
        return (middle // 2, middle, 3 * middle // 2), (4 * middle,)

    def run(self, labels: Labels, train: Train) -> Tables:
        try:
            job = self.subsampled(labels)
        except UserError as error:  # such as af-5 with five sources, which would leave no word
            return {"refused": pl.DataFrame({"reason": [str(error)]})}
        state = train(job.state or job.corpus)
        tables = {
            "topics": topic_measures(state, labels["seed"]),
            "losses": losses(self.job.corpus, job.corpus),
            "parts_of_speech": loss_by_part_of_speech(self.job.corpus, job.corpus),
        }
        return tables | ({"leaders": leaders(replace(job, state=state))} if labels["seed"] == self.seeds[0] else {})

    def findings(self, runs: StoredRuns) -> Conclusions:
        treated, _ = self._sizes()
        return findings(Evidence(runs, treated[len(treated) // 2]))
