"""A study's finished runs. Each is one small file, which is there whole or not at all."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import History, State
from authorless.measure.alignment import TopicWords
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.store.files import replacing
from authorless.studies.design import Design, Labels, Tables


def pack(tables: Tables, state: State | None, prepared: Corpus, seconds: float) -> bytes:
    """A run as a zip of Parquet files. Its state is left out unless it trained on a treatment of `prepared`."""
    facts: dict[str, Any] = {"seconds": seconds}
    frames = {f"tables/{name}": table for name, table in tables.items()}
    if state is not None and (corpus := state.corpus).prepared is prepared:
        columns = {"topic": state.topic, "fate": corpus.fate, "renamed": corpus.renamed, "word": corpus.vocabulary}
        frames |= {name: pl.DataFrame({name: values}) for name, values in columns.items()}
        facts |= {"alpha": state.alpha.tolist(), "beta": float(state.beta), "sweeps": state.sweeps}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("run.json", json.dumps(facts))
        for name, frame in frames.items():
            frame.write_parquet(buffer := io.BytesIO())
            archive.writestr(f"{name}.parquet", buffer.getbuffer())
    return packed.getvalue()


class StoredRuns:
    """The runs of a design, in a folder. A run is named by its labels, seed included."""

    def __init__(self, folder: Path, design: Design) -> None:
        self.folder, self.design, self.labels = folder, design, design.runs()

    def _path(self, labels: Labels) -> Path:
        digest = hashlib.sha256(json.dumps(dict(labels), sort_keys=True).encode()).hexdigest()
        return self.folder / f"{digest[:16]}.zip"

    def missing(self) -> list[Labels]:
        """The runs that have not finished."""
        return [labels for labels in self.labels if not self._path(labels).exists()]

    def add(self, labels: Labels, packed: bytes) -> None:
        """Store what `pack` made."""
        self.folder.mkdir(exist_ok=True)
        with replacing(self._path(labels)) as temporary:
            temporary.write_bytes(packed)

    def where(self, **wanted: Any) -> list[Labels]:
        """The runs that have some labels, in the order of the arms and then of the seeds."""
        return [labels for labels in self.labels if all(labels.get(name) == value for name, value in wanted.items())]

    @contextmanager
    def _opened(self, labels: Labels) -> Iterator[zipfile.ZipFile]:
        try:
            with zipfile.ZipFile(self._path(labels)) as archive:
                yield archive
        except (zipfile.BadZipFile, pl.exceptions.PolarsError) as error:
            raise UserError(
                f"The run in {str(self._path(labels))!r} is damaged ({error}). "
                "Delete that file, and `authorless resume` will train it again."
            ) from error

    def table(self, name: str) -> pl.DataFrame:
        """One table of every run that has it, with the run's labels in the first columns."""
        parts = []
        for labels in self.labels:
            with self._opened(labels) as archive:
                if f"tables/{name}.parquet" in archive.namelist():
                    parts.append(labelled(pl.read_parquet(archive.read(f"tables/{name}.parquet")), labels))
        return pl.concat(parts, how="diagonal_relaxed") if parts else pl.DataFrame()

    def facts(self, labels: Labels) -> dict[str, Any]:
        """A run's `seconds`; with its state, also `alpha`, `beta` and `sweeps`."""
        with self._opened(labels) as archive:
            return json.loads(archive.read("run.json"))

    def _column(self, labels: Labels, name: str) -> pl.Series:
        with self._opened(labels) as archive:
            return pl.read_parquet(archive.read(f"{name}.parquet"))[name]

    def _array(self, labels: Labels, name: str) -> Array:
        return self._column(labels, name).to_numpy()

    def corpus(self, labels: Labels) -> Corpus:
        """The corpus that a run trained on, if that was a treatment of the study's."""
        fate, renamed = self._array(labels, "fate"), self._array(labels, "renamed")
        return self.design.job.corpus.prepared.derive(fate, renamed, self._column(labels, "word"))

    def state(self, labels: Labels) -> State:
        """A run's final state, on `corpus`. It is read afresh each time, so hold few at once."""
        facts = self.facts(labels)
        topic = self._array(labels, "topic")
        return State(self.corpus(labels), topic, Priors(facts["alpha"], facts["beta"]), History(facts["sweeps"]))

    def topic_words(self, **wanted: Any) -> list[TopicWords]:
        """The topics of the runs that have some labels, on the study's vocabulary, for aligning them."""

        def of(labels: Labels) -> TopicWords:
            return TopicWords.of(self.state(labels), self.design.job.corpus.vocabulary)

        return list(parallel.each(of, zip(self.where(**wanted)), local=True))


def labelled(table: pl.DataFrame, labels: Labels) -> pl.DataFrame:
    """A table with some labels as its first columns. A column of its own takes the place of the label."""
    added = [pl.Series(name, [value] * len(table)) for name, value in labels.items() if name not in table.columns]
    return pl.DataFrame([*added, *table])
