"""The look of every figure, on a light page and on a dark one.

Series take the colours of Okabe and Ito, which readers with any common colour blindness can tell apart. A figure names
no colour itself: a mark that is not a series takes the style `reference` (a dashed guide), `faint` or `flagged`.
"""

from typing import Any

FONT = "system-ui, 'Segoe UI', Roboto, 'Helvetica Neue', 'Noto Sans', Arial, sans-serif"


def _config(ink: str, soft: str, line: str, paper: str, ramp: list[str], series: list[str]) -> dict[str, Any]:
    labels = {"labelColor": soft, "labelFontSize": 12, "titleColor": soft, "titleFontSize": 12, "titleFontWeight": 400}
    return {
        "font": FONT,
        "background": paper,
        "view": {"stroke": None, "continuousWidth": 480, "continuousHeight": 240},
        "title": {
            "color": ink,
            "subtitleColor": soft,
            "anchor": "start",
            "fontSize": 14,
            "fontWeight": 600,
            "offset": 10,
        },
        "axis": labels | {"domain": False, "ticks": False, "gridColor": line, "labelPadding": 6, "titlePadding": 8},
        "axisQuantitative": {"tickCount": 5},
        "axisDiscrete": {"labelColor": ink, "labelLimit": 0},
        "legend": labels | {"orient": "top", "labelLimit": 0, "columnPadding": 16},
        "header": labels | {"labelColor": ink, "labelFontWeight": 600},
        "mark": {"color": series[0]},
        "text": {"color": ink, "fontSize": 12},
        "range": {"category": series, "heatmap": ramp, "ramp": ramp},
        "style": {
            "reference": {"color": soft, "strokeDash": [4, 3]},
            "faint": {"color": soft, "opacity": 0.3},
            "flagged": {"color": series[1]},
        },
    }


LIGHT = _config(
    "#22201c", "#66615a", "#e9e5dc", "#ffffff", ["#eef1f2", "#3f97c8", "#00365a"],
    ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#55504a", "#b5a800"],
)  # fmt: skip
DARK = _config(
    "#e9e5dd", "#a9a49b", "#34363b", "#17181b", ["#22252b", "#2f86bd", "#cdeaff"],
    ["#56b4e9", "#f58a3c", "#2fc49b", "#e39ac4", "#f0c040", "#4a86d8", "#c9c4bb", "#f0e442"],
)  # fmt: skip
