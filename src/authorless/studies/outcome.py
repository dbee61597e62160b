"""A finished study or comparison, as users hold it and as it is written."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from authorless import __version__
from authorless.reports.charts import Chart, picture, save_figures, themed
from authorless.reports.html import templates
from authorless.reports.page import Block, Bullets, Callout, Heading, Page
from authorless.runtime import progress
from authorless.store.files import remove, write_text
from authorless.store.tables import write_csv
from authorless.studies.conclusions import Conclusions

FIGURE_FORMATS = "svg", "png"


class Study:
    """What a study or a comparison found. In a notebook it shows its recommendation and main results.

    Attributes:
        recommendation: the finding, in a few plain sentences.
        tables: Polars frames, by name.
        figures: Altair charts, by name.
        notes: whatever was skipped or assumed, a sentence each.
        summary: the contents of `summary.json`.
        main: the first sections of the report, which a terminal or a notebook shows in short.
    """

    def __init__(self, title: str, method: str, findings: Conclusions, facts: Mapping[str, Any]) -> None:
        self.title, self.recommendation, self.notes = title, findings.recommendation, tuple(findings.notes)
        self._method, self._sections, self.main = method, findings.sections, findings.sections[: findings.main]
        shown = {name: table.frame for section in self._sections for name, table in section.tables.items()}
        self.tables: dict[str, pl.DataFrame] = shown | dict(findings.details)
        self.figures: dict[str, Chart] = {
            name: themed(figure.chart) for section in self._sections for name, figure in section.figures.items()
        }
        files = [f"{name}.csv" for name in self.tables]
        files += [f"figures/{name}.{kind}" for name in self.figures for kind in FIGURE_FORMATS]
        self.summary: dict[str, Any] = {
            **facts,
            "recommendation": self.recommendation,
            **findings.numbers,
            "notes": list(self.notes),
            "files": files,
            "versions": {"authorless": __version__},
        }

    def __repr__(self) -> str:
        return f"<Study: {self.title}; {len(self.tables)} tables, {len(self.figures)} figures>\n{self.recommendation}"

    def _repr_html_(self) -> str:
        pictures = {name: picture(self.figures[name]) for section in self.main for name in section.figures}
        return templates.get_template("study_notebook.html").render(study=self, method=self._method, pictures=pictures)

    def page(self) -> Page:
        """The whole report, which a notebook shows in a frame."""
        return Page(self.title, list(self._blocks()))

    def _blocks(self) -> Iterator[Block]:
        yield from (Callout(self.recommendation), self._method)
        for section in self._sections:
            yield Heading(section.title)
            yield from section.text
            yield from section.figures.values()
            yield from section.tables.values()
        if self.notes:
            yield from (Heading("Notes"), Bullets(self.notes))

    def write(self, folder: Path) -> None:
        """Write the tables, figures and report into a folder, in place of those of an earlier study."""
        for name in _files_listed_in(folder):
            if name not in self.summary["files"]:
                remove(folder / name)
        for name, table in self.tables.items():
            write_csv(folder / f"{name}.csv", table)
        self.page().write(folder / "report.html")
        files = {f"{name}.{kind}": chart for name, chart in self.figures.items() for kind in FIGURE_FORMATS}
        with progress.task("Drawing the figures"):
            save_figures({folder / "figures" / name: chart for name, chart in files.items()})
        write_text(folder / "summary.json", json.dumps(self.summary, indent=2, ensure_ascii=False) + "\n")


def _files_listed_in(folder: Path) -> list[str]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        listed = json.loads((folder / "summary.json").read_bytes())["files"]
        return [name for name in listed if re.fullmatch(r"[\w-]+\.csv|figures/[\w-]+\.(svg|png)", name)]
    return []
