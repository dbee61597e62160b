"""A run folder: its models, the tables beside them, and the replacing of one run by another."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import polars as pl

from authorless.errors import UserError
from authorless.job import Job, timing
from authorless.results import Results
from authorless.store.files import OUR_PREFIX, claim_folder, write_text
from authorless.store.model_reader import read_job
from authorless.store.model_writer import MANIFEST, ModelWriter
from authorless.store.tables import write_csv, write_parquet

MAIN, BASELINE = "model", "baseline/model"
NEXT = f"{OUR_PREFIX}next"  # holds a new run until it is safe to replace the old one with it
SCRAP = f"{OUR_PREFIX}scrap"  # holds what is half written or half deleted
DERIVED = (
    *("summary.json", "report.html", "topics.csv", "words.csv", "documents.csv", "pages.parquet"),
    *("sources.csv", "other_sources.csv", "removed.csv", "duplicates.csv"),
)


def _has(folder: Path, model: str = MAIN) -> bool:
    return (folder / model / MANIFEST).is_file()


def require_run(folder: str | os.PathLike[str]) -> Path:
    """The path of a folder that holds a run, finished or not."""
    folder = Path(folder).expanduser()
    if not (_has(folder) or _has(folder / NEXT)):
        cause = f"it has no {MAIN}/{MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise UserError(f"{str(folder)!r} is not a run folder: {cause}. Give a folder that `authorless fit` wrote.")
    return folder


def _jobs_in(folder: Path) -> tuple[Job, Job | None]:
    return read_job(folder / MAIN), read_job(folder / BASELINE) if _has(folder, BASELINE) else None


def _resume_command(folder: Path) -> str:
    return f"authorless resume {shlex.quote(str(folder))}"


def read_finished(folder: str | os.PathLike[str]) -> tuple[Job, Job | None]:
    """The job of a finished run, and its baseline if it has a finished one."""
    folder = require_run(folder)
    job, baseline = _jobs_in(folder) if _has(folder) else (None, None)
    if job is None or not job.finished:
        raise UserError(f"The run in {str(folder)!r} has not finished. Finish it with: {_resume_command(folder)}")
    return job, baseline if baseline and baseline.finished else None


class RunFolder:
    """A run folder that this process holds. An earlier run in it stays whole until `commit`."""

    job: Job  # as last stored
    baseline: Job | None = None

    def __init__(self, path: Path) -> None:
        self.path, self.begun, self.trained = path, False, False
        self._writers = {model: ModelWriter(path / model) for model in (MAIN, BASELINE)}

    def _write_under(self, home: Path) -> None:
        for model, writer in self._writers.items():
            writer.folder = home / model

    def begin(self, job: Job, baseline: Job | None = None) -> None:
        """Store a new run's starting point."""
        self._discard(self.path / NEXT)
        self._write_under(self.path / SCRAP)
        self.save(job)
        if baseline is not None:
            self.save_baseline(baseline)
        (self.path / SCRAP).rename(self.path / NEXT)
        self._write_under(self.path / NEXT)
        self.begun = True
        if not _has(self.path):
            self.commit()

    def reopen(self) -> None:
        """Read the latest run's job and baseline, as far as they came."""
        if _has(self.path / NEXT) and _has(self.path):
            self._write_under(self.path / NEXT)
        else:
            self.commit()
        self.job, self.baseline = _jobs_in(self._writers[MAIN].folder.parent)
        self.trained = True

    def save(self, job: Job) -> None:
        """Store the job as it stands."""
        self._writers[MAIN].save(job)
        self.job = job
        self.trained |= job.state is not None

    def save_baseline(self, job: Job) -> None:
        """Store the baseline as it stands."""
        self._writers[BASELINE].save(job)
        self.baseline = job

    def commit(self) -> None:
        """Let the new run take the old one's place. The user's own files stay. It is safe to repeat after a crash."""
        staged = self.path / NEXT
        if _has(staged):
            self._clear()
        for model in (MAIN, BASELINE):
            if _has(staged, model):
                (self.path / model).parent.mkdir(exist_ok=True)
                (staged / model).rename(self.path / model)
        self._discard(staged)
        self._write_under(self.path)

    def abandon(self) -> None:
        """Take back a `begin` that came to nothing."""
        if self._writers[MAIN].folder == self.path / MAIN:
            self._clear()
        self._discard(self.path / NEXT)

    def _clear(self) -> None:
        for model in (BASELINE, MAIN):
            if _has(self.path, model):
                for name in DERIVED:
                    (self.path / model).with_name(name).unlink(missing_ok=True)
                self._discard(self.path / model)
        with suppress(OSError):
            (self.path / BASELINE).parent.rmdir()

    def _discard(self, folder: Path) -> None:
        shutil.rmtree(self.path / SCRAP, ignore_errors=True)
        if folder.exists():
            shutil.rmtree(folder.rename(self.path / SCRAP), ignore_errors=True)


@contextmanager
def holding(folder: str | os.PathLike[str], overwrite: bool) -> Iterator[RunFolder]:
    """Hold a run folder for writing. If the block fails, the error says how to go on."""
    with claim_folder(folder, overwrite, "a run folder", f"{MAIN}/{MANIFEST}", f"{NEXT}/{MAIN}/{MANIFEST}") as path:
        run = RunFolder(path)
        try:
            yield run
        except BaseException as error:
            if run.begun and isinstance(error, UserError) and not run.trained:
                run.abandon()
            elif run.begun or (run.trained and not isinstance(error, UserError)):
                error.add_note(f"The run is saved. Finish it with: {_resume_command(path)}")
            raise


def write_tables(results: Results, folder: Path) -> None:
    """Write every table of a run, but not its summary."""
    with timing(results.job.seconds, "measure"):
        topics, _ = results.topics, results.page_shares
    with timing(results.job.seconds, "write"):
        write_csv(folder / "topics.csv", topics)
        write_csv(folder / "words.csv", results.top_words)
        write_csv(folder / "documents.csv", results.document_chunks())
        write_parquet(folder / "pages.parquet", results.page_chunks())
        write_csv(folder / "sources.csv", results.source_chunks())
        write_csv(folder / "removed.csv", results.removed)
        write_csv(folder / "duplicates.csv", results.repeats.groups)
        if others := results.corpus.catalogue.source_columns[1:]:
            chunks = (
                c.select(pl.lit(name).alias("source_column"), pl.all())
                for name in others
                for c in results.source_chunks(name)
            )
            write_csv(folder / "other_sources.csv", chunks)


def write_summary(results: Results, folder: Path) -> None:
    """Write `summary.json`. It comes last, so a folder that has it is complete."""
    write_text(folder / "summary.json", json.dumps(results.summary, indent=2, ensure_ascii=False) + "\n")
