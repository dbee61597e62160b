"""How much repeated text can a model bear?"""

from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np
import polars as pl

from authorless import pipeline
from authorless.data.corpus import Corpus, Fate
from authorless.measure.heldout import held_out
from authorless.measure.significance import intervals
from authorless.reports.page import Figure, Table
from authorless.run.job import Job
from authorless.runtime.errors import UserError
from authorless.settings.study import Plan
from authorless.studies.before_after import VERDICTS, BeforeAfter, compared, means
from authorless.studies.charts import dots
from authorless.studies.conclusions import Conclusions, Section
from authorless.studies.design import Labels, Tables, Train
from authorless.studies.duplication_trials import (
    COPIES,
    FOREIGN,
    NATIVE,
    ONE_PAGE,
    Trial,
    by_group,
    of_pages,
    page_scores,
    some_pages,
)
from authorless.studies.stored_runs import StoredRuns

# Without and with --full. The paper's corpora have these two sizes.
PAGES = {False: 2_500, True: 25_000}
SHARES = {False: (0.01, 0.1), True: (0.0001, 0.001, 0.01, 0.1)}
TIMES = {False: (16, 128, 1024), True: tuple(2**power for power in range(1, 15))}
COPIES_OF_A_SHARE = 2, 4, 8
LEAST_PAGES = 10
SLIGHT = 0.01
CONTROL = {"experiment": "control", "case": "no repetition", "pages": 0, "copies": 1}
FIT = ["repeated_entropy", "repeated_perplexity", "singular_entropy", "singular_perplexity"]
TAKEOVER = ["topics_taken_over", "sequestered", "key_overlap"]
HELD_OUT = "held_out_perplexity"
CASE = ["topics", "experiment", "case"]


class Duplication(BeforeAfter):
    """Repetition is planted in a de-duplicated sample of pages, and removed before training, after it, or never."""

    title = "How much repeated text can the model bear?"
    default_topics = (40,)
    paper_topics = (5, 10, 20, 40, 80, 160, 320)

    @classmethod
    def begin(cls, plan: Plan, job: Job) -> Job:
        """Remove the corpus's own repetition, so that only the planted kind is left."""
        level = "passages" if job.corpus.ordered else "near"
        return pipeline.cleaned(replace(job, settings=job.settings.changed(dedupe=level)))

    @cached_property
    def samples(self) -> tuple[Corpus, Corpus]:
        """The training and the test pages."""
        most, (trained, test) = PAGES[self.plan.full], self.split(self.job.corpus)
        return (
            of_pages(trained, some_pages(trained, most, self.seeds[0])),
            of_pages(test, some_pages(test, most // 4, self.seeds[0])),
        )

    @cached_property
    def cases(self) -> list[Labels]:
        """Each kind of repetition. A share that comes to less than a page is left out."""
        count, full = self.samples[0].page_count, self.plan.full
        shares = {f"{100 * share:g}%": int(share * count) for share in SHARES[full] if share * count >= 1}
        cases = [(COPIES, f"{name} × {n}", shares[name], n) for name, n in product(shares, COPIES_OF_A_SHARE)]
        cases += [(ONE_PAGE, f"one page × {times:,}", 1, times) for times in TIMES[full]]
        cases += [(kind, f"{kind} on {name}", shares[name], 1) for kind, name in product((FOREIGN, NATIVE), shares)]
        return [dict(zip(CONTROL, case, strict=True)) for case in cases]

    def arms(self) -> list[Labels]:
        if (count := self.samples[0].page_count) < LEAST_PAGES:
            raise UserError(
                f"Only {count} distinct pages are left to train on, and this study needs {LEAST_PAGES}. "
                "Give more text, or a smaller --page-words."
            )
        return self.crossed_with_topics([CONTROL, *self.cases])

    def run(self, labels: Labels, train: Train) -> Tables:
        (sample, test), seed = self.samples, labels["seed"]
        # The seed decides which pages come first, and so are repeated: the same ones in every case.
        base = of_pages(sample, some_pages(sample, sample.page_count, seed))
        if labels["experiment"] == CONTROL["experiment"]:
            state = train(base)
            scores, perplexity = page_scores(state, base.page_count, seed), held_out(state, test, seed=seed).perplexity
            rows = [
                {**case, "removed": "before", HELD_OUT: perplexity, **by_group(scores, case["pages"])}
                for case in self.cases
            ]
            return {"scores": pl.DataFrame(rows)}
        trial = Trial.planted(base, labels["experiment"], labels["pages"], labels["copies"])
        state = train(trial.corpus)
        never = by_group(page_scores(state, trial.pages, seed), trial.chosen) | trial.takeover(state)
        rows = [
            {"removed": "never", HELD_OUT: held_out(state, test, seed=seed).perplexity, **never},
            {"removed": "after", HELD_OUT: held_out(trial.cleaned(state), test, seed=seed).perplexity},
        ]
        return {"scores": pl.DataFrame(rows)}

    def findings(self, runs: StoredRuns) -> Conclusions:
        corpus, scores = self.job.corpus, runs.table("scores")
        own_share = float(corpus.count_fate(Fate.DUPLICATE).sum() / len(corpus.prepared.word))
        changes = compared(scores, [*CASE, "removed"], [HELD_OUT, *FIT], {"removed": "before"}, SLIGHT)
        never = scores.filter(removed="never")
        overview = means(never, CASE, ["added_share", "topics_taken_over"]).join(
            changes.filter(measure=HELD_OUT, removed="never").select(
                *CASE, perplexity_change="relative", verdict="verdict"
            ),
            on=CASE,
            maintain_order="left",
        )
        sections = [self._rest_section(overview, changes), _repeated_section(scores), _takeover_section(never)]
        recommendation = self.hedged(recommend(overview, own_share))
        return Conclusions(recommendation, sections, {"runs": scores}, {"repeated_share": own_share})

    def _rest_section(self, overview: pl.DataFrame, changes: pl.DataFrame) -> Section:
        sample = self.samples[0]
        text = (
            f"The corpus's own repetition was removed, and {sample.page_count:,} pages ({len(sample.word):,} tokens) "
            "were drawn. Then a share of them, or one page, was made to appear several times in all; or a template of "
            "100 tokens was put before some: Lorem ipsum (foreign), or an excerpt of the corpus (native). The planted "
            "text was removed before training, after it, or never. Lower perplexity is better."
        )
        panels = _panels(changes.filter(measure=HELD_OUT))
        chart = dots(panels, "case", color="removed", title="minus removal before", reference=0)
        return Section(
            "What repetition costs the rest",
            [text, VERDICTS.format(SLIGHT)],
            {"held_out": Figure(chart, "Held-out perplexity: differences paired by seed, with 95% intervals.")},
            {
                "cases": Table(overview.drop("experiment"), "With the planted text left in; means over seeds."),
                "differences": Table(
                    changes.drop("experiment"), "Removal after training, or none, minus removal before."
                ),
            },
        )


def _panels(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(measure=pl.format("{}, K = {}", "measure", "topics"))


def _repeated_section(scores: pl.DataFrame) -> Section:
    found = intervals(scores, [*CASE, "removed"], FIT).drop("experiment")
    return Section(
        "Repeated and singular pages",
        ["A page with low entropy (in nats) keeps to few topics; one with low perplexity is fitted closely."],
        {"pages": Figure(dots(_panels(found), "case", color="removed"), "Means over seeds, with 95% intervals.")},
        {"pages": Table(found)},
    )


def _takeover_section(never: pl.DataFrame) -> Section:
    found = intervals(never, CASE, TAKEOVER).drop("experiment")
    text = (
        "A topic is taken over when most of its tokens are repeated text. 'Sequestered' is the share of that text "
        "in such topics, and 'key overlap' the share of all top words that are among its 20 commonest."
    )
    chart = dots(found, "case", color="topics")
    return Section(
        "Topics taken over",
        [text],
        {"takeover": Figure(chart, "Means over seeds, with 95% intervals.")},
        {"takeover": Table(found)},
    )


def recommend(overview: pl.DataFrame, own_share: float) -> str:
    """Set the corpus's own share of repeated tokens against the least that did harm, or that took a topic."""
    harmful, taking = (
        overview.filter(condition).sort("added_share", "case")
        for condition in (pl.col("verdict") == "higher", pl.col("topics_taken_over") >= 0.5)
    )
    least_harmful, least_taking = (table["added_share"].to_numpy().min(initial=np.inf) for table in (harmful, taking))
    if own_share >= least_harmful:
        advice = "Remove the repeated text before training, with --dedupe"
    elif own_share >= least_taking:
        advice = "Repeated text may take a few topics, which the report flags; --dedupe would free them"
    elif own_share > overview["added_share"].to_numpy().max():
        advice = "Use --dedupe to be safe, since the corpus has more repetition than any trial"
    else:
        advice = "There is no need to de-duplicate before training"
    sentences = [f"{advice}: {own_share:.1%} of this corpus's tokens repeat other text."]
    outcomes = f"clearly raised held-out perplexity by {SLIGHT:.0%} or more", "took over a topic"
    for table, share, outcome in zip((harmful, taking), (least_harmful, least_taking), outcomes, strict=True):
        found = len(table) and f"The least that {outcome} was {share:.1%} of the tokens ({table['case'][0]})."
        sentences.append(found or f"No trial {outcome}.")
    return " ".join(sentences)


DESIGN = Duplication
