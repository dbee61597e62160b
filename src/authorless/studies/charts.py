"""The figure that most studies need: means with their intervals."""

import altair as alt
import polars as pl

from authorless.reports.charts import Chart

PANEL_WIDTH, PANEL_HEIGHT, ROW_HEIGHT, PANELS_IN_ROW = 190, 170, 24, 3


def in_order(table: pl.DataFrame, column: str) -> list[str]:
    """A column's values in the order of their first rows, which is the order that a figure should keep."""
    return table[column].unique(maintain_order=True).drop_nulls().to_list()


def spoken(name: str) -> str:
    """A column's name as a figure shows it."""
    return name.replace("_", " ")


def dots(
    intervals: pl.DataFrame,
    x: str,
    *,
    color: str | None = None,
    facet: str | None = "measure",
    title: str | None = None,
    log: bool = False,
    reference: float | None = None,
) -> Chart:
    """A dot at each `mean`, with a bar from `low` to `high`, in a panel for each value of `facet`.

    Numbers in `x` run along the bottom, joined by a line and on a `log` scale if asked; names run down the side.
    `title` is that of the means' axis, on which `reference` gets a dashed line.
    """
    numeric = intervals[x].dtype.is_numeric()
    table = intervals.with_columns(pl.col("^measure$").str.replace_all("_", " "))
    along, across = (alt.X, alt.Y) if numeric else (alt.Y, alt.X)
    shared = [along(f"{x}:N", sort=in_order(table, x), title=None)]
    if numeric:
        ticks = alt.Axis(values=sorted(in_order(table, x)), format="~g", labelOverlap=True, grid=False)
        scale = alt.Scale(type="log" if log else "linear", zero=False, nice=False, padding=10)
        shared = [along(f"{x}:Q", scale=scale, axis=ticks, title=spoken(x))]
    series = in_order(table, color) if color else [""]
    if color:
        shared.append(alt.Color(f"{color}:N", scale=alt.Scale(domain=series), title=spoken(color)))
        if not numeric:
            shared.append(alt.YOffset(f"{color}:N", sort=series))
    base = alt.Chart().encode(*shared)
    mean = across(
        "mean:Q", scale=alt.Scale(zero=False, padding=8), axis=alt.Axis(format="~g", tickCount=4), title=title
    )
    layers = [
        base.mark_rule(strokeWidth=1.5, style="interval").encode(
            across("low:Q", title=title), (alt.Y2 if numeric else alt.X2)("high:Q")
        ),
        base.mark_circle(size=55, opacity=1).encode(mean, tooltip=[f"{x}:N", alt.Tooltip("mean:Q", format=".4g")]),
    ]
    if numeric:
        layers.insert(0, base.mark_line(strokeWidth=1).encode(mean))
    if reference is not None:
        guide = alt.Chart().mark_rule(style="reference").transform_aggregate(rows="count()")
        layers.insert(0, guide.transform_calculate(at=str(reference)).encode(across("at:Q", title=title)))
    height = PANEL_HEIGHT if numeric else table[x].n_unique() * max(ROW_HEIGHT, 12 * len(series))
    chart = alt.layer(*layers, data=table).properties(width=PANEL_WIDTH if facet else 2 * PANEL_WIDTH, height=height)
    if facet is None:
        return chart
    panels = chart.facet(alt.Facet(f"{facet}:N", sort=in_order(table, facet), title=None), columns=PANELS_IN_ROW)
    return panels.resolve_scale(**{"y" if numeric else "x": "independent"})
