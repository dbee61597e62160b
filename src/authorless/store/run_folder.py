"""A run folder: its models, the tables beside them, and the replacing of one run by another.

A new run waits under `NEXT_MANIFEST` until it is trained. The main model's manifests tell, after any crash, how far
the change had come: with both, the old run is whole; with only the next, the old one is gone.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import polars as pl

from authorless.run.job import Job, timing
from authorless.run.results import Results
from authorless.run.without_text import without_text
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.runtime.scratch import clear_leftovers
from authorless.store import cache
from authorless.store.files import (
    MANIFEST,
    NEXT_MANIFEST,
    claim_folder,
    how_to_resume,
    is_vacant,
    remove,
    resumable,
    write_text,
)
from authorless.store.journal import JournalFile
from authorless.store.ledger import KEPT, disown_inputs, move_into
from authorless.store.locks import held
from authorless.store.manifest import Manifest
from authorless.store.model_reader import read_manifest, read_model
from authorless.store.model_writer import ModelWriter, sweep_up
from authorless.store.states import StateFolder
from authorless.store.tables import write_csv, write_parquet

MODEL, BASELINE = "model", "baseline"
SEEDS = "seeds"  # a folder in `model`
VIEWS = (
    *("summary.json", "report.html", "topics.csv", "words.csv", "documents.csv", "pages.parquet"),
    *("sources.csv", "other_sources.csv", "removed.csv", "duplicates.csv", "methods.txt"),
    *("dropped.csv", "source_words.csv"),
)


def _has(folder: Path, manifest: str) -> bool:
    return (folder / MODEL / manifest).is_file()


def _is_run(folder: Path) -> bool:
    return _has(folder, MANIFEST) or _has(folder, NEXT_MANIFEST)


def _run_above(folder: Path) -> Path | None:
    """The run whose baseline this folder is, or would be taken for."""
    real = folder.expanduser().resolve()
    return real.parent if real.name == BASELINE and _is_run(real.parent) else None


def require_run(folder: str | os.PathLike[str]) -> Path:
    """The path of a folder that holds a run, finished or not."""
    folder = Path(folder).expanduser()
    if _is_run(folder):
        return folder
    if folder.is_dir() and is_vacant(folder):
        raise UserError(f"Nothing has been saved in {str(folder)!r}. If a command was stopped early, run it again.")
    cause = f"it has no {MODEL}/{MANIFEST}" if folder.is_dir() else "there is no such folder"
    raise UserError(f"{str(folder)!r} is not a run folder: {cause}. Give a folder that `authorless fit` wrote.")


@dataclass(frozen=True)
class StoredRun:
    """A finished job as it is stored, and where. The steps of its journal are not part of it."""

    folder: Path
    manifest: Manifest
    job: Job

    @classmethod
    def of(cls, folder: Path, job: Job) -> Self:
        """A job that this process has just stored in a folder."""
        return cls(folder, read_manifest(folder / MODEL), job)

    @property
    def journal(self) -> JournalFile:
        """The file of its journal."""
        return JournalFile(self.folder / MODEL, self.manifest.journal)

    def is_current(self) -> bool:
        """Whether the folder still holds this job. While one job takes another's place, the answer is yes."""
        try:
            return read_manifest(self.folder / MODEL) == self.manifest
        except FileNotFoundError:
            return _is_run(self.folder)

    def keep_derived(self) -> None:
        """Keep what would take long to compute again."""
        cache.keep(self.folder / MODEL, self.manifest, self.job)

    def baseline(self) -> "StoredRun | None":
        """Its baseline, if it has a finished one."""
        return _finished(self.folder / BASELINE)


def _finished(folder: Path) -> StoredRun | None:
    stored = StoredRun(folder, *read_model(folder / MODEL)) if _has(folder, MANIFEST) else None
    if stored is None or not stored.job.finished:
        return None
    cache.restore(folder / MODEL, stored.manifest, stored.job)
    return stored


def read_finished(folder: str | os.PathLike[str]) -> StoredRun:
    """The finished run in a folder."""
    folder = require_run(folder)
    if (stored := _finished(folder)) is None:
        raise UserError(f"The run in {str(folder)!r} has not finished. Finish it with: {how_to_resume(folder)}")
    return stored


def seeds_folder(folder: Path, job: Job) -> StateFolder:
    """Where a run keeps the states of further seeds. They go when it is replaced or trained further."""
    return StateFolder(folder / MODEL / SEEDS / f"{job.identity}-{job.trained.sweeps}", job.corpus.prepared)


class RunFolder:
    """A run folder that this process holds. An earlier run in it stays whole until `commit`."""

    job: Job  # as last stored
    baseline: Job | None = None

    def __init__(self, path: Path) -> None:
        self.path, self._manifest, self._fresh = path, MANIFEST, False
        self._homes = path / BASELINE, path  # the main model comes last, since its manifest decides
        self._baseline_writer, self._writer = (ModelWriter(home / MODEL) for home in self._homes)

    def begin(self, job: Job, baseline: Job | None = None) -> None:
        """Store a new run's starting point."""
        if above := _run_above(self.path):
            raise UserError(f"{str(self.path)!r} is kept for the baseline of {str(above)!r}. Choose another with -o.")
        home = self.path / BASELINE
        if baseline is not None and not (_is_run(home) or is_vacant(home)):
            raise UserError(f"The baseline would go in {str(home)!r}, which holds files of yours. Move them first.")
        self._forget(NEXT_MANIFEST)
        self._fresh = True
        if not job.settings.prepare.passages:
            job, baseline = without_text(job), baseline and without_text(baseline)
        self.restart(job, baseline)
        if not _has(self.path, MANIFEST):
            self.commit()

    def restart(self, job: Job, baseline: Job | None) -> None:
        """Store the run with other settings. What it had finished stays whole until `commit`."""
        self._manifest = NEXT_MANIFEST
        if baseline is not None:
            self.save_baseline(baseline)
        self.save(job)
        resumable.add(self.path)

    def reopen(self) -> None:
        """Read the latest run's job and baseline, as far as they came."""
        self._manifest = NEXT_MANIFEST if _has(self.path, NEXT_MANIFEST) else MANIFEST
        self.job = self._reopened(self._writer, self._manifest)
        if _has(self.path / BASELINE, self._manifest):
            self.baseline = self._reopened(self._baseline_writer, self._manifest)
        resumable.add(self.path)

    def revise(self, change: Callable[[Job], Job]) -> None:
        """Change every job in the folder where it stands: the run, its baseline, and any that wait to replace them."""
        for writer in self._baseline_writer, self._writer:
            for name in MANIFEST, NEXT_MANIFEST:
                if (writer.folder / name).is_file():
                    writer.save(change(self._reopened(writer, name)), name)

    @staticmethod
    def _reopened(writer: ModelWriter, name: str) -> Job:
        manifest, job = read_model(writer.folder, name)
        writer.journal = manifest.journal
        return job

    def save(self, job: Job) -> None:
        """Store the job as it stands."""
        self._writer.save(job, self._manifest)
        self.job = job

    def save_baseline(self, job: Job) -> None:
        """Store the baseline as it stands."""
        self._baseline_writer.save(job, self._manifest)
        self.baseline = job

    def commit(self) -> None:
        """Let the new run take the old one's place. The user's own files stay."""
        if self._manifest == NEXT_MANIFEST:
            for home in self._homes:
                if _has(home, MANIFEST):
                    for name in VIEWS:
                        remove(home / name)
                    for name in cache.CACHE, SEEDS:
                        shutil.rmtree(home / MODEL / name, ignore_errors=True)
                    (home / MODEL / MANIFEST).unlink()
            self._manifest = MANIFEST
            self.settle()

    def settle(self) -> None:
        """Complete a `commit` that has removed the old run, and delete whatever no run needs."""
        if not _has(self.path, NEXT_MANIFEST):
            self._forget(NEXT_MANIFEST)  # a baseline whose main model was never stored
        elif not _has(self.path, MANIFEST):
            for home in self._homes:
                if _has(home, NEXT_MANIFEST):
                    (home / MODEL / NEXT_MANIFEST).rename(home / MODEL / MANIFEST)
        for home in self._homes:
            clear_leftovers(home)
            sweep_up(home / MODEL)
            with suppress(OSError):  # unless empty
                (home / MODEL).rmdir()
                if home != self.path:
                    home.rmdir()

    def give_up(self) -> None:
        """After a user's mistake, which resuming would only meet again: take back a run that never began to train."""
        if self._fresh and self.path in resumable and (self.job.state is None or self.job.pilot):
            self._forget(self._manifest)
        resumable.discard(self.path)

    def _forget(self, manifest: str) -> None:
        for home in reversed(self._homes):
            if _has(home, manifest):
                (home / MODEL / manifest).unlink()


@contextmanager
def holding(folder: str | os.PathLike[str], overwrite: bool, *inputs: Any) -> Iterator[RunFolder]:
    """Hold a run folder for writing. If the block fails, the error says how to go on.

    Args:
        inputs: the command's inputs and the values of its options. A file among them is never replaced.
    """
    above = _run_above(Path(folder))
    with (
        held(above) if above else nullcontext(),
        claim_folder(folder, overwrite, "a run folder", f"{MODEL}/{MANIFEST}", f"{MODEL}/{NEXT_MANIFEST}") as path,
    ):
        disown_inputs(path, *inputs)
        run = RunFolder(path)
        run.settle()
        try:
            yield run
        except UserError:
            run.give_up()
            raise
        finally:
            run.settle()


def write_tables(results: Results, folder: Path) -> None:
    """Write every table of a run, but not its summary."""
    with timing(results.job.seconds, "measure"):
        topics, _ = results.topics, results.page_shares
    with timing(results.job.seconds, "write"):
        write_csv(folder / "topics.csv", topics)
        write_csv(folder / "words.csv", results.top_words)
        write_csv(folder / "source_words.csv", results.source_words)
        write_csv(folder / "documents.csv", results.document_chunks())
        write_parquet(folder / "pages.parquet", results.page_chunks())
        write_csv(folder / "sources.csv", results.source_chunks())
        write_csv(folder / "removed.csv", results.removed)
        write_csv(folder / "dropped.csv", results.dropped)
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


def hide_kept_files(folder: Path) -> None:
    """Files that were set aside may have running text, so without passages they go where the model's own words are."""
    if (kept := folder / KEPT).is_dir():
        for path in sorted(kept.iterdir()):
            move_into(folder / MODEL / KEPT, path)
        kept.rmdir()
        progress.say(f"The files in {kept} may hold running text, and are now in {folder / MODEL / KEPT}.")
