"""Altair charts in the shared theme: for a notebook, for a page, and as files."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import altair as alt
from altair.utils.schemapi import debug_mode

from authorless.errors import UserError
from authorless.reports.theme import LIGHT
from authorless.store.files import replacing

Chart = Any  # any top-level Altair chart; they share no public base class
FORMATS = "svg", "png", "pdf"


def themed(chart: Chart) -> Chart:
    """A copy of a chart in the reports' light theme."""
    copy = chart.copy(deep=False)
    copy.config = LIGHT
    return copy


def specification(chart: Chart) -> dict[str, Any]:
    """A chart as Vega-Lite, with its data and without a theme. Validation is slow, so it is left to the tests."""
    with alt.data_transformers.enable("default", max_rows=None):
        return {key: value for key, value in chart.to_dict(validate=False).items() if key != "config"}


def save_figure(chart: Chart, path: str | os.PathLike[str]) -> Path:
    """Save a chart as SVG, PNG (at 300 dots an inch) or PDF, as the file's name says."""
    path = Path(path).expanduser()
    if (kind := path.suffix[1:].lower()) not in FORMATS:
        raise UserError(f"A figure cannot be saved as {path.name!r}. End the name with .svg, .png or .pdf.")
    with replacing(path) as temporary:
        themed(chart).save(temporary, kind, ppi=300)
    return path


def specifications(definitions: Mapping[str, Callable[[], Chart]]) -> dict[str, dict[str, Any]]:
    """Build charts that the tests have validated, without Altair's slow check of each part."""
    with debug_mode(False):
        return {name: specification(define()) for name, define in definitions.items()}
