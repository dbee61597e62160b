"""Reports and figures."""

from pathlib import Path

from authorless.results import Results
from authorless.store.files import write_text


def write_report(results: Results, path: Path) -> None:
    """Write a run's report, in one file."""
    write_text(path, results.topics._repr_html_())
