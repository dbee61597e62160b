"""The mildest treatment that does the job, and the sentences that recommend it."""

from typing import Any

import polars as pl

from authorless.measure.significance import ENOUGH_RUNS, least_detectable
from authorless.studies.authorless.evidence import NONE, Evidence

TOLERATED = 0.05  # the share of source-specific topics at which a treatment has done its job


def mildest(means: pl.DataFrame, flags: list[str]) -> dict[str, Any]:
    """The row that removes fewest tokens among those that do the job; failing that, the one that comes closest.

    With several source columns the worst counts, and is given as `share`.
    """
    rows = means.with_columns(share=pl.max_horizontal(flags))
    rows = rows.with_columns(does_the_job=pl.col("share").round(9) <= TOLERATED)
    shortfall = pl.when(~pl.col("does_the_job")).then("share").otherwise(0)
    return rows.sort(shortfall, "tokens_removed", maintain_order=True).row(0, named=True)


def recommendation(evidence: Evidence, tests: pl.DataFrame) -> str:
    """What to use and what it costs. `tests` has the treatments' differences in NPMI from no treatment."""
    means = evidence.at_size(evidence.means)
    choice, untreated = mildest(means, evidence.flags), mildest(means.filter(treatment=NONE), evidence.flags)
    name, aim = choice["treatment"], f"{TOLERATED:.0%}"
    problem = f"With {evidence.size} topics and no treatment, {untreated['share']:.1%} of topics are source-specific."
    if untreated["does_the_job"]:
        return f"{problem} That is within the aim of {aim}, so this corpus needs no subsampling: use --treatment none."
    if name == NONE:
        return f"{problem} No treatment tried does better. Try a stronger one, such as guided-3."
    effect = f"it leaves {choice['share']:.1%} and removes {choice['tokens_removed']:.1%} of the tokens"
    if choice["does_the_job"]:
        advice = f"Use --treatment {name}, the mildest of those tried that meets the aim of {aim}: {effect}."
    else:
        advice = f"No treatment tried meets the aim of {aim}. The closest is {name}: {effect}."
    family = tests.filter(measure="npmi_cross_cutting")
    if not len(test := evidence.at_size(family).filter(treatment=name)):
        return f"{problem} {advice}"
    before, after = untreated["npmi_cross_cutting"], choice["npmi_cross_cutting"]
    cost = f"The coherence (NPMI) of the cross-cutting topics goes from {before:.3f} to {after:.3f}"
    return f"{problem} {advice} {cost}{_verdict(test.row(0, named=True), family['p'].count())}"


def _verdict(test: dict[str, Any], tests: int) -> str:
    if test["p"] is None:
        return ", a change that one run cannot test."
    if test["significant"]:
        return ", a significant change."
    least = least_detectable(test, tests)
    if test["runs"] >= ENOUGH_RUNS:
        return f", which is not significant; the study could have found a change of about {least:.3f}."
    missed = "any likely change" if least > 1 else f"a change under about {least:.3f}"
    return (
        f". With only {test['runs']} seeds, the study could not have found {missed}, so there may be one. "
        f"Use --runs {ENOUGH_RUNS} or more."
    )
