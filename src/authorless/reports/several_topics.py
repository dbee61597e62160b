"""Figures of several topics at once. Rows: `name`, `value` and `share`, with an interval's `middle` or `date`."""

from typing import Any

import altair as alt

from authorless.reports.charts import Chart
from authorless.reports.definitions import ROWS, SHARE_AXIS, SHARE_SHADES, titled_axis, wrapped

MOST_LINES, PANELS_IN_ROW = 6, 4


def along(figure: str, names: list[str], column: str) -> Chart:
    """A line for each topic along a `timeline` or a `calendar`: together if they are few, or else in a panel each."""
    lines = alt.Chart().encode(titled_axis(figure, column), SHARE_AXIS, detail="stretch:N")
    if len(names) > MOST_LINES:
        header = {"labelAnchor": "start", "labelExpr": wrapped("datum.value", 32), "labelFontSize": 11}
        panels = alt.Facet("name:N", sort=names, title=None, header=header)
        areas = lines.mark_area(fillOpacity=0.14, line=True, point={"filled": True, "size": 6}).properties(
            width=185, height=90
        )
        return areas.facet(panels, data=ROWS, columns=PANELS_IN_ROW).resolve_axis(x="independent")
    legend = {"orient": "bottom", "columns": 2, "symbolOpacity": 1, "labelLimit": 0}
    series: dict[str, Any] = {"title": None, "scale": {"domain": names}, "legend": legend}
    lines = lines.encode(alt.Color("name:N", **series))
    points = lines.mark_point(filled=True, size=45, opacity=1).encode(alt.Shape("name:N", **series))
    return alt.layer(lines.mark_line(strokeWidth=1.5), points, data=ROWS, width=560, height=280)


def across() -> Chart:
    """A shaded cell for each topic and group, both in the order given."""
    # The space keeps Vega from tripping over a name such as `constructor`.
    cells = alt.Chart(ROWS, width={"step": 18}, height={"step": 20}).transform_calculate(group="datum.value + ' '")
    return cells.mark_rect(width={"band": 0.92}, height={"band": 0.92}).encode(
        alt.X("group:N", title=None, sort=None, axis={"labelAngle": -60, "labelLimit": 0}),
        alt.Y("name:N", title=None, sort=None),
        SHARE_SHADES,
    )
