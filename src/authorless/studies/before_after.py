"""What the studies of preprocessing share: a held-out split, scores of quality, and words for a difference."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import polars as pl

from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.measure.coherence import coherence, npmi
from authorless.measure.heldout import HeldOut, split_documents
from authorless.measure.key_terms import KEY_TERMS
from authorless.measure.significance import differences, intervals
from authorless.runtime.errors import UserError
from authorless.studies.design import Design

TEST_SHARE = 0.2
SLIGHT = 0.05  # a significant difference under this share of the reference is called slight
NO_DIFFERENCE = "no clear difference"
ENOUGH_SEEDS = 5
VERDICTS = (
    "Differences are paired by seed, with 95% intervals. A verdict needs a significant t-test after Holm's "
    "correction, and is 'slightly' where the change is under {:.0%} of the reference."
)


class BeforeAfter(Design):
    """A study that applies a treatment before training and after it, and scores both on the same held-out documents.

    Attributes:
        default_topics, paper_topics: the numbers of topics without and with `--full`.
    """

    default_topics: ClassVar[tuple[int, ...]] = (50,)
    paper_topics: ClassVar[tuple[int, ...]] = (10, 50, 200)

    def crossed_with_topics(self, arms: Sequence[Mapping[str, Any]]) -> list[Mapping[str, Any]]:
        """Some arms at each number of topics, once the options and the corpus are known to suit the study."""
        if set(self.plan.treatments) - {"none"}:
            raise UserError(f"The {self.plan.kind} study does not subsample. Leave out --treatment.")
        if not all(len(half.word) for half in self.split(self.job.corpus)):
            raise UserError("Too few documents have text left for some to be held out. Give more, or shorter ones.")
        sizes = self.plan.topics or (self.paper_topics if self.plan.full else self.default_topics)
        return [{"topics": topics, **arm} for topics in sizes for arm in arms]

    def split(self, corpus: Corpus) -> tuple[Corpus, Corpus]:
        """The training and the test documents of a treated corpus: the same ones in every run."""
        return split_documents(corpus, TEST_SHARE, seed=self.seeds[0])

    def hedged(self, recommendation: str) -> str:
        """A recommendation, as far as the number of seeds supports it."""
        more = f"Use --runs {ENOUGH_SEEDS} or more."
        if self.plan.runs == 1:
            return f"One seed cannot tell a difference from chance, so there is no recommendation. {more}"
        if self.plan.runs < ENOUGH_SEEDS:
            return f"{recommendation} With only {self.plan.runs} seeds, a real difference may have gone unseen. {more}"
        return recommendation


def coherences(state: State) -> dict[str, float]:
    """Mallet's coherence and NPMI of the top 15 words, as means over the topics."""
    return {
        "coherence": float(np.nanmean(coherence(state, KEY_TERMS))),
        "npmi": float(np.nanmean(npmi(state, KEY_TERMS))),
    }


def likelihoods(scored: HeldOut) -> dict[str, float]:
    """Held-out log likelihood for each token, raw and beyond the unigram model's."""
    return {"likelihood": scored.per_token, "normalised_likelihood": scored.normalised}


def compared(
    table: pl.DataFrame,
    by: Sequence[str],
    measures: Sequence[str],
    reference: Mapping[str, Any],
    slight: float = SLIGHT,
) -> pl.DataFrame:
    """`differences`, with each as a `relative` share of its reference's mean, and a `verdict` in words."""
    keys = [*(name for name in by if name not in reference), "measure"]
    base = intervals(table.filter(**reference), by, measures).select(*keys, reference="mean")
    changes = differences(table, by, measures, reference).join(base, on=keys, maintain_order="left")
    relative = pl.when(pl.col("reference") != 0).then(pl.col("mean") / pl.col("reference").abs())
    degree = pl.when(relative.abs() < slight).then(pl.lit("slightly ")).otherwise(pl.lit(""))
    direction = pl.when(pl.col("mean") > 0).then(pl.lit("higher")).otherwise(pl.lit("lower"))
    verdict = pl.when("significant").then(degree + direction).otherwise(pl.lit(NO_DIFFERENCE))
    return changes.with_columns(relative=relative, verdict=verdict).drop("p", "significant")


def means(table: pl.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pl.DataFrame:
    """A row for each arm, with its mean of each measure."""
    return table.group_by(by, maintain_order=True).agg(pl.col(measures).fill_nan(None).mean())
