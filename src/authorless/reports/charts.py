"""Altair charts in the shared theme: for a notebook, for a page, and as files."""

import base64
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

import altair as alt
from altair.utils.schemapi import debug_mode

from authorless.reports import drawing
from authorless.reports.theme import LIGHT
from authorless.runtime.errors import UserError
from authorless.store.files import claim_file, replacing

Chart = Any  # any top-level Altair chart; they share no public base class
FORMATS = "svg", "png", "pdf"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def themed(chart: Chart) -> Chart:
    """A copy of a chart in the reports' light theme, which a notebook shows as a picture.

    Altair's default display fetches its scripts from the network, and is blank in a notebook that is shared.
    """
    copy = chart.copy(deep=False)
    copy.config = deepcopy(LIGHT)
    vars(copy)["_repr_mimebundle_"] = partial(_displayed, copy)
    return copy


def _displayed(chart: Chart, **wanted: Any) -> Any:
    if alt.renderers.active != "default":
        return type(chart)._repr_mimebundle_(chart, **wanted)
    png, width = picture(chart)
    return {"image/png": png}, {"image/png": {"width": width}}


def _drawable(value: Any) -> Any:
    """Vega-Lite with a space for each character that SVG, through which all figures are drawn, cannot hold."""
    if isinstance(value, dict):
        return {_drawable(key): _drawable(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_drawable(inner) for inner in value]
    return _NOT_XML.sub(" ", value) if isinstance(value, str) else value


def _drawn(orders: list[tuple[Chart, str]]) -> list[bytes]:
    """Charts in some formats. One process draws them all, as it takes half a second to start."""
    with alt.data_transformers.enable("default", max_rows=None):
        figures = json.dumps([(_drawable(chart.to_dict()), kind) for chart, kind in orders])
    done = subprocess.run(
        [sys.executable, "-P", drawing.__file__], input=figures.encode(), capture_output=True, check=False
    )
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise OSError(f"a figure could not be drawn: {cause}")
    return list(map(base64.b64decode, done.stdout.split()))


def picture(chart: Chart) -> tuple[str, int]:
    """A chart as a PNG in base64, sharp on a fine screen, and the width to show it at."""
    import vl_convert

    with alt.data_transformers.enable("default", max_rows=None):
        png = vl_convert.vegalite_to_png(_drawable(chart.to_dict()), scale=2)
    width = int.from_bytes(png[16:20])  # the first field of a PNG's header
    return base64.b64encode(png).decode(), width // 2


def specification(chart: Chart) -> dict[str, Any]:
    """A chart as Vega-Lite, with its data and without a theme. Validation is slow, so it is left to the tests."""
    with alt.data_transformers.enable("default", max_rows=None):
        return {key: value for key, value in chart.to_dict(validate=False).items() if key != "config"}


def figure_format(path: str | os.PathLike[str]) -> str:
    """The format that a file's name asks for."""
    if (kind := Path(path).suffix[1:].lower()) not in FORMATS:
        raise UserError(f"A figure cannot be saved as {Path(path).name!r}. End the name with .svg, .png or .pdf.")
    return kind


def save_figure(chart: Chart, path: str | os.PathLike[str]) -> Path:
    """Save a chart as SVG, PNG (at 300 dots an inch) or PDF, as the file's name says."""
    return save_figures({path: chart})[0]


def save_figures(charts: Mapping[Any, Chart]) -> list[Path]:
    """Save each chart at its path."""
    orders = [(chart, figure_format(path)) for path, chart in charts.items()]
    paths = [claim_file(path, overwrite=True) for path in charts]
    for path, figure in zip(paths, _drawn(orders), strict=True):
        with replacing(path) as temporary:
            temporary.write_bytes(figure)
    return paths


def unchecked(define: Callable[[], Chart]) -> dict[str, Any]:
    """Build a chart that the tests have validated, as Vega-Lite, without Altair's slow check of each part."""
    with debug_mode(False):
        return specification(define())
