"""The report of `study authorless`, section by section in the paper's order."""

import numpy as np
import polars as pl

from authorless.measure.alignment import CLOSE, FAR, FATES
from authorless.measure.distinctive import one_source_bits
from authorless.measure.significance import ENOUGH_RUNS, differences, intervals
from authorless.measure.word_rates import PER
from authorless.measure.words import first_words
from authorless.reports.page import Figure, Table
from authorless.studies.authorless import figures
from authorless.studies.authorless.advice import TOLERATED, mildest, recommendation
from authorless.studies.authorless.evidence import METRICS, NONE, Evidence
from authorless.studies.authorless.word_rates import word_rates
from authorless.studies.charts import dots
from authorless.studies.conclusions import Conclusions, Section

COHERENCES = "coherence", "npmi", "npmi_cross_cutting"
EXAMPLES = 7
INTERVALS = "Bars are 95% intervals over runs."


def findings(evidence: Evidence) -> Conclusions:
    """Everything that the study has to tell."""
    arm, measures = ["treatment", "topics"], evidence.means.columns[2:]
    tests = differences(evidence.by_run, arm, measures, {"treatment": NONE})
    choice = mildest(evidence.at_size(evidence.means), evidence.flags)
    treated = evidence.at_size(evidence.means).filter(pl.col("treatment") != NONE)
    shown = mildest(treated, evidence.flags)["treatment"] if len(treated) else NONE
    sections = [_overview(evidence), _distributions(evidence, shown), _word_rates(evidence)]
    if len(treated):
        sections += [_post_hoc(evidence), _coherence(evidence, tests), _losses(evidence), _alignment(evidence, shown)]
    sections += [_stability(evidence), _leaders(evidence, shown)]
    details = {
        "runs": evidence.by_run,
        "topics": evidence.topics,
        "intervals": intervals(evidence.by_run, arm, measures),
        "differences": tests,
    } | ({"alignment": evidence.alignment, "post_hoc_runs": evidence.post_hoc} if len(treated) else {})
    notes = [f"{name} is left out. {reason}" for name, reason in evidence.refused.items()]
    if evidence.corpus.prepared.tag is None:
        notes.append("The input has no part-of-speech tags. For the loss by part of speech, give --tagger.")
    if len(evidence.seeds) == 1:
        notes.append("One run gives no intervals, significance or stability. Give --runs 5 or more.")
    elif len(evidence.seeds) < ENOUGH_RUNS:
        notes.append(
            f"With only {len(evidence.seeds)} seeds, the tests could not have found any but a very large change: "
            f"'not significant' does not mean 'no change'. Give --runs {ENOUGH_RUNS} or more."
        )
    return Conclusions(
        recommendation(evidence, tests),
        [section for section in sections if section is not None],
        details,
        {"recommended": {name: choice[name] for name in ("treatment", "topics", "does_the_job")}},
        notes,
    )


def _overview(evidence: Evidence) -> Section:
    means = evidence.means.select("treatment", "topics", *evidence.flags, "tokens_removed", "npmi", "stability")
    shares = intervals(evidence.at_size(evidence.by_run), ["treatment"], ["source_specific"])
    points = shares.join(
        evidence.at_size(means).select("treatment", "tokens_removed"), on="treatment", maintain_order="left"
    )
    caption = f"With {evidence.size} topics. The dashed line is the aim of {TOLERATED:.0%}. {INTERVALS}"
    return Section(
        "Source-specific topics against tokens removed",
        [
            "A topic is source-specific when one source's share of it is more than halfway from that source's share of "
            "the corpus to the whole topic. The best treatment is low and to the left."
        ],
        {"curve": Figure(figures.curve(points), caption)},
        {"overview": Table(means, "Means over runs. Source-specific topics and tokens removed are shares of 1.")},
    )


def _distributions(evidence: Evidence, shown: str) -> Section:
    topics = evidence.topics
    first = evidence.at_size(topics).filter(seed=evidence.seeds[0]).drop_nulls("author_entropy")
    columns = "treatment", "topic", *METRICS, "minus_major_shuffled", "balanced_shuffled", "major_source", "words"
    examples = pl.concat(
        _spread(first.filter(treatment=name).sort("author_entropy", descending=True)).select(columns)
        for name in dict.fromkeys([NONE, shown])
    )
    bits = one_source_bits(len(evidence.corpus.sources()))
    pooled = "The topics of all runs are pooled, and dashed lines are medians."
    return Section(
        "Three measures of a topic's tie to its sources",
        [
            "Author entropy is high when many sources use a topic. Minus-major divergence is how far its words change "
            "without its largest source, and balanced divergence how far they change when all sources weigh the same; "
            "for both, low is good. Noise alone raises the divergences of small topics, so read each against its value "
            "with the sources shuffled."
        ],
        {
            "metrics_by_topics": Figure(
                figures.distributions(topics.filter(treatment=NONE), "topics"),
                f"Untreated models, by number of topics (the paper's Figure 1). {pooled}",
            ),
            "metrics_by_treatment": Figure(
                figures.distributions(evidence.at_size(topics), "treatment"),
                f"By treatment, with {evidence.size} topics (Figure 3). {pooled}",
            ),
        },
        {
            "examples": Table(
                examples,
                "Topics of the first run, from the most widely used to the least (Table 2). A star marks a word that "
                f"is one source's within the topic: its author entropy is under {bits:.2g} bit.",
            )
        },
    )


def _spread(rows: pl.DataFrame) -> pl.DataFrame:
    return rows[np.unique(np.linspace(0, len(rows) - 1, EXAMPLES).round().astype(int))]


def _word_rates(evidence: Evidence) -> Section | None:
    if (rates := word_rates(evidence.corpus)) is None:
        return None
    return Section(
        "Which words are thinned",
        [
            "The paper fits a gamma distribution to a word's rates over the sources, and cuts it off where only a "
            "share t of it lies higher. A source beyond the cut-off is thinned back to it (cp) or loses the "
            "word (c). With few sources, one heavy user stretches the fit so far that it escapes; loo leaves it out."
        ],
        {
            "word_rates": Figure(
                figures.rates_against_gamma(rates),
                "The private and the shared words that one source over-uses most (Figure 2). Each dot is a source that "
                "uses the word, the line is the fitted gamma, and dashed lines are cut-offs.",
            )
        },
        {
            "word_rates": Table(
                rates.sources.drop("tail").sort("rate", descending=True), f"Uses in {PER:,} tokens.", most=8
            )
        },
    )


def _post_hoc(evidence: Evidence) -> Section:
    measures = ["source_specific", *METRICS]
    means = evidence.post_hoc.drop("topics", "seed").group_by("treatment", "removed").mean()
    means = means.sort(pl.col("treatment").cast(pl.Enum(evidence.treatments)), "removed", descending=[False, True])
    chart = dots(intervals(evidence.post_hoc, ["treatment", "removed"], measures[:3]), "treatment", color="removed")
    return Section(
        "Removing the same tokens after training",
        [
            "As a control, each untreated model has the very tokens deleted that a treatment removed before training. "
            "Where the two differ, the treatment changed what the topics are, and not only how they look."
        ],
        {"post_hoc": Figure(chart, INTERVALS)},
        {
            "post_hoc": Table(
                means, "Means over runs. The last column is the largest share of a topic that one source has."
            )
        },
    )


def _coherence(evidence: Evidence, tests: pl.DataFrame) -> Section:
    chart = dots(intervals(evidence.at_size(evidence.by_run), ["treatment"], COHERENCES), "treatment")
    tested = evidence.at_size(tests).filter(pl.col("measure").is_in(COHERENCES)).drop("topics", "runs", "p")
    return Section(
        "Coherence",
        [
            "Do a topic's top words occur together? Higher is better. The paper uses Mallet's coherence; NPMI is "
            "counted on the untreated text, so that all treatments are scored alike. Lists of one book's names score "
            "very high, so NPMI is also given for the cross-cutting topics alone: those that are not source-specific."
        ],
        {"coherence": Figure(chart, f"Mean over a model's topics (Figure 4). {INTERVALS}")},
        {
            "coherence": Table(
                tested.rename({"mean": "difference"}),
                "Differences from no treatment. The t-test is over runs, paired by seed, with Holm's correction.",
            )
        },
    )


def _losses(evidence: Evidence) -> Section:
    means = evidence.at_size(evidence.means).filter(pl.col("treatment") != NONE)
    shares = means.unpivot(["tokens_removed", "types_removed"], index="treatment", value_name="removed")
    drawn = {"loss": Figure(figures.shares_removed(shares, "variable"), "Word types and tokens lost (Figure 5).")}
    tables = {"loss": Table(means.select("treatment", "tokens_removed", "types_removed"), "Shares of 1.")}
    tagged = evidence.at_size(evidence.table("parts_of_speech")).filter(pl.col("treatment") != NONE)
    if len(tagged):
        totals = tagged.group_by("treatment", "part_of_speech", maintain_order=True).agg(pl.mean("tokens", "removed"))
        parts = totals.select(
            "treatment",
            "part_of_speech",
            tagged_tokens=pl.col("tokens").cast(int),
            removed=pl.col("removed") / pl.col("tokens"),
            share_of_loss=(pl.col("removed") / pl.sum("removed").over("treatment")).fill_nan(None),
        )
        caption = "The share of each part of speech that is removed (Figure 6)."
        drawn["parts_of_speech"] = Figure(figures.shares_removed(parts, "part_of_speech"), caption)
        tables["parts_of_speech"] = Table(parts, f"{caption[:-12]}, and its share of all that is removed.")
    return Section(
        "What is lost", ["Losses include the pages that a treatment makes too short to train on."], drawn, tables
    )


def _alignment(evidence: Evidence, shown: str) -> Section:
    alignment, fate = evidence.alignment, pl.col("fate")
    counts = alignment.group_by("treatment", maintain_order=True).agg(
        ((fate == name).sum() / len(evidence.seeds)).alias(name) for name in (*FATES, "appears")
    )
    first = alignment.filter(treatment=shown, seed=evidence.seeds[0]).sort("divergence")
    short = first_words("^.*treated_words$", 10)
    examples = pl.concat(
        first.filter(fate=name)[:: -1 if name in ("vanishes", "appears") else 1].head(4) for name in (*FATES, "appears")
    ).select("fate", "divergence", short)
    return Section(
        "Which topics persist, split, appear and vanish",
        [
            f"Each untreated topic is linked to its nearest treated one. It persists under a divergence of {CLOSE}, "
            f"vanishes over {FAR}, and changes in between; it splits if it is the nearest, within {FAR}, of several. A "
            f"treated topic appears if no untreated one is within {FAR}. The row for none compares untreated runs with "
            "each other, and so shows what chance alone does."
        ],
        {"fates": Figure(figures.fates_by_kind(alignment), "What becomes of the untreated topics.")},
        {
            "fates": Table(counts, f"Mean numbers of topics, out of {evidence.size}."),
            "fate_examples": Table(examples, f"The clearest cases under {shown}, each beside its nearest topic."),
        },
    )


def _stability(evidence: Evidence) -> Section | None:
    if len(evidence.seeds) == 1:
        return None
    chart = figures.stability_against_entropy(evidence.at_size(evidence.topics))
    return Section(
        "Stability",
        ["A topic with stability (Eq. 7) near 1 comes back with every seed, and one near 0 was seen only once."],
        {"stability": Figure(chart, "Each dot is a topic (Figure 7).")},
    )


def _leaders(evidence: Evidence, shown: str) -> Section:
    keys = ["treatment", "topics", "seed", "topic"]
    listed = evidence.topics.select(*keys, "words").join(evidence.table("leaders"), on=keys, maintain_order="left")
    first = (pl.col("treatment") == shown) & (pl.col("topics") == evidence.size)
    return Section(
        "Top sources and works",
        ["Both are ranked by their share of a topic's tokens. Thinned tokens count too."],
        tables={
            "top_sources": Table(
                listed.sort(~first, maintain_order=True).drop("seed"),
                f"The first run of each setting, starting with {shown}.",
                most=len(listed.filter(first)),
            )
        },
    )
