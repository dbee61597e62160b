"""A run while its workbench is open: the model as it now stands, and the slow work that follows each change."""

import atexit
import os
import shutil
import threading
import time
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from authorless import __version__
from authorless.data.arrays import release_mapped
from authorless.model import Model, Run, as_model
from authorless.reports.columns import shows_passages
from authorless.reports.contents import Contents, derived_folder, version_of
from authorless.reports.run import names_of
from authorless.run.edits import Name, Note
from authorless.runtime.errors import UserError
from authorless.runtime.scratch import clear_leftovers, own_prefix, scratch_folder
from authorless.workbench.live_run import LiveRun
from authorless.workbench.provisional import mended
from authorless.workbench.text_index import TextIndex

PAUSE = 1.5  # seconds without a change, after which all is measured again and the tables are written


class Shown(NamedTuple):
    """A model with its contents. The `revision` changes whenever the page must ask for those again."""

    model: Model
    contents: Contents
    revision: str


def _training(model: Model) -> tuple[object, ...]:
    """What a step of the journal never changes."""
    return model.job.identity, model.job.trained.sweeps, shows_passages(model)


def _in_own_folder(run: Run) -> LiveRun | None:
    """The run in a folder. A model has one only if that still holds it, and gives it the names that it lacks."""
    if isinstance(run, str | os.PathLike):
        return LiveRun(run)
    model = as_model(run)
    with suppress(UserError):
        if model.folder and (live := LiveRun(model.folder)).model.job.identity == model.job.identity:
            stored = live.model.job
            for topic in stored.grouping.live.tolist():
                for step, given, kept in (
                    (Name, model.job.labels, stored.labels),
                    (Note, model.job.annotations, stored.annotations),
                ):
                    if topic in given and topic not in kept:
                        live.do(step(topic, given[topic]))
            return live
    return None


class Session:
    """Safe to use from any thread. Changes made by other processes are noticed like its own.

    Attributes:
        where: where changes are saved, in words.
    """

    def __init__(self, run: Run) -> None:
        self._scratch = scratch_folder()
        if live := _in_own_folder(run):
            self.run, self.where = live, f"the run folder {live.folder}"
        else:
            model = as_model(run)
            copy = Model(model.job, model.baseline.job if model.baseline else None)
            atexit.register((home := scratch_folder()).cleanup)  # not on closing: the changed model still needs it
            self.run = LiveRun(copy.save(Path(home.name, "run")))
            self.where = "a temporary folder; to keep them, save the workbench’s model"
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._measured: Shown | None = None
        self._shown: Shown | None = None
        self._index: tuple[str, Future[TextIndex]] | None = None
        self._trouble = ""
        self._keeper = threading.Thread(target=self._keep_up, daemon=True)

    def start(self) -> None:
        """Begin to follow changes."""
        self._keeper.start()

    def close(self) -> None:
        """Bring the tables up to date, and stop."""
        self._closing.set()
        self._keeper.join()
        self._catch_up()
        self._scratch.cleanup()

    def shown(self) -> Shown:
        """The model as it now stands. After a change its contents are at first provisional."""
        with self._lock:
            model, measured = self.run.model, self._measured
            if self._shown is None or self._shown.model is not model:
                job = model.job
                if measured is None or _training(measured.model) != _training(model):
                    if (contents := Contents.kept(self.run.folder, job)) is None:
                        (contents := Contents.of(model)).keep(self.run.folder, job)
                    self._settle(model, contents)
                elif job.edits == measured.model.job.edits:
                    self._shown = measured._replace(model=model)
                else:
                    contents = mended(measured.contents, measured.model.job, job)
                    self._shown = Shown(model, contents, f"{version_of(job)} for now")
            assert self._shown is not None
            return self._shown

    def _settle(self, model: Model, contents: Contents) -> None:
        with self._lock:
            self._measured = self._shown = Shown(model, contents, version_of(model.job))

    def state(self) -> dict[str, Any]:
        """What the page watches: the revision, names and notes, the steps so far, and what is `busy` meanwhile."""
        shown, entries = self.shown(), self.run.journal.entries
        behind = self._measured is None or self._measured.model is not shown.model or self.run.tables_are_stale
        return {
            "revision": shown.revision,
            "names": names_of(shown.model.job),
            "history": [{"number": entry.number, "text": self.run.describe(entry.step)} for entry in entries],
            "busy": (self._trouble or "Saved. Updating the tables…") * behind,
        }

    def _keep_up(self) -> None:
        with suppress(UserError, OSError):
            job = self.shown().model.job
            release_mapped()
            _ = job.page_shares, job.whole  # what the first view of a topic or document would wait for
            self.run.keep_derived()
            release_mapped()
        seen, wait = None, PAUSE
        while not self._closing.wait(wait):
            began = time.monotonic()
            with suppress(UserError, OSError):  # a run that is being replaced cannot be read; the page is told
                before, seen = seen, self.run.journal.version
                if before == seen:
                    self._catch_up()
                    if shows_passages(model := self.run.model):
                        self._indexing(model)
            wait = max(PAUSE, (time.monotonic() - began) / 4)

    def _catch_up(self) -> None:
        try:
            model = self.shown().model
            if self._measured is not None and self._measured.model is not model:
                self._settle(model, Contents.of(model))
                release_mapped()
            if self.run.tables_are_stale:
                written = self.run.write_tables()
                self._trouble = "" if written else "Saved. The tables will follow once another command is done."
                release_mapped()
        except (UserError, OSError) as error:
            self._trouble = f"Saved, but the tables could not be written: {error}"

    def index(self, model: Model) -> TextIndex:
        """The index of the running text. It is made once, and a large run keeps it."""
        return self._indexing(model).result()

    def _indexing(self, model: Model) -> Future[TextIndex]:
        with self._lock:
            if self._index is None or self._index[0] != model.job.origin:
                self._index = model.job.origin, Future()
                threading.Thread(target=self._make_index, args=[model, self._index[1]], daemon=True).start()
            return self._index[1]

    def _make_index(self, model: Model, made: Future[TextIndex]) -> None:
        name, corpus = f"index-{__version__}-{model.job.origin}", model.job.corpus
        try:
            if home := derived_folder(self.run.folder, model.job):
                with suppress(OSError):  # in a folder that is read-only or full, it is made again each time
                    made.set_result(TextIndex.kept(home / name, corpus) or _stored_index(home / name, model))
                    return
            (folder := Path(self._scratch.name) / name).mkdir(exist_ok=True)
            made.set_result(TextIndex.built(folder, corpus))
        except Exception as error:
            made.set_exception(error)


def _stored_index(folder: Path, model: Model) -> TextIndex:
    """Build an index beside its place and then move it there, so that a kill or a second workbench does no harm."""
    folder.parent.mkdir(exist_ok=True)
    clear_leftovers(folder.parent)
    (unfinished := folder.with_name(own_prefix() + folder.name)).mkdir()
    try:
        starts = TextIndex.built(unfinished, model.job.corpus).starts
        if TextIndex.kept(folder, model.job.corpus) is None:
            for old in folder.parent.glob("index-*"):
                shutil.rmtree(old)
            unfinished.rename(folder)
        return TextIndex(folder, starts)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)
