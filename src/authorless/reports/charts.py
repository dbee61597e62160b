"""Altair charts in the shared theme: for a notebook, for a page, and as files."""

import base64
import io
import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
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


def picture(chart: Chart) -> tuple[str, int]:
    """A chart as a PNG in base64, sharp on a fine screen, and the width to show it at."""
    chart.save(file := io.BytesIO(), "png", scale_factor=2)
    width = int.from_bytes(file.getvalue()[16:20])  # the first field of a PNG's header
    return base64.b64encode(file.getvalue()).decode(), width // 2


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
    """Save each chart at its path. One process draws them all, as it takes half a second to start."""
    paths, orders = [], []
    with ExitStack() as stack, alt.data_transformers.enable("default", max_rows=None):
        for path, chart in charts.items():
            kind = figure_format(path)
            paths.append(claim_file(path, overwrite=True))
            orders.append((chart.to_dict(), kind, str(stack.enter_context(replacing(paths[-1])))))
        command = [sys.executable, "-P", drawing.__file__]
        done = subprocess.run(command, input=json.dumps(orders).encode(), capture_output=True, check=False)
        if done.returncode:
            raise OSError(f"a figure could not be drawn: {done.stderr.decode(errors='replace')[-500:]}")
    return paths


def specifications(definitions: Mapping[str, Callable[[], Chart]]) -> dict[str, dict[str, Any]]:
    """Build charts that the tests have validated, without Altair's slow check of each part."""
    with debug_mode(False):
        return {name: specification(define()) for name, define in definitions.items()}
