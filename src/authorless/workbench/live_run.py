"""A run folder that is shaped step by step, as in the workbench, while other processes may work on it too."""

import os
import threading

import numpy as np
import polars as pl

from authorless.data.arrays import positions
from authorless.model import Model, Shaper, write_views
from authorless.run.edits import Drop, Merge, Name, Note, Step, Stop
from authorless.runtime.errors import UserError, listing
from authorless.runtime.wording import series
from authorless.store.journal import Entry, Journal
from authorless.store.locks import BusyError, held, in_background
from authorless.store.run_folder import read_finished


class LiveRun:
    """A run with its journal. Every step is on disk when it returns, and the stored model is never written to."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._shaper, self._lock = Shaper(read_finished(folder)), threading.RLock()
        self.folder = self._shaper.stored.folder

    def _current(self) -> Shaper:
        with self._lock:
            if not self._shaper.stored.is_current():
                self._shaper = Shaper(read_finished(self.folder))
            return self._shaper

    @property
    def journal(self) -> Journal:
        """The steps as they stand on disk."""
        return self._current().stored.journal.read()

    @property
    def model(self) -> Model:
        """The model after those steps. It is the same object for as long as nothing changes."""
        with self._lock:
            return self._current().model()

    def do(self, step: Step) -> Entry:
        """Add a step. One that does not fit the model as it now stands is refused."""
        with self._lock:
            known = self._shaper.stored.manifest.journal
            if (shaper := self._current()).stored.manifest.journal != known:
                raise UserError("Another run has taken this one's place, so the step was not taken. Reload the page.")

            def after(journal: Journal) -> Journal:
                longer = journal.after([_checked(step, shaper.after(journal))])
                shaper.after(longer)
                return longer

            return shaper.stored.journal.change(after).entries[-1]

    def undo(self, number: int | None = None) -> None:
        """Take back the last step, or the one with a number."""
        self._current().stored.journal.change(lambda journal: journal.without(number))

    def keep_derived(self) -> None:
        """Store what follows from the trained state, if the run is large and an earlier release did not."""
        self._current().stored.keep_derived()

    @property
    def tables_are_stale(self) -> bool:
        """Whether the folder's tables, report and methods paragraph have yet to follow the journal."""
        return not self._current().stored.journal.is_shown(self.journal)

    def write_tables(self) -> bool:
        """Bring them up to date. Returns False, having done nothing, while a command holds the folder."""
        try:
            with in_background(self.folder), held(self.folder):
                with self._lock:
                    shaper, journal = self._current(), self.journal
                    model = shaper.after(journal)
                write_views(model, self.folder, baseline=False)
                shaper.stored.journal.mark_shown(journal)
        except BusyError:
            return False
        return True

    @staticmethod
    def describe(step: Step) -> str:
        """A step in words, for a list of them."""
        match step:
            case Name(topic, text):
                return f"Named topic {topic} “{text}”" if text else f"Took away the name of topic {topic}"
            case Note(topic, text):
                return f"Wrote a note on topic {topic}" if text else f"Took away the note on topic {topic}"
            case Merge(topics):
                return f"Merged topics {series(map(str, topics))}"
            case Drop(topic):
                return f"Dropped topic {topic}"
            case Stop(words):
                return f"Stopped {listing(words)}"


def _checked(step: Step, model: Model) -> Step:
    """A step as the journal keeps it. A stem is stopped with all its forms, since a stop list matches forms."""
    if isinstance(step, Name | Note):
        model.job.grouping.require(step.topic, "This step")
    if not isinstance(step, Stop):
        return step
    corpus, words = model.job.whole.corpus, pl.Series(step.words, dtype=pl.String)
    index = positions(words, corpus.vocabulary)
    index = np.where(index < 0, corpus.index_of(words), index)
    if not len(index) or (index < 0).any():
        raise UserError(f"The model has no word {listing(words.filter(index < 0))}. It may have been stopped already.")
    return Stop(tuple(corpus.prepared.vocabulary.filter(np.isin(corpus.renamed, index)).sort()))
