"""The figures of effects: estimates with their intervals, and shares by group and over time with their bands."""

import textwrap

import altair as alt
import polars as pl

from authorless.measure.intervals import from_decimal_years
from authorless.measure.significance import CONFIDENCE
from authorless.reports.charts import Chart

MOST_TERMS, MOST_TOPICS, PANELS_IN_ROW = 12, 60, 3
VERDICTS = "significant after correction", "not significant", "no interval"
_ONE_COLOUR = alt.Color("only:N", legend=None)  # the theme's first, for bars as for dots
_DODGE = 0.02  # of the axis, between the groups of one period
_DAYS_FOR_YEARS = 4 * 365
# In saved files, a typographic minus can drag its label into another font.
_PLAIN_MINUS = "replace(datum.label, '−', '-')"


def _names(words: int) -> pl.Expr:
    first = pl.col("words").str.split(" ").list.head(words).list.join(" ")
    return pl.format("{} {}", "topic", pl.coalesce("label", first)).alias("name")


def _in_order(table: pl.DataFrame, column: str) -> list[str]:
    return table[column].unique(maintain_order=True).to_list()


def ranking(table: pl.DataFrame, unit: str | None) -> Chart:
    """A panel for each term, with the topics ranked by their estimate. A slope is given for each `unit`.

    Of many topics, a panel has the highest and the lowest; of many terms, the clearest have panels.
    """
    table = table.drop_nulls("estimate")
    clearest = _in_order(table.sort("p", nulls_last=True), "term")[:MOST_TERMS]
    terms = [term for term in _in_order(table, "term") if term in clearest]
    each_end = MOST_TOPICS // (2 if len(terms) < 3 else 6)
    panels = [_ranked(table.filter(term=term), each_end, unit) for term in terms]
    left_out = table["term"].n_unique() - len(terms)
    notes = [f"Bars are {CONFIDENCE:.0%} intervals."] + [f"{left_out} further terms are not shown."] * bool(left_out)
    footer = alt.Title(" ".join(notes), orient="bottom", fontSize=11, fontWeight=400)
    return alt.concat(*panels, columns=2, spacing=32).properties(title=footer)


def _ranked(rows: pl.DataFrame, each_end: int, unit: str | None) -> Chart:
    term, effect, reference = rows.select("term", "effect", "reference").row(0)
    significant = (pl.col("p_adjusted") < 1 - CONFIDENCE).replace_strict(
        [True, False], VERDICTS[:2], default=VERDICTS[2]
    )
    shown = rows.sort("estimate", descending=True).select(
        _names(4), pl.col("estimate", "low", "high") * 100, verdict=significant, only=pl.lit("")
    )
    subtitle: list[str] = []
    if len(shown) > 2 * each_end:
        shown, subtitle = (
            pl.concat([shown.head(each_end), shown.tail(each_end)]),
            [f"The {each_end} highest and lowest topics"],
        )
    measure = "difference in share" if effect == "difference" else "change in share" if effect == "slope" else effect
    title = f"{measure}, percentage points" + (f" per {unit}" if effect != "difference" else "")
    base = alt.Chart(shown).encode(
        alt.Y("name:N", sort=_in_order(shown, "name"), title=None, axis=alt.Axis(labelLimit=0, maxExtent=1000)),
        alt.Opacity("verdict:O", scale=alt.Scale(domain=list(VERDICTS), range=[1, 0.4, 0.4]), title=None),
        _ONE_COLOUR,
    )
    x = alt.X("estimate:Q", title=title, axis=alt.Axis(format="~r", labelExpr=_PLAIN_MINUS))
    shape = alt.Shape(
        "verdict:N", scale=alt.Scale(domain=list(VERDICTS), range=["square", "circle", "cross"]), title=None
    )
    layers = [
        alt.Chart(pl.DataFrame({"estimate": [0.0]})).mark_rule(style="reference").encode(x),
        base.mark_rule(strokeWidth=1.5).encode(alt.X("low:Q", title=title), alt.X2("high:Q")),
        base.mark_point(size=45, filled=True).encode(x, shape, tooltip=["name:N", "estimate:Q"]),
    ]
    heading = alt.Title(
        term if reference is None else f"{term}, against {reference}", subtitle=subtitle or alt.Undefined
    )
    return alt.layer(*layers).properties(width=300, height=alt.Step(17), title=heading)


def share_panels(shares: pl.DataFrame, axis: str | None, is_time: bool) -> Chart:
    """A panel for each topic: its share in each group, and along an axis as lines with bands or by periods."""
    groups = _in_order(shares.drop_nulls("group"), "group")
    shares = shares.with_columns(_names(4), pl.col("group").fill_null(""))
    # A band that reaches far beyond every estimate would flatten the rest of its panel.
    shares = shares.with_columns(top=pl.min_horizontal(pl.max("high"), 2.5 * pl.max("share")).over("topic"))
    if groups and shares["period"].count():
        x, place = pl.col("x"), pl.col("group").replace_strict(groups, range(len(groups))) - (len(groups) - 1) / 2
        shares = shares.with_columns(x=x.mean().over("period") + place * _DODGE * (x.max() - x.min()))
    kind = "Q"
    dates = from_decimal_years(shares["x"])
    if is_time and dates.dtype == pl.Date and (dates - dates.min()).dt.total_days().le(_DAYS_FOR_YEARS).all():
        shares, kind = shares.with_columns(x=dates.cast(pl.String)), "T"
    panels = [
        _along(rows, axis, kind, groups) if axis else _across(rows)
        for rows in shares.partition_by("topic", maintain_order=True)
    ]
    smooth = axis is not None and shares["period"].is_null().all()
    note = f"Smoothed means, with {CONFIDENCE:.0%} bands." if smooth else f"Means, with {CONFIDENCE:.0%} intervals."
    footer = alt.Title(note, orient="bottom", fontSize=11, fontWeight=400)
    return alt.concat(*panels, columns=PANELS_IN_ROW, spacing=28).properties(title=footer)


def _heading(rows: pl.DataFrame) -> alt.Title:
    lacking = alt.Undefined if rows["low"].count() else "no interval"
    return alt.Title(textwrap.wrap(rows["name"][0], 36), fontSize=12, subtitle=lacking)


def _share(channel: type, field: str, rows: pl.DataFrame) -> object:
    scale = alt.Scale(domain=[0, rows.select(pl.max_horizontal("top", "share", 1e-6).max()).item()], nice=True)
    return channel(f"{field}:Q", scale=scale, axis=alt.Axis(format="~%", tickCount=4), title="share of a document")


def _across(rows: pl.DataFrame) -> Chart:
    y = alt.Y("group:N", sort=_in_order(rows, "group"), title=None, axis=alt.Axis(labelLimit=0, maxExtent=1000))
    base = alt.Chart(rows.select("name", "group", "share", "low", "high", only=pl.lit(""))).encode(y, _ONE_COLOUR)
    bars = base.mark_rule(strokeWidth=1.5, clip=True).encode(_share(alt.X, "low", rows), alt.X2("high:Q"))
    points = base.mark_circle(size=50, opacity=1).encode(_share(alt.X, "share", rows), tooltip=["group:N", "share:Q"])
    return (bars + points).properties(width=220, height=alt.Step(20), title=_heading(rows))


def _along(rows: pl.DataFrame, axis: str, kind: str, groups: list[str]) -> Chart:
    ticks = alt.Axis(grid=False, tickCount=4, labelOverlap=True, format="~r" if kind == "Q" else alt.Undefined)
    scale = alt.Scale(zero=False, nice=False, padding=4) if kind == "Q" else alt.Scale(type="utc", padding=4)
    legend = alt.Legend(title=None, labelLimit=0, columns=6, symbolOpacity=1) if groups else None
    base = alt.Chart(rows.select("name", "group", "period", "x", "share", "low", "high")).encode(
        alt.X(f"x:{kind}", scale=scale, axis=ticks, title=axis),
        alt.Color("group:N", scale=alt.Scale(domain=groups or [""]), legend=legend),
    )
    middle, ends = _share(alt.Y, "share", rows), (_share(alt.Y, "low", rows), alt.Y2("high:Q"))
    layers = [base.mark_area(opacity=0.18, clip=True).encode(*ends), base.mark_line(strokeWidth=1.8).encode(middle)]
    if rows["period"].count():
        points = base.mark_circle(size=36, opacity=1).encode(middle, tooltip=["group:N", "period:N", "share:Q"])
        layers = [base.mark_rule(strokeWidth=1.2, clip=True).encode(*ends), points]
    return alt.layer(*layers).properties(width=240, height=140, title=_heading(rows))
