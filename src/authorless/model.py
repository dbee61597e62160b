"""A trained model, as users hold it."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from authorless import pipeline
from authorless.run.edits import Drop, Merge, Merges, Name, Note, Step, Stop, Topics, merge_groups, topic_numbers
from authorless.run.job import Job, timing
from authorless.run.labels import naming_steps
from authorless.run.new_documents import NewDocuments
from authorless.run.results import Results
from authorless.run.without_text import without_text
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.settings import DEFAULTS, ComputeSettings, ReadSettings, Settings, TreatSettings, takes
from authorless.settings.read import Inputs
from authorless.settings.signatures import EditOptions, InferOptions
from authorless.store.files import write_text
from authorless.store.journal import Journal
from authorless.store.run_folder import (
    BASELINE,
    RunFolder,
    StoredRun,
    hide_kept_files,
    holding,
    read_finished,
    write_summary,
    write_tables,
)

_NAMELESS = {"state", "whole", "page_shares", "document_shares", "shown_words", "top_words", "source_words", "repeats"}


class Model(Results):
    """A corpus, a topic for each token, and the priors, with every table that derives from them.

    A model never changes: `edit` and `named` return new ones.

    Attributes:
        folder: the run folder that it was loaded from or last saved to, if any.
    """

    baseline: "Model | None"
    folder: Path | None = None

    def __init__(self, job: Job, baseline: Job | None = None) -> None:
        super().__init__(job if job.settings.prepare.passages else without_text(job), baseline)

    def __repr__(self) -> str:
        sizes = f"{len(self.corpus.documents):,} documents, {len(self.corpus.word):,} tokens"
        return f"<Model: {len(self.job.grouping.live)} topics, {sizes}, treatment {self.settings.treat.treatment}>"

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the whole run folder: the model first, then its tables and report."""
        with holding(folder, overwrite) as run:
            return save_in(run, self)

    @takes(ReadSettings, "vocabulary", ComputeSettings)
    def infer(
        self,
        inputs: Inputs,
        *,
        rows: str = "documents",
        settings: Settings = DEFAULTS,
        **options: Unpack[InferOptions],
    ) -> pl.DataFrame:
        """Topic shares of new text, laid out as `documents`; with `rows`, for its `"pages"` or `"tokens"` instead."""
        return NewDocuments(self, inputs, settings).table(rows)

    @takes(TreatSettings, ComputeSettings)
    def edit(
        self,
        *,
        merge: Merges | None = None,
        drop: Topics | None = None,
        treatment: str = "none",
        settings: Settings = DEFAULTS,
        **options: Unpack[EditOptions],
    ) -> "Model":
        """Treat the trained model, or merge and drop topics. Nothing is sampled again, and names are kept.

        Args:
            merge: topics to merge into the first of them, such as `[3, 7]`, or a list of such lists.
            drop: a topic, or several, to remove with its tokens. All other topics keep their numbers.
            treatment: subsampling to apply, such as cp-05.
        """
        job, groups, dropped = self.job, merge_groups(merge), topic_numbers(drop, "--drop")
        if groups or dropped:
            job = job.regrouped(groups, dropped)
        job = pipeline.edited(job, settings.changed(treatment=treatment).treat)
        if job is self.job:
            raise UserError(
                "There is nothing to edit. Give --merge, --drop, --stoplist, --stem, --treatment or --dedupe."
            )
        return Model(job)

    def named(self, labels: Any = None, *, notes: Mapping[int, str | None] | None = None) -> "Model":
        """This model with names or notes for some topics. Nothing is written.

        Args:
            labels: a dictionary of names by topic, in which a blank takes a name away; or a table, as `report` takes.
            notes: a dictionary of notes by topic.
        """
        return self._after(naming_steps(self, labels, notes))

    def _after(self, steps: Iterable[Step]) -> "Model":
        """The same run after some steps that leave its trained tokens alone."""
        job = self.job
        for step in steps:
            match step:
                case Name(topic, text):
                    job = job.named({topic: text}, {})
                case Note(topic, text):
                    job = job.named({}, {topic: text})
                case Merge(topics):
                    job = job.regrouped((topics,), (), in_place=True)
                case Drop(topic):
                    job = job.regrouped((), (topic,), in_place=True)
        return self._like(job)

    def _like(self, job: Job) -> "Model":
        """The same run with another job. If that differs only in names, what has been computed without them stays."""
        model = Model(job)
        model.baseline, model.folder = self.baseline, self.folder
        if job.state is self.job.state and job.edits == self.job.edits:
            vars(model).update({name: value for name, value in vars(self).items() if name in _NAMELESS})
        return model

    def figure(self, name: str, *arguments: Any, **options: Any) -> Any:
        """One of the report's figures, as an Altair chart, which `authorless.save_figure` writes to a file.

        Args:
            name: with what follows it, one of
                "map", "before_after" or "trace";
                "words", topic, by="probability" (or "relevance", "frex");
                "prevalence", a topic or a list of them (all if left out), by=a column;
                "source", its name, column="source";
                "word", the word;
                "document", its id.
        """
        from authorless.reports.gallery import figure

        return figure(self, name, *arguments, **options)

    @property
    def methods(self) -> str:
        """A methods paragraph for a paper, with every setting, version and citation."""
        from authorless.reports.methods import methods

        return methods(self)

    def to_pyldavis(self, **options: Any) -> Any:
        """The model, prepared for `pyLDAvis.display`. The options go to `pyLDAvis.prepare`."""
        from authorless.interop.pyldavis import to_pyldavis

        return to_pyldavis(self.state, **options)

    def _repr_html_(self) -> str:
        from authorless.reports.notebook import model_html

        return model_html(self)


Run = Model | str | os.PathLike[str]


class Shaper:
    """Lays the steps of its journal over a stored run. What a step does not change is not computed again."""

    def __init__(self, stored: StoredRun, model: Model | None = None) -> None:
        if model is None:
            model, baseline = Model(stored.job), stored.baseline()
            model.baseline = Shaper(baseline).model() if baseline else None
        model.folder = stored.folder.absolute()
        self.stored, self._trained = stored, model
        self._stopped: tuple[list[str], Model] = [], model
        self._last = Journal(), model

    def model(self) -> Model:
        """The model after the journal as it stands on disk."""
        journal = self.stored.journal.read()
        try:
            return self.after(journal)
        except UserError as error:
            raise self.stored.journal.damaged(error) from error

    def after(self, journal: Journal) -> Model:
        """The model after the steps of a journal."""
        known, model = self._last
        if journal.entries == known.entries:
            return model
        # Stopping words and regrouping topics can be done in either order.
        words = sorted({word for step in journal.steps if isinstance(step, Stop) for word in step.words})
        if words != self._stopped[0]:
            job = self._trained.job
            job = pipeline.edited(job, TreatSettings(stoplist=words or None, treatment="none"), in_place=True)
            self._stopped = words, self._trained._like(job)
        shaped = self._stopped[1]._after(journal.steps)
        self._last = journal, model._like(shaped.job)
        return self._last[1]


def load(folder: str | os.PathLike[str]) -> Model:
    """Open the model in a run folder, with the names, merges and other steps that were saved in it."""
    return Shaper(read_finished(folder)).model()


def as_model(run: Run) -> Model:
    """The model in a run folder, or the model that was given."""
    if isinstance(run, Model):
        return run
    if not isinstance(run, str | os.PathLike):
        raise UserError(f"The run is a {type(run).__name__}, but it must be a run folder or a model.")
    return load(run)


def write_views(model: Model, folder: Path, baseline: bool = True) -> None:
    """Write the tables, report, methods paragraph and summary beside a stored model, and beside its baseline."""
    from authorless.reports import write_report

    if baseline and model.baseline is not None:
        write_views(model.baseline, folder / BASELINE)
    with progress.task("Writing the tables"):
        write_tables(model, folder)
    with progress.task("Writing the report"), timing(model.job.seconds, "report"):
        write_report(model, folder / "report.html")
    write_text(folder / "methods.txt", model.methods + "\n")
    write_summary(model, folder)
    if not model.settings.prepare.passages:
        hide_kept_files(folder)


def write_shaped(shaper: Shaper) -> Model:
    """Write the views of a stored run after the steps of its journal, and return that model."""
    journal = shaper.stored.journal.read()
    shaper.stored.keep_derived()
    write_views(model := shaper.model(), shaper.stored.folder)
    shaper.stored.journal.mark_shown(journal)
    return model


def save_in(run: RunFolder, model: Model) -> Path:
    """Write a model into a run folder that this process holds."""
    run.begin(model.job, model.baseline.job if model.baseline else None)
    run.commit()
    write_shaped(Shaper(StoredRun.of(run.path, model.job), model))
    return run.path


def trained(job: Job, baseline: Job | None, run: RunFolder | None = None) -> Model:
    """Train a job and its baseline to the end, with checkpoints if they are stored in a run folder."""
    job = pipeline.trained(job, run.save if run else None)
    if baseline is not None:
        with progress.task("The baseline, without subsampling"):
            baseline = pipeline.trained(baseline, run.save_baseline if run else None)
    return Model(job, baseline)


def finish(run: RunFolder) -> Model:
    """Train a stored run to the end, and write the rest of its folder."""
    model = trained(run.job, run.baseline, run)
    run.commit()
    if model.baseline is not None:
        model.baseline = Shaper(StoredRun.of(run.path / BASELINE, model.baseline.job), model.baseline).model()
    return write_shaped(Shaper(StoredRun.of(run.path, model.job), model))
