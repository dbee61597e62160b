"""What the studies' figures share, and the one that most need: means with their intervals."""

from typing import Any

import altair as alt
import polars as pl

from authorless.reports.charts import Chart
from authorless.runtime.wording import spoken

PANEL_WIDTH, PANEL_HEIGHT, ROW_HEIGHT, PANELS_IN_ROW = 190, 170, 24, 3
KINDS = "cross-cutting", "source-specific"
KIND = pl.col("source_specific").replace_strict([False, True], KINDS).alias("kind")


def by_kind() -> alt.Color:
    """Colour by the column that `KIND` makes."""
    return alt.Color("kind:N", scale=alt.Scale(domain=list(KINDS)), title=None)


def in_order(table: pl.DataFrame, column: str) -> list[str]:
    """A column's values in the order of their first rows, which is the order that a figure should keep."""
    return table[column].unique(maintain_order=True).drop_nulls().to_list()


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
    table = intervals.with_columns(pl.col("^measure$").map_elements(spoken, pl.String), only=pl.lit(""))
    along, across = (alt.X, alt.Y) if numeric else (alt.Y, alt.X)
    shared: list[Any] = [along(f"{x}:N", sort=in_order(table, x), title=None)]
    if numeric:
        ticks = alt.Axis(values=sorted(in_order(table, x)), format=",~f", labelOverlap=True, grid=False)
        scale = alt.Scale(type="log" if log else "linear", zero=False, nice=False, padding=10)
        shared = [along(f"{x}:Q", scale=scale, axis=ticks, title=spoken(x))]
    series = in_order(table, color) if color else [""]
    if color is None or len(series) == 1:
        shared.append(alt.Color("only:N", legend=None))  # the theme's first colour, for bars as for dots
    else:
        shared.append(alt.Color(f"{color}:N", scale=alt.Scale(domain=series), title=spoken(color)))
        if not numeric:
            shared.append(alt.YOffset(f"{color}:N", sort=series, scale=alt.Scale(paddingOuter=0.6)))
    base = alt.Chart().encode(*shared)
    # In saved files, a typographic minus can drag its label into another font.
    numbers = alt.Axis(format=",~f", tickCount=3, labelExpr="replace(datum.label, '−', '-')")
    mean = across("mean:Q", scale=alt.Scale(zero=False, padding=8), axis=numbers, title=title)
    layers = [
        base.mark_rule(strokeWidth=1.5).encode(across("low:Q", title=title), (alt.Y2 if numeric else alt.X2)("high:Q")),
        base.mark_circle(size=55, opacity=1).encode(mean, tooltip=[f"{x}:N", alt.Tooltip("mean:Q", format=".4g")]),
    ]
    if numeric:
        layers.insert(0, base.mark_line(strokeWidth=1).encode(mean))
    if reference is not None:
        guide = alt.Chart().mark_rule(style="reference").transform_aggregate(rows="count()")
        layers.insert(0, guide.transform_calculate(at=str(reference)).encode(across("at:Q", title=title)))
    height = PANEL_HEIGHT if numeric else table[x].n_unique() * (ROW_HEIGHT + 10 * (len(series) - 1))
    chart = alt.layer(*layers, data=table).properties(height=height)
    if facet is None:
        return chart
    names = in_order(table, facet)
    panels = chart.properties(width=PANEL_WIDTH).facet(
        alt.Facet(f"{facet}:N", sort=names, title=None), columns=2 if len(names) == 4 else PANELS_IN_ROW
    )
    return panels.resolve_scale(y="independent") if numeric else panels.resolve_scale(x="independent")
