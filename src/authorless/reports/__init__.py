"""Reports and figures. Their libraries are slow to import, so nothing here loads them before it is needed."""

from pathlib import Path

from authorless.run.results import Results
from authorless.store.files import write_text


def write_report(results: Results, path: Path) -> None:
    """Write a run's report, in one file. If that is in a large run's folder, keep what its workbench opens with."""
    from authorless.reports.contents import Contents
    from authorless.reports.run import report_html

    write_text(path, report_html(results))
    Contents.of(results).keep(path.parent, results.job)
