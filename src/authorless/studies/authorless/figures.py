"""The paper's figures, and the curve that it lacks."""

import altair as alt
import numpy as np
import polars as pl

from authorless.measure.alignment import FATES
from authorless.measure.word_rates import PER
from authorless.measure.words import first_words
from authorless.reports.charts import Chart
from authorless.studies.authorless.advice import TOLERATED
from authorless.studies.authorless.evidence import NONE
from authorless.studies.authorless.word_rates import RatesAgainstGamma
from authorless.studies.charts import KIND, PANEL_WIDTH, PANELS_IN_ROW, by_kind, in_order

BINS, LEAST_DIVERGENCE, LEAST_TAIL, MOST_POINTS = 30, 1e-4, 0.0015, 600
LEAST_WIDTH, CURVE_HEIGHT, LETTER, LINE = 270, 320, 6.5, 15  # pixels
AXES = {
    "author_entropy": "author entropy (bits)",
    "minus_major": "minus-major divergence",
    "balanced": "balanced divergence",
}
PERCENT = alt.Axis(format="~%")


def curve(points: pl.DataFrame) -> Chart:
    """Source-specific topics against tokens removed. `points` has `mean`, `low`, `high` and `tokens_removed`."""
    points = points.with_columns(method=pl.col("treatment").str.extract("^[a-z]+", 0))
    methods = in_order(points, "method")
    origins = [points.filter(treatment=NONE).with_columns(method=pl.lit(method)) for method in methods[1:]]
    right = 1.1 * max(points["tokens_removed"].to_numpy().max(), 0.01)
    top = 1.1 * max(points.select(pl.max_horizontal("mean", "high").max()).item(), 2 * TOLERATED)
    color = alt.Color("method:N", scale=alt.Scale(domain=methods), legend=None)
    x = alt.X("tokens_removed:Q", axis=PERCENT, scale=alt.Scale(domain=[0, right], nice=False), title="tokens removed")
    y = alt.Y("mean:Q", axis=PERCENT, scale=alt.Scale(domain=[0, top], nice=False), title="source-specific topics")
    base, labels = alt.Chart(points).encode(x), alt.Chart(label_places(points, right, top)).encode(x, y)
    return alt.layer(
        alt.Chart(pl.DataFrame({"mean": [TOLERATED]})).mark_rule(style="reference").encode(y),
        alt.Chart(pl.concat([*origins, points])).mark_line(strokeWidth=1, opacity=0.35).encode(x, y, color),
        labels.mark_rule(strokeWidth=0.7).encode(color, x2="dot_x:Q", y2="dot_y:Q"),
        base.mark_rule(strokeWidth=1.5).encode(alt.Y("low:Q"), alt.Y2("high:Q"), color),
        base.mark_circle(size=70, opacity=1).encode(y, color),
        labels.mark_text(baseline="bottom", dy=-1).encode(text="treatment:N"),
    ).properties(height=CURVE_HEIGHT)


def label_places(points: pl.DataFrame, right: float, top: float) -> pl.DataFrame:
    """For each treatment, the place nearest its dot at which its name covers no dot and no other name.

    A place is the foot of the name. It is found for a phone's width, and so is free at any greater one.
    """
    scale = np.array([LEAST_WIDTH / right, CURVE_HEIGHT / top])
    dots = points.select("tokens_removed", "mean").to_numpy() * scale
    grid = np.mgrid[0:LEAST_WIDTH:4, 0 : CURVE_HEIGHT - LINE : 4].reshape(2, -1).T
    taken, places = [(dot, np.array([6, 6])) for dot in dots], []
    taken.append((np.array([0, TOLERATED * scale[1]]), np.array([np.inf, 0])))  # the line of the aim
    for name, dot in zip(points["treatment"], dots, strict=True):
        half, middles = np.array([LETTER * len(name) / 2 + 2, LINE / 2]), grid + np.array([0, LINE / 2])
        covered = sum((abs(middles - middle) < half + size).all(axis=1) for middle, size in taken)
        outside = (grid[:, 0] < half[0]) | (grid[:, 0] > LEAST_WIDTH - half[0]) | (grid[:, 1] < 4)
        best = np.lexsort((np.hypot(*(grid - dot).T), grid[:, 1] < dot[1], covered + outside))[0]
        taken.append((middles[best], half))
        places.append(grid[best] / scale)
    x, y = np.array(places).T
    return points.select("treatment", "method", dot_x="tokens_removed", dot_y="mean", tokens_removed=x, mean=y)


def distributions(topics: pl.DataFrame, row: str) -> Chart:
    """Histograms of the three metrics, with a row for each value of a column, and dashed medians."""
    names = topics.with_columns(KIND, row=pl.format("K = {}", row) if row == "topics" else pl.col(row))
    columns = [_histograms(names.drop_nulls(metric), metric) for metric in AXES]
    return alt.concat(*columns, columns=len(columns), spacing=24)


def _histograms(topics: pl.DataFrame, metric: str) -> Chart:
    values, linear = topics[metric].to_numpy(), metric == "author_entropy"
    if linear:
        edges = np.linspace(0, max(values.max(), 1), BINS + 1)
    else:
        edges = np.geomspace(10 ** np.floor(np.log10(np.clip(values.min(), LEAST_DIVERGENCE, 0.1))), 1, BINS + 1)
    place = np.digitize(values, edges[1:-1])
    median = pl.col(metric).median().over("row").clip(edges[0])
    binned = topics.with_columns(
        start=edges[place], end=edges[place + 1], median=median, share=1 / pl.len().over("row")
    )
    bars = binned.group_by("row", "start", "end", "median", "kind").agg(pl.sum("share")).sort("row", "start", "kind")
    bars = bars.with_columns(top=pl.col("share").cum_sum().over("row", "start"))
    bars = bars.with_columns(bottom=pl.col("top") - pl.col("share"))
    scale = alt.Scale(type="linear" if linear else "log", domain=[edges[0], edges[-1]], nice=False)
    axis = alt.Axis(format="~g", grid=False, values=alt.Undefined if linear else [1e-4, 1e-3, 0.01, 0.1, 1])
    histogram = (
        alt.Chart()
        .mark_rect()
        .encode(
            alt.X("start:Q", scale=scale, axis=axis, title=AXES[metric]),
            alt.X2("end:Q"),
            alt.Y("top:Q", axis=None),
            alt.Y2("bottom:Q"),
            by_kind(),
        )
    )
    medians = alt.Chart().mark_rule(style="reference").transform_aggregate(start="max(median)").encode(x="start:Q")
    header = alt.Header(labelAngle=0, labelAlign="left")
    panel = alt.layer(histogram, medians, data=bars).properties(width=PANEL_WIDTH, height=52)
    rows = alt.Row("row:N", sort=in_order(topics, "row"), title=None, header=header)
    return panel.facet(row=rows, spacing=8).resolve_scale(y="independent")


def rates_against_gamma(rates: RatesAgainstGamma) -> Chart:
    """For each word, how many sources reach each rate, against the fitted gamma and its cut-offs."""
    panels = []
    for word in in_order(rates.sources, "word"):
        sources = rates.sources.filter(word=word).head(MOST_POINTS)
        least = min(LEAST_TAIL, sources["tail"][0] / 2)
        x = alt.X("rate:Q", scale=alt.Scale(type="sqrt"), axis=alt.Axis(grid=False), title=f"uses in {PER:,} tokens")
        axis = alt.Axis(format="~%", values=[1e-4, 0.001, 0.01, 0.1, 1])
        y = alt.Y("tail:Q", scale=alt.Scale(type="log", domain=[least, 1]), axis=axis, title="sources at or above")
        cutoffs = alt.Chart(rates.cutoffs.filter(word=word).with_columns(tail="threshold")).encode(x)
        layers = [
            cutoffs.mark_rule(style="reference").encode(y, y2=alt.value("height")),
            alt.Chart(rates.gamma.filter(pl.col("tail") >= least, word=word)).mark_line(style="flagged").encode(x, y),
            cutoffs.transform_calculate(label="'t = ' + datum.threshold")
            .mark_text(align="right", angle=270, dx=-6, dy=-7, fontSize=10)
            .encode(y, text="label:N"),
            alt.Chart(sources).mark_circle(size=36, opacity=0.8).encode(x, y, tooltip=["source:N", "rate:Q"]),
            alt.Chart(sources.head(1)).mark_text(align="right", dy=-12, dx=4, limit=130).encode(x, y, text="source:N"),
        ]
        panels.append(alt.layer(*layers).properties(width=260, height=170, title=word))
    return alt.concat(*panels, columns=2)


def shares_removed(table: pl.DataFrame, panel: str) -> Chart:
    """Bars of `removed` by treatment, in a panel for each value of a column."""
    table = table.with_columns(pl.col(panel).str.replace_all("_", " "))
    names = in_order(table, panel)
    base = alt.Chart().encode(
        alt.X("removed:Q", axis=alt.Axis(format="~%", tickCount=3), title=None),
        alt.Y("treatment:N", sort=in_order(table, "treatment"), title=None),
    )
    labels = base.mark_text(align="left", dx=3, fontSize=10).encode(text=alt.Text("removed:Q", format=".1%"))
    bars = alt.layer(base.mark_bar(), labels, data=table).properties(width=PANEL_WIDTH, height=alt.Step(22))
    return bars.facet(alt.Facet(f"{panel}:N", sort=names, title=None), columns=PANELS_IN_ROW)


def stability_against_entropy(topics: pl.DataFrame) -> Chart:
    """A point for each topic, in a panel for each treatment."""
    shown = topics.drop_nulls("author_entropy").group_by("treatment", maintain_order=True).head(MOST_POINTS)
    words = first_words("words", 8)
    points = alt.Chart(shown.select("treatment", pl.col("author_entropy", "stability").round(3), KIND, words))
    panel = points.mark_circle(size=16, opacity=0.55).encode(
        alt.X("author_entropy:Q", title=AXES["author_entropy"]),
        alt.Y("stability:Q", scale=alt.Scale(domain=[0, 1])),
        by_kind(),
        tooltip=["words:N"],
    )
    facet = alt.Facet("treatment:N", sort=in_order(shown, "treatment"), title=None)
    return (
        panel.properties(width=PANEL_WIDTH, height=170)
        .facet(facet, columns=PANELS_IN_ROW)
        .resolve_axis(x="independent")
    )


def fates_by_kind(alignment: pl.DataFrame) -> Chart:
    """What becomes of the untreated topics under each treatment, apart for the source-specific ones."""
    old = alignment.filter(pl.col("fate") != "appears").rename({"untreated_source_specific": "source_specific"})
    counts = old.group_by("treatment", KIND, "fate", maintain_order=True).agg(topics=pl.len())
    counts = counts.with_columns(order=pl.col("fate").replace_strict(FATES, range(len(FATES))))
    bars = (
        alt.Chart(counts)
        .mark_bar()
        .encode(
            alt.X("topics:Q", stack="normalize", axis=PERCENT, title="untreated topics"),
            alt.Y("treatment:N", sort=in_order(counts, "treatment"), title=None),
            alt.Color("fate:N", scale=alt.Scale(domain=list(FATES)), legend=alt.Legend(title=None, columnPadding=8)),
            alt.Order("order:Q"),
        )
    )
    return bars.properties(width=260, height=alt.Step(22)).facet(alt.Facet("kind:N", title=None), columns=2)
