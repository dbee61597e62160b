"""Any models side by side: which topics they share, and which of those recur in independent runs."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import altair as alt
import numpy as np
import polars as pl

from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.measure.alignment import (
    CLOSE,
    FAR,
    FATES,
    all_nearest,
    counterparts,
    fates,
    on_one_vocabulary,
    recurs,
)
from authorless.measure.kinds import KINDS
from authorless.measure.variation import variation_of_information
from authorless.measure.words import first_words
from authorless.reports.charts import Chart
from authorless.reports.page import Figure, Table
from authorless.run.job import Job
from authorless.run.results import Results
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.runtime.wording import counted, series
from authorless.studies.charts import in_order
from authorless.studies.conclusions import Conclusions, Section
from authorless.studies.outcome import Study
from authorless.studies.stored_runs import labelled

MOST_POINTS, LINKED_WORDS, NAMING_WORDS, NARROW_RUNS = 3000, 8, 5, 3
FEW_SWEEPS = 200
METHOD = (
    "Each topic is linked to its nearest in every other run, by the Jensen-Shannon divergence of their words: 0 for "
    f"equal topics, and 1 if they share no word. It is found in that run if the divergence is under {CLOSE} once the "
    "part due to chance is taken off, and no other topic has a better claim. It recurs if most of the independent runs "
    "have it. A run and its edits count as one."
)


def comparison(runs: Mapping[str, Results]) -> Study:
    """Align the topics of some named models."""
    names, originals = list(runs), _originals({name: run.job for name, run in runs.items()})
    topics = pl.concat(parallel.each(_topics, runs.items(), local=True))
    alignment = _alignment(runs, topics)
    topics = _with_recurrence(topics, alignment, originals)
    overview = topics.group_by("run", maintain_order=True).agg(
        pl.len().cast(int).alias("topics"),
        pl.sum("tokens"),
        pl.mean("stability", "source_specific"),
        recurring=pl.mean("recurs"),
    )
    independent = topics.filter(pl.col("run").is_in(set(originals.values())))
    numbers = independent.select(pl.mean("stability"), recurring=pl.mean("recurs")).row(0, named=True)
    leading = [_stability(overview, topics), _matches(topics, alignment, names)]
    if len(fated := _source_specific(topics, alignment, *names[:2])):
        leading.insert(1, _fates(fated, *names[:2]))
    findings = Conclusions(
        " ".join(_finding(runs, originals, topics, alignment)),
        [*leading, _between_runs(_pairs({name: run.state for name, run in runs.items()}, alignment))],
        {"alignment": alignment},
        {**numbers, "independent_runs": len(set(originals.values()))},
        [
            f"{name} comes from the same training as {original}, so the two count as one run."
            for name, original in originals.items()
            if name != original
        ],
        main=len(leading) - (len(names) > NARROW_RUNS),
    )
    return Study("Topics across runs", METHOD, findings, {"kind": "compare", "runs": names})


def _originals(jobs: Mapping[str, Job]) -> dict[str, str]:
    """For each run, the first that comes from the same training: itself, unless it is an edit, copy or continuation."""
    first: dict[str, str] = {}
    for name, job in jobs.items():
        marks = job.origin, job.trained.sha256()
        original = next((first[mark] for mark in marks if mark in first), name)
        first = dict.fromkeys(marks, original) | first
    return {name: first[job.origin] for name, job in jobs.items()}


def _topics(name: str, run: Results) -> pl.DataFrame:
    table = run.listed.filter(pl.col("tokens") > 0)
    label = pl.Series("label", [run.job.labels.get(topic) for topic in table["topic"]], pl.String)
    return labelled(
        table.select("topic", label, "kind", "tokens", "source_specific", "major_source", "words"), {"run": name}
    )


def _unstemmed(state: State) -> State:
    """A state with its words as they were prepared."""
    prepared = state.corpus.prepared
    corpus = prepared.derive(state.corpus.fate, prepared.renamed, prepared.vocabulary)
    return State(corpus, state.topic, Priors(state.priors.alpha, state.priors.beta))


def _alignment(runs: Mapping[str, Results], topics: pl.DataFrame) -> pl.DataFrame:
    """A row for each topic and other run. `matches` has the topics in which it is found there."""
    names = list(runs)
    stemmers = {
        frozenset({r.settings.treat.stem, *(e.stem for e in r.job.edits)} - {None, "none"}) for r in runs.values()
    }
    models = on_one_vocabulary([_unstemmed(run.state) if len(stemmers) > 1 else run.state for run in runs.values()])
    nearest, links = all_nearest(models), []
    for (mine, theirs), forward in nearest.items():
        found, table = (
            counterparts(models[theirs], models[mine], nearest[theirs, mine]),
            fates(forward, nearest[theirs, mine]),
        )
        matches = pl.Series("matches", [np.flatnonzero(found == k).tolist() for k in table["topic"]], pl.List(pl.Int64))
        links.append(labelled(table.with_columns(matches), {"run": names[mine], "other_run": names[theirs]}))
    own = topics.select("run", "topic", "label", first_words("words", LINKED_WORDS))
    other = own.select(other_run="run", nearest="topic", nearest_label="label", nearest_words="words")
    table = pl.concat(links).join(own, ["run", "topic"], "left", maintain_order="left")
    return table.join(other, ["other_run", "nearest"], "left", maintain_order="left")


def _independent(alignment: pl.DataFrame, originals: Mapping[str, str]) -> pl.DataFrame:
    """The links from each run to one run of every other training."""
    other = pl.col("other_run")
    return alignment.filter(other.is_in(set(originals.values())), other != pl.col("run").replace(originals))


def _with_recurrence(topics: pl.DataFrame, alignment: pl.DataFrame, originals: Mapping[str, str]) -> pl.DataFrame:
    scores = (
        _independent(alignment, originals)
        .group_by("run", "topic")
        .agg(stability=1 - pl.mean("divergence"), found_in=1 + (pl.col("matches").list.len() > 0).sum().cast(int))
    )
    scores = scores.with_columns(recurs=recurs(scores["found_in"].to_numpy(), len(set(originals.values()))))
    return topics.join(scores, ["run", "topic"], "left", maintain_order="left").select(pl.exclude("words"), "words")


def _finding(
    runs: Mapping[str, Results], originals: Mapping[str, str], topics: pl.DataFrame, alignment: pl.DataFrame
) -> Iterator[str]:
    """What may be built on in the first run and, if that is little, why."""
    name, independent = next(iter(runs)), list(dict.fromkeys(originals.values()))
    if len(independent) == 1:
        yield "These runs all come from one training, so they cannot show which topics recur."
        yield "For that, fit again with another --seed, and compare with that run."
        return
    own = topics.filter(run=name)
    recurring, themes = own.filter("recurs"), own.filter(kind="theme")
    sound = len(themes.filter("recurs"))
    of_all = f"{len(recurring)} of the {counted(len(own), 'topic')}"
    yield f"Over {len(independent)} independent runs, {of_all} of {name} recur{'s' * (len(recurring) == 1)}."
    if sound:
        yield f"That includes {sound} of its {counted(len(themes), 'theme')}: build an argument on those."
    if others := series(recurring.filter(pl.col("kind") != "theme")["kind"], "or"):
        yield f"Topics of the kind {others} recur{' too' * bool(sound)}, but have no subject to build on."
    if not sound:
        yield "No theme recurs, so do not rest a claim on any."
    if 2 * len(recurring) >= len(own):
        return
    sweeps = {other: runs[other].state.history.all_sweeps for other in independent}
    if short := series(f"{other} had {count}" for other, count in sweeps.items() if 0 < count < FEW_SWEEPS):
        yield f"Topics seldom settle in under {FEW_SWEEPS} sweeps, and {short}. Fit again without --sweeps."
    links = _independent(alignment, originals).filter(run=name).join(recurring, "topic", "anti")
    if partly := links.filter(pl.col("divergence") <= FAR)["topic"].n_unique():
        yield f"Topics with only a partial match: {partly}. The runs divide the same words differently there."
        yield "`authorless study topics` finds a number of topics at which more recur."


def _matches(topics: pl.DataFrame, alignment: pl.DataFrame, names: list[str]) -> Section:
    """The first run's topics, each beside its matches in the others, by their names or first words."""
    name = pl.format("{} {}", "topic", pl.coalesce("label", first_words("words", NAMING_WORDS)))
    called = dict(zip(topics.select("run", "topic").iter_rows(), topics.select(name).to_series(), strict=True))
    own = topics.filter(run=names[0]).sort("recurs", descending=True, maintain_order=True)
    table = own.select(name.alias("topic"), "kind", "recurs")
    for other in names[1:]:
        links = own.select("topic").join(
            alignment.filter(run=names[0], other_run=other), "topic", "left", maintain_order="left"
        )
        cells = [
            " + ".join(called[other, k] for k in matches)
            or (f"({called[other, nearest]})" if divergence <= FAR else "")
            for matches, nearest, divergence in links.select("matches", "nearest", "divergence").iter_rows()
        ]
        table = table.hstack([pl.Series(f"in {other}", cells, pl.String)])
    caption = f"The topics of {names[0]}. A partial match is in brackets, and + joins the parts of a topic that split."
    return Section("Which topic matches which", tables={"matches": Table(table, caption)})


def _source_specific(topics: pl.DataFrame, alignment: pl.DataFrame, run: str, other: str) -> pl.DataFrame:
    """One run's source-specific topics, largest first, each with its fate in another."""
    flagged = topics.filter("source_specific", run=run).sort("tokens", descending=True, maintain_order=True)
    links = alignment.filter(run=run, other_run=other)
    return flagged.select("topic", source="major_source").join(links, "topic", maintain_order="left")


def _fates(fated: pl.DataFrame, run: str, other: str) -> Section:
    words, nearest_words = (
        pl.concat_str(f"{of}label", f"{of}words", separator=": ", ignore_nulls=True) for of in ("", "nearest_")
    )
    table = fated.select("topic", "source", words.alias("words"), "fate", "nearest", nearest_words=nearest_words)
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
    shown = topics.drop_nulls("stability").gather_every(-(-len(topics) // MOST_POINTS))
    name = pl.coalesce("label", first_words("words", LINKED_WORDS)).alias("name")
    points = alt.Chart(shown.select("run", "topic", "tokens", pl.col("stability").round(3), "kind", name))
    chart = points.mark_circle(size=30, opacity=0.6).encode(
        alt.X("tokens:Q", scale=alt.Scale(type="log", nice=False, padding=10), axis=alt.Axis(format="~s", grid=False)),
        alt.Y("stability:Q", scale=alt.Scale(domain=[0, 1])),
        alt.Color("kind:N", scale=alt.Scale(domain=[kind for kind in KINDS if kind in topics["kind"]]), title=None),
        tooltip=["run:N", "topic:Q", "name:N"],
    )
    ranked = topics.sort(pl.col("run").cast(pl.Enum(overview["run"])), "stability", descending=[False, True])
    return Section(
        "Stability",
        ["A topic's stability is 1 minus its mean divergence from the nearest topic of each other independent run."],
        {"stability": Figure(chart, "Each dot is a topic.")} if len(shown) else {},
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
