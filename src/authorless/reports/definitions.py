"""Each figure of a run, defined once. All draw a table named `rows`, which the page or `gallery` supplies."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import altair as alt

from authorless.measure.sources import SOURCE_SPECIFIC
from authorless.measure.word_rates import PER
from authorless.reports.charts import Chart

ROWS = alt.NamedData("rows")
# A date always has its year, and its day unless the ticks are months apart.
_DATE = "utcFormat(datum.value, utcdate(datum.value) == 1 && span(domain('x')) > 1e10 ? '%b %Y' : '%-d %b %Y')"
AXES = {
    "timeline": alt.X(
        "middle:Q", title=None, scale={"zero": False, "nice": False}, axis={"format": "~f", "grid": False}
    ),
    "calendar": alt.X(
        "date:T",
        title=None,
        scale={"type": "utc"},
        axis={"grid": False, "tickCount": {"expr": "min(6, width / 80)"}, "labelExpr": _DATE, "labelSeparation": 8},
    ),
}
SHARE_AXIS = alt.Y("share:Q", title="Share of tokens", stack=None, axis={"format": "~%"})
SHARE_SHADES = alt.Color(
    "share:Q",
    title="Share of tokens",
    scale={"zero": True, "interpolate": "lab"},
    legend={"format": "~%", "orient": "bottom", "gradientLength": 140, "gradientThickness": 8},
)
_KINDS = ["Shared", "Source-specific"]


def wrapped(text: str, width: int) -> str:
    """A Vega expression for a text as lines of about so many characters. Nothing is cut off."""
    return rf"split(trim(replace({text} + ' ', regexp('(.{{1,{width}}}) ', 'g'), '$1\n')), '\n')"


def _percent(field: str, title: str) -> dict[str, str]:
    return {"field": field, "type": "quantitative", "title": title, "format": ".1%"}


def _count(field: str, title: str, digits: str = ",") -> dict[str, str]:
    return {"field": field, "type": "quantitative", "title": title, "format": digits}


def _text(field: str, title: str) -> dict[str, str]:
    return {"field": field, "type": "nominal", "title": title}


def _with_peak(chart: Chart, of: str, wording: str, **more: bool) -> Chart:
    """Tell the page how to word the row in which a field is highest."""
    return chart.properties(usermeta={"peak": {"of": of, "wording": wording}, **more})


def _by_kind(chart: Chart, flagged: str) -> Chart:
    """Source-specific topics differ in shape as well as in colour."""
    return chart.transform_calculate(kind=f"{flagged} ? '{_KINDS[1]}' : '{_KINDS[0]}'").encode(
        color=alt.Color("kind:N", title=None, scale={"domain": _KINDS}, legend={"orient": "bottom"}),
        shape=alt.Shape("kind:N", title=None, scale={"domain": _KINDS, "range": ["circle", "diamond"]}),
    )


def topic_map() -> Chart:
    """Topics with like words lie close. Rows: `topic`, `name`, `x`, `y`, `share`, `specific_to`, `caption`."""
    square = {"domain": [-0.06, 1.06], "nice": False}
    placed = alt.Chart().encode(
        x=alt.X("x:Q", axis=None, scale=square),
        y=alt.Y("y:Q", axis=None, scale=square),
        tooltip=[_text("topic", "Topic"), _text("name", "Name"), _percent("share", "Share of tokens")],
    )
    area = {"range": [8, {"expr": "width * 210 / (length(data('rows')) + 50)"}]}
    points = _by_kind(
        placed.mark_point(filled=True, opacity=1, fillOpacity=0.35, cursor="pointer"), "datum.specific_to"
    ).encode(size=alt.Size("share:Q", legend=None, scale=area))
    words = placed.mark_text(fontSize=11, cursor="pointer", opacity={"expr": "datum.general ? 0.6 : 1"})
    words = words.transform_calculate(lines=wrapped("datum.caption", 18)).encode(text="lines:N")
    captions = words.transform_filter("datum.caption && (width > 420 || datum.roomy || datum.label)")
    return alt.layer(points, captions, data=ROWS, height=400)


def before_after() -> Chart:
    """How far each topic belongs to one source. Rows: `model`, `name`, `specificity`, `source_specific`."""
    axis = {"format": ".0%", "values": [0, 0.25, 0.5, 0.75, 1]}
    points = _by_kind(
        alt.Chart().mark_point(filled=True, size=60, opacity=1, fillOpacity=0.7), "datum.source_specific"
    ).encode(
        x=alt.X("specificity:Q", title="How far the topic belongs to one source", scale={"domain": [0, 1]}, axis=axis),
        y=alt.Y("model:N", title=None, sort=None),
        yOffset=alt.YOffset("spread:Q", scale={"domain": [-0.4, 1.4]}),
        tooltip=[
            *(_text("model", "Model"), _text("name", "Topic"), _percent("specificity", "Belongs to one source")),
            *(_text("major_source", "Main source"), _percent("major_share", "Its share")),
        ],
    )
    points = points.transform_window(n="row_number()").transform_calculate(spread="datum.n * 0.618 % 1")
    limit = alt.Chart({"values": [{}]}).mark_rule(style="reference").encode(x=alt.datum(SOURCE_SPECIFIC))
    return alt.layer(points, limit, data=ROWS, height=150)


def trace() -> Chart:
    """The fit during training. Rows: `sweep`, `log_likelihood`."""
    line = alt.Chart(ROWS, height=180).mark_line(point={"opacity": 0})
    return line.encode(
        x=alt.X("sweep:Q", title="Sweep", axis={"grid": False}),
        y=alt.Y("log_likelihood:Q", title="Log likelihood per token", scale={"zero": False}),
        tooltip=[_count("sweep", "Sweep"), _count("log_likelihood", "Log likelihood", ".4f")],
    )


def _in_rows(chart: Chart, name: str, **axis: Any) -> Chart:
    """A row for each name, in the order given. The space keeps Vega from tripping over a name such as `constructor`."""
    rows = alt.Y("row:N", title=None, sort=None, axis={"grid": False} | axis)
    return chart.transform_calculate(row=f"{name} + ' '").encode(y=rows)


def titled_axis(kind: str, column: str | None) -> alt.X:
    """The axis of a `timeline` or a `calendar`, under the name of its column."""
    axis = AXES[kind].copy()
    axis["title"] = column
    return axis


class _Quantity(NamedTuple):
    """What a figure by a column draws: its field, the axis, the tooltip, and how its highest value is worded."""

    field: str
    axis: dict[str, str]
    tooltip: list[dict[str, str]]
    peak: str


_SHARE = _Quantity(
    "share",
    {"title": "Share of tokens", "format": "~%"},
    [_percent("share", "Share of tokens"), _count("documents", "Documents")],
    "Highest: {value}, at {share}.",
)
_RATE = _Quantity(
    "rate",
    {"title": f"Uses in {PER:,} words", "format": "~r"},
    [_count("rate", f"In {PER:,} words", ",.3r"), _count("count", "Uses")],
    f"Highest: {{value}}, at {{rate}} in {PER:,} words.",
)


def along(kind: str, quantity: _Quantity = _SHARE, column: str | None = None) -> Chart:
    """A quantity along a `timeline` of numbers or a `calendar`. Rows: `value`, `middle` or `date`, and `stretch`."""
    area = alt.Chart(ROWS, height=170).mark_area(fillOpacity=0.14, line=True, point={"filled": True, "size": 28})
    area = area.encode(
        x=titled_axis(kind, column),
        y=alt.Y(f"{quantity.field}:Q", stack=None, axis=quantity.axis),
        detail="stretch:N",
        tooltip=[_text("value", "Interval"), *quantity.tooltip],
    )
    return _with_peak(area, quantity.field, quantity.peak, ordered=True)


def ranking(quantity: _Quantity = _SHARE) -> Chart:
    """A quantity as bars, in the order given. Rows: `value`."""
    chart = alt.Chart(ROWS, height={"step": 19}).mark_bar(height={"band": 0.7})
    chart = _in_rows(chart, "datum.value").encode(
        x=alt.X(f"{quantity.field}:Q", axis=quantity.axis), tooltip=[_text("value", "Name"), *quantity.tooltip]
    )
    return _with_peak(chart, quantity.field, quantity.peak)


def bars() -> Chart:
    """Shares that are not those of groups of documents, as bars. Rows: `value`, `share`."""
    return ranking(_SHARE._replace(tooltip=_SHARE.tooltip[:1]))


def _gamma_curve(chart: Chart) -> Chart:
    """The fitted density, in a band above the plot. On the axis u = √rate it is ∝ u^(2k − 1) exp(−u² / θ)."""
    return (
        chart.transform_filter("datum.deviation > 0")
        .transform_calculate(step="sequence(1, 121)")
        .transform_flatten(["step"])
        .transform_calculate(at="pow(datum.step / 120, 2) * max(datum.rate, datum.cutoff)")
        .transform_calculate(
            log="(pow(datum.mean / datum.deviation, 2) - 0.5) * log(datum.at)"
            " - datum.at * datum.mean / pow(datum.deviation, 2)"
        )
        .transform_joinaggregate(peak="max(log)")
        .transform_calculate(top="-6 - 48 * exp(datum.log - datum.peak)")
        .mark_area(style="faint", orient="vertical")
        .encode(x="at:Q", y=alt.value({"expr": "datum.top"}), y2=alt.value(-6))
    )


def rates() -> Chart:
    """A word's rate in each source. Rows: `source`, `count`, `rate`, `lost`, `mean`, `deviation`, `cutoff`."""
    kinds = {"domain": ["Usual use", "Over-use, thinned"]}
    rate = alt.X("rate:Q", title=f"Uses in {PER:,} tokens", scale={"type": "sqrt", "zero": True})
    rows = alt.Chart().transform_calculate(
        kind="datum.lost > 0 ? 'Over-use, thinned' : 'Usual use'", left="datum.rate * (1 - datum.lost)"
    )
    rows = _in_rows(rows, "datum.source", grid=True).encode(
        color=alt.Color("kind:N", title=None, scale=kinds, legend={"orient": "bottom"}),
    )
    points = rows.mark_point(filled=True, size=70, opacity=1, cursor="pointer").encode(
        x=rate,
        shape=alt.Shape("kind:N", title=None, scale=kinds | {"range": ["circle", "diamond"]}),
        tooltip=[
            *(_text("source", "Source"), _count("count", "Uses"), _count("rate", f"In {PER:,} tokens", ",.3r")),
            _count("removed", "Thinned"),
        ],
    )
    thinned = rows.transform_filter("datum.lost > 0").mark_rule(strokeWidth=2).encode(x=rate, x2="left:Q")
    first = alt.Chart().transform_window(n="row_number()").transform_filter("datum.n == 1")
    cutoff = first.transform_filter("isValid(datum.cutoff)").encode(x="cutoff:Q", y=alt.value(-54))
    line = cutoff.mark_rule(style="reference").encode(y2=alt.value("height"))
    label = cutoff.mark_text(text="cut-off", dy=-8)
    layers = alt.layer(points, thinned, line, label, _gamma_curve(first), data=ROWS, height={"step": 19})
    return _with_peak(layers, "rate", f"Highest: {{source}}, at {{rate}} in {PER:,} tokens.")


def stretches() -> Chart:
    """A document's main topics along its pages. Rows: `topic`, `name`, `first`, `last`, `share`."""
    cells = alt.Chart(ROWS, height={"step": 44}).mark_rect(height={"band": 0.45}, cursor="pointer")
    # Each name stands above its row, so that a narrow page has room for both.
    above = {"labelAlign": "left", "labelPadding": 0, "labelOffset": -18, "labelLimit": {"expr": "width"}}
    cells = _in_rows(cells.transform_calculate(end="datum.last + 1"), "datum.topic + ' · ' + datum.name", **above)
    cells = cells.encode(
        x=alt.X("first:Q", title="Page", scale={"zero": False, "nice": False}, axis={"grid": False, "tickMinStep": 1}),
        x2="end:Q",
        color=SHARE_SHADES,
        tooltip=[
            *(_text("name", "Topic"), _count("first", "From page"), _count("last", "To")),
            _percent("share", "Share"),
        ],
    )
    return _with_peak(cells, "share", "Highest: “{name}” at page {first}, with {share}.")


FIGURES: dict[str, Callable[[], Chart]] = {
    **{figure.__name__: figure for figure in (topic_map, before_after, trace, ranking, rates, stretches)},
    **{kind: partial(along, kind) for kind in AXES},
    **{f"rate_{kind}": partial(along, kind, _RATE) for kind in AXES},
    "rate_ranking": partial(ranking, _RATE),
}
