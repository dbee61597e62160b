"""A static page in the reports' style, made of headings, paragraphs, tables and figures."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl
from markupsafe import Markup

from authorless.reports.charts import Chart, specification
from authorless.reports.html import render
from authorless.store.files import write_text


@dataclass(frozen=True)
class Heading:
    """A section's title; level 3 is a subsection's."""

    text: str
    level: int = 2


@dataclass(frozen=True)
class Callout:
    """A paragraph that stands out: a finding, a recommendation or a warning."""

    text: str


@dataclass(frozen=True)
class Bullets:
    """A list of sentences."""

    items: Sequence[str]


@dataclass(frozen=True)
class Table:
    """A table that sorts by any column. Where it has more than `most` rows, it says how many are left out."""

    frame: pl.DataFrame
    caption: str = ""
    most: int = 1000


@dataclass(frozen=True)
class Figure:
    """An Altair chart. A single or layered one without a width of its own follows the width of the page."""

    chart: Chart
    caption: str = ""


Block = str | Heading | Callout | Bullets | Table | Figure


@dataclass(frozen=True)
class Page:
    """A page in one file. A string among its blocks is a paragraph; all text is shown as it is, never as markup.

    >>> page = Page("Two runs", [Heading("Sizes"), "In tokens.", Table(pl.DataFrame({"run": ["a"], "size": [1200]}))])
    >>> "1,200" in page.html()
    True
    """

    title: str
    blocks: Sequence[Block]

    def html(self) -> str:
        """The whole file."""
        charts = {
            f"figure-{n}": specification(block.chart)
            for n, block in enumerate(self.blocks)
            if isinstance(block, Figure)
        }
        blocks = [(type(block).__name__, block) for block in self.blocks]
        return render("page.html", ("tables", "figures", "page"), title=self.title, blocks=blocks, figures=charts)

    def write(self, path: str | os.PathLike[str]) -> Path:
        """Write the file, in place of any earlier one."""
        write_text(Path(path), self.html())
        return Path(path)

    def _repr_html_(self) -> str:
        frame = '<iframe sandbox="allow-scripts allow-downloads" title="{}" srcdoc="{}" style="{}"></iframe>'
        return str(Markup(frame).format(self.title, self.html(), "width: 100%; height: 720px; border: 0"))
