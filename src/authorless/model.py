"""A trained model, as users hold it."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from authorless import pipeline
from authorless.run.job import Job, timing
from authorless.run.new_documents import NewDocuments
from authorless.run.results import Results
from authorless.runtime import progress
from authorless.settings import ComputeSettings, ReadSettings, Settings, TreatSettings, takes
from authorless.store.files import write_text
from authorless.store.run_folder import RunFolder, holding, read_finished, write_summary, write_tables


class Model(Results):
    """A corpus, a topic for each token, and the priors, with every table that derives from them.

    A model never changes: `edit` returns a new one.
    """

    baseline: "Model | None"

    def __repr__(self) -> str:
        sizes = f"{len(self.corpus.documents):,} documents, {len(self.corpus.word):,} tokens"
        return f"<Model: {self.state.topic_count} topics, {sizes}, treatment {self.settings.treat.treatment}>"

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the whole run folder: the model first, then its tables and report."""
        with holding(folder, overwrite) as run:
            run.begin(self.job, self.baseline.job if self.baseline else None)
            run.commit()
            self.write_views(run.path)
        return run.path

    def write_views(self, folder: Path) -> None:
        """Write the tables, report, methods paragraph and summary beside a stored model."""
        from authorless.reports import write_report

        if self.baseline is not None:
            self.baseline.write_views(folder / "baseline")
        with progress.task("Writing the tables"):
            write_tables(self, folder)
        with progress.task("Writing the report"), timing(self.job.seconds, "report"):
            write_report(self, folder / "report.html")
        write_text(folder / "methods.txt", self.methods + "\n")
        write_summary(self, folder)

    @takes(ReadSettings, "vocabulary", ComputeSettings)
    def infer(self, inputs: Any, *, rows: str = "documents", settings: Settings) -> pl.DataFrame:
        """Topic shares of new text, laid out as `documents`; with `rows`, for its `"pages"` or `"tokens"` instead."""
        return NewDocuments(self, inputs, settings).table(rows)

    @takes(TreatSettings, ComputeSettings)
    def edit(self, *, treatment: str = "none", settings: Settings) -> "Model":
        """Treat the trained model. Every surviving token keeps its topic, and all tables are computed afresh."""
        return Model(pipeline.edited(self.job, settings.changed(treatment=treatment).treat))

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


def load(folder: str | os.PathLike[str]) -> Model:
    """Open the model in a run folder."""
    return Model(*read_finished(folder))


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
    model.write_views(run.path)
    return model
