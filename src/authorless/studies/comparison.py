"""Any models side by side: which topics they share, and how stable each one is."""

from collections.abc import Mapping
from itertools import combinations

import altair as alt
import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.state import State
from authorless.measure.alignment import CLOSE, FAR, FATES, Nearest, all_nearest, fates, on_one_vocabulary, stability
from authorless.measure.sources import source_metrics
from authorless.measure.variation import variation_of_information
from authorless.measure.words import first_words, top_words
from authorless.reports.charts import Chart
from authorless.reports.page import Figure, Table
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.studies.charts import KIND, by_kind, in_order
from authorless.studies.conclusions import Conclusions, Section
from authorless.studies.outcome import Study
from authorless.studies.stored_runs import labelled

MOST_POINTS, LINKED_WORDS = 3000, 8
METHOD = (
    "Each topic is linked to its nearest in every other run, by the Jensen-Shannon divergence of their words: 0 for "
    "equal topics, and 1 if they share no word. Words are matched by their spelling."
)


def comparison(runs: Mapping[str, State]) -> Study:
    """Align the topics of some named models."""
    names, states = list(runs), list(runs.values())
    models = on_one_vocabulary(states)
    matches = all_nearest(models)
    described = parallel.each(_topics, zip(names, states, stability(models, matches), strict=True), local=True)
    topics = pl.concat(described)
    alignment = _alignment(names, matches, topics)
    pairs = _pairs(runs, alignment)
    recurs = pl.col("stability") > 1 - CLOSE
    overview = topics.group_by("run", maintain_order=True).agg(
        pl.len().cast(int).alias("topics"),
        pl.sum("tokens"),
        pl.mean("stability", "source_specific"),
        recurring=recurs.mean(),
    )
    mean, share = topics.select(pl.mean("stability"), recurs.mean().alias("recurring")).row(0)
    finding = (
        f"Over {len(names)} runs, the mean stability of a topic is {mean:.2f}, and {share:.0%} of topics recur: their "
        f"stability is over {1 - CLOSE}. Build an argument on those, and treat the others as accidents of one run."
    )
    sections = [_stability(overview, topics), _between_runs(pairs)]
    if len(fated := _source_specific(topics, alignment, *names[:2])):
        sections.insert(1, _fates(fated, *names[:2]))
    numbers = {"stability": mean, "recurring": share}
    findings = Conclusions(finding, sections, {"alignment": alignment}, numbers, main=len(sections) - 1)
    return Study("Topics across runs", METHOD, findings, {"kind": "compare", "runs": names})


def _topics(name: str, state: State, scores: Array) -> pl.DataFrame:
    sources = source_metrics(state).select("source_specific", "major_source")
    columns = {"tokens": state.topic_tokens, "stability": scores, **sources.to_dict()}
    words = top_words(state).group_by("topic").agg(words=pl.col("word").str.join(" "))
    table = pl.DataFrame({"topic": np.arange(state.topic_count), **columns})
    return labelled(table.join(words, on="topic", maintain_order="left"), {"run": name})


def _alignment(names: list[str], matches: dict[tuple[int, int], Nearest], topics: pl.DataFrame) -> pl.DataFrame:
    links = pl.concat(
        labelled(fates(forward, matches[j, i]), {"run": names[i], "other_run": names[j]})
        for (i, j), forward in matches.items()
    )
    own = topics.select("run", "topic", first_words("words", LINKED_WORDS))
    other = own.select(other_run="run", nearest="topic", nearest_words="words")
    links = links.join(own, ["run", "topic"], "left", maintain_order="left")
    return links.join(other, ["other_run", "nearest"], "left", maintain_order="left")


def _source_specific(topics: pl.DataFrame, alignment: pl.DataFrame, run: str, other: str) -> pl.DataFrame:
    """One run's source-specific topics, largest first, each with its fate in another."""
    flagged = topics.filter("source_specific", run=run).sort("tokens", descending=True, maintain_order=True)
    links = alignment.filter(run=run, other_run=other)
    return flagged.select("topic", source="major_source").join(links, "topic", maintain_order="left")


def _fates(fated: pl.DataFrame, run: str, other: str) -> Section:
    table = fated.select("topic", "source", "words", "fate", "nearest", "nearest_words")
    caption = f"The source-specific topics of {run}, each beside its nearest in {other}."
    return Section("What became of the source-specific topics", tables={"source_specific": Table(table, caption)})


def _variation(first: State, second: State) -> float | None:
    try:
        return variation_of_information(first, second)
    except UserError:
        return None


def _pairs(runs: Mapping[str, State], alignment: pl.DataFrame) -> pl.DataFrame:
    """A row for each ordered pair of runs."""
    unordered = list(combinations(runs, 2))
    found = parallel.each(_variation, ((runs[one], runs[other]) for one, other in unordered), local=True)
    variation = dict(zip(map(frozenset, unordered), found, strict=True))
    table = alignment.group_by("run", "other_run", maintain_order=True).agg(
        pl.mean("divergence"), *((pl.col("fate") == fate).sum().cast(int).alias(fate) for fate in FATES)
    )
    backwards = table.select(run="other_run", other_run="run", appears="vanishes")
    values = [variation[frozenset(pair)] for pair in table.select("run", "other_run").iter_rows()]
    return table.join(backwards, on=["run", "other_run"], maintain_order="left").with_columns(
        variation_of_information=pl.Series(values, dtype=pl.Float64)
    )


def _stability(overview: pl.DataFrame, topics: pl.DataFrame) -> Section:
    shown = topics.gather_every(-(-len(topics) // MOST_POINTS))
    points = alt.Chart(
        shown.select("run", "topic", "tokens", pl.col("stability").round(3), KIND, first_words("words", 8))
    )
    chart = points.mark_circle(size=24, opacity=0.55).encode(
        alt.X("tokens:Q", scale=alt.Scale(type="log", nice=False, padding=10), axis=alt.Axis(format="~s", grid=False)),
        alt.Y("stability:Q", scale=alt.Scale(domain=[0, 1])),
        by_kind(),
        tooltip=["run:N", "topic:Q", "words:N"],
    )
    ranked = topics.sort(pl.col("run").cast(pl.Enum(overview["run"])), "stability", descending=[False, True])
    return Section(
        "Stability",
        ["A topic's stability is 1 minus its mean divergence from the nearest topic of each other run."],
        {"stability": Figure(chart, "Each dot is a topic.")},
        {
            "overview": Table(overview, "The last two columns are shares of the topics that have tokens."),
            "topics": Table(ranked, "Each run's topics, the most stable first.", most=300),
        },
    )


def _between_runs(pairs: pl.DataFrame) -> Section:
    return Section(
        "Between runs",
        [
            f"A topic persists in another run under a divergence of {CLOSE}, vanishes over {FAR}, and changes in "
            f"between; it splits if it is the nearest, within {FAR}, of several. A topic of the other run appears if "
            f"none is within {FAR} of it. Variation of information, in nats, is 0 if both divide the tokens alike, "
            "and blank for runs that were not prepared from the very same tokens."
        ],
        {
            "divergence": Figure(
                _heat_map(pairs), "The mean divergence of a run's topics from their nearest in another."
            )
        },
        {"pairs": Table(pairs, "Numbers of topics. The link of every topic is in the table alignment.")},
    )


def _heat_map(pairs: pl.DataFrame) -> Chart:
    names = in_order(pairs, "run")
    cells = alt.Chart(pairs.select("run", "other_run", "divergence")).encode(
        alt.X("other_run:N", sort=names, title="other run", axis=alt.Axis(labelAngle=-45)), alt.Y("run:N", sort=names)
    )
    shades = cells.mark_rect(opacity=0.6).encode(alt.Color("divergence:Q", scale=alt.Scale(domain=[0, 1]), legend=None))
    numbers = cells.mark_text().encode(text=alt.Text("divergence:Q", format=".2f"))
    return (shades + numbers).properties(width=alt.Step(44), height=alt.Step(28))
