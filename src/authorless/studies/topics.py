"""`study topics`: how many topics suit a corpus?"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import polars as pl

from authorless import pipeline
from authorless.measure.alignment import TopicWords, all_nearest, recurring, stability
from authorless.measure.coherence import coherence, npmi
from authorless.measure.heldout import held_out, split_documents
from authorless.measure.significance import intervals
from authorless.measure.sources import SOURCE_SPECIFIC, specificity
from authorless.measure.words import top_words
from authorless.reports.page import Figure, Table
from authorless.run.job import Job
from authorless.runtime.wording import series
from authorless.settings import TreatSettings
from authorless.settings.study import Plan
from authorless.settings.treatment_names import Treatment
from authorless.studies.charts import dots
from authorless.studies.conclusions import Conclusions, Section
from authorless.studies.design import Design, Labels, Tables, Train
from authorless.studies.stored_runs import StoredRuns
from authorless.treat.subsample import require_sources

SMALL_GRID, FULL_GRID = (10, 25, 50, 100), (5, 10, 25, 50, 75, 100, 150, 250, 500)
ARM = "treatment", "topics"
MEASURES = "held_out", "npmi", "coherence", "exclusivity", "stability", "source_specific"

LEAST_RECURRING, NPMI_SLACK, SOURCE_SPECIFIC_SLACK, FIT_SLACK = 0.5, 0.05, 0.1, 0.02
RULE = (
    f"A number of topics is sound if at least {LEAST_RECURRING:.0%} of its topics recur with other seeds, as "
    f"`compare` judges it, its NPMI is within {NPMI_SLACK} of the best, and its share of source-specific topics is "
    f"within {SOURCE_SPECIFIC_SLACK * 100:.0f} points of the lowest. The recommendation is the smallest sound number "
    f"whose held-out gain is within {FIT_SLACK:.0%} of the best sound one's. It is a place to start: read the topics."
)
_TESTS = {  # by what it means to fail them
    "too few of them recur with other seeds": pl.col("recurring") >= LEAST_RECURRING,
    "they are less coherent": pl.col("npmi") >= pl.max("npmi") - NPMI_SLACK,
    "more of them are source-specific": pl.col("source_specific") <= pl.min("source_specific") + SOURCE_SPECIFIC_SLACK,
}


class Topics(Design):
    """One treatment or several, at each number of topics, with a tenth of the documents held out."""

    title = "How many topics?"
    limits: ClassVar[Mapping[str, Any]] = {}  # its advice is for `fit`, and so are its defaults

    @classmethod
    def begin(cls, plan: Plan, job: Job) -> Job:
        for name in plan.treatments:
            require_sources(job.corpus.catalogue, Treatment.named(name))
        split_documents(job.corpus)  # refuses a single document now, and not in every run
        if not plan.treatments and len(job.corpus.sources()) < 2:
            job = replace(job, notes=(*job.notes, "The input has fewer than two sources, so nothing is subsampled."))
        return pipeline.cleaned(job)

    def arms(self) -> list[Labels]:
        usual = TreatSettings().treatment if len(self.job.corpus.sources()) > 1 else "none"
        sizes = self.plan.topics or (FULL_GRID if self.plan.full else SMALL_GRID)
        return [{"treatment": name, "topics": topics} for name in self.plan.treatments or [usual] for topics in sizes]

    def run(self, labels: Labels, train: Train) -> Tables:
        # Every run holds out the same documents, so that their difficulty does not hide the effect of K.
        training, test = split_documents(self.subsampled(labels).corpus, seed=self.seeds[0])
        state = train(training)
        scored, used = held_out(state, test, seed=labels["seed"]), state.topic_tokens > 0
        measures = {
            "held_out": scored.normalised,
            "perplexity": scored.perplexity,
            "npmi": npmi(state)[used].mean(),
            "coherence": coherence(state)[used].mean(),
            "exclusivity": top_words(state)
            .group_by("topic")
            .agg(pl.mean("exclusivity"))
            .sort("topic")["exclusivity"]
            .mean(),
            "source_specific": np.nan,
        }
        if len(training.sources()) > 1:
            flags = [specificity(state, column)[used] > SOURCE_SPECIFIC for column in training.catalogue.source_columns]
            measures["source_specific"] = np.any(flags, axis=0).mean()
        return {"runs": pl.DataFrame([measures]).fill_nan(None)}

    def findings(self, runs: StoredRuns) -> Conclusions:
        scores = pl.concat(_recurrence(runs.topic_words(**arm)) for arm in self.arms())
        by_run = runs.table("runs").hstack(scores)
        means = by_run.group_by(ARM, maintain_order=True).agg(pl.mean(*MEASURES, "recurring"))
        groups = means.partition_by("treatment", maintain_order=True)
        choices = [choose(group) for group in groups]
        spread = intervals(by_run, ARM, MEASURES)
        chart = dots(spread, "topics", color="treatment" if len(groups) > 1 else None, log=True)
        overview = means.drop("coherence", *["treatment"] * (len(groups) == 1))
        section = Section(
            "Six measures against the number of topics",
            [
                "Held out is the log likelihood of unseen documents, in nats a token, beyond what word frequencies "
                "alone predict. NPMI and Mallet's coherence say how much a topic's top words occur together, "
                "exclusivity how far they are its own, and stability how closely it comes back with other seeds. "
                "Higher is better, except for the share of source-specific topics.",
                RULE,
            ],
            {"measures": Figure(chart, "Bars are 95% intervals over runs.")},
            {"overview": Table(overview, "Means over runs. The last two columns are shares of the topics.")},
        )
        return Conclusions(
            " ".join(advice(choice, group) for choice, group in zip(choices, groups, strict=True)),
            [section],
            {"runs": by_run, "intervals": spread},
            {"recommended": [{name: choice[name] for name in (*ARM, "sound")} for choice in choices]},
            ["One run gives no intervals or stability. Give --runs 5 or more."] * (self.plan.runs == 1),
        )


def _recurrence(models: list[TopicWords]) -> pl.DataFrame:
    """For each run of one setting, its topics' mean `stability`, and the share of them that is `recurring`."""
    matches = all_nearest(models)
    rows = [
        (scores[used].mean(), found[used].mean() if len(models) > 1 else np.nan)
        for model, scores, found in zip(models, stability(models, matches), recurring(models, matches), strict=True)
        for used in [model.tokens > 0]
    ]
    return pl.DataFrame(rows, ["stability", "recurring"], orient="row").fill_nan(None)


def _judged(means: pl.DataFrame) -> pl.DataFrame:
    """Whether each row passes each test, and so is `sound`. A missing measure is no objection."""
    passed = {flaw: test.fill_null(True) for flaw, test in _TESTS.items()}
    return means.with_columns(**passed, sound=pl.all_horizontal(passed.values()))


def choose(means: pl.DataFrame) -> dict[str, Any]:
    """The row that `RULE` recommends; if none is `sound`, the most stable."""
    rows = _judged(means)
    if not rows["sound"].any():
        return rows.sort("stability", descending=True, maintain_order=True).row(0, named=True)
    best = pl.max("held_out")
    fitting = rows.filter("sound").filter(pl.col("held_out") >= best - FIT_SLACK * best.abs())
    return fitting.sort("topics").row(0, named=True)


def advice(choice: dict[str, Any], means: pl.DataFrame) -> str:
    """The chosen number of topics, and why it is no higher."""
    topics, sizes = choice["topics"], means["topics"].to_list()
    facts = [f"a held-out gain of {choice['held_out']:.3f} nats a token", f"NPMI {choice['npmi']:.3f}"]
    if choice["recurring"] is not None:
        facts.append(f"{choice['recurring']:.0%} of topics recurring with other seeds")
    if choice["source_specific"] is not None:
        facts.append(f"{choice['source_specific']:.0%} source-specific")
    sentences = [f"With --treatment {choice['treatment']}, start from --topics {topics}: {', '.join(facts)}."]
    if not choice["sound"]:
        sentences.append("No number tried was sound on every count, and this is the most stable of them.")
    fittest = _judged(means).sort("held_out").row(-1, named=True)
    if fittest["topics"] > topics and choice["sound"]:
        flaws = [flaw for flaw in _TESTS if not fittest[flaw]] or [f"by under {FIT_SLACK:.0%}"]
        sentences.append(f"{fittest['topics']} topics predict best, but {series(flaws)}.")
    if len(sizes) > 1 and topics in (min(sizes), max(sizes)):
        end, beyond = ("largest", "more") if topics == max(sizes) else ("smallest", "fewer")
        sentences.append(f"As {topics} is the {end} number tried, try {beyond} too.")
    return " ".join(sentences)


DESIGN = Topics
