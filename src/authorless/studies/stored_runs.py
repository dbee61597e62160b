"""A study's runs, by their labels."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.measure.alignment import TopicWords
from authorless.runtime import parallel
from authorless.store.states import StateFolder

Labels = Mapping[str, Any]  # JSON values. Those of an arm have `topics`; those of a run also have `seed`.


class StoredRuns:
    """The runs of a study, in a folder. A run is named by its labels, seed included.

    Attributes:
        start: the corpus that all runs start from.
        arms: what is trained, once for each of the `seeds`.
        labels: those of every run.
    """

    def __init__(self, folder: Path, start: Corpus, arms: list[Labels], seeds: range) -> None:
        self.start, self.arms, self.seeds = start, arms, seeds
        self.labels: list[Labels] = [{**arm, "seed": seed} for arm in arms for seed in seeds]
        self._states = StateFolder(folder, start.prepared)

    def missing(self) -> list[Labels]:
        """The runs that have not finished."""
        return [labels for labels in self.labels if not self._states.has(_name(labels))]

    def discard_outdated(self) -> None:
        """Before an interrupted study goes on: delete the runs of an earlier `guided`, so that no arm mixes two."""
        for labels in self.labels:
            if str(labels.get("treatment")).startswith("guided"):
                self._states.discard_if_old(_name(labels))

    def add(self, labels: Labels, packed: bytes) -> None:
        """Store what `store.states.pack` made."""
        self._states.add_packed(_name(labels), packed)

    def where(self, **wanted: Any) -> list[Labels]:
        """The runs that have some labels, in the order of the arms and then of the seeds."""
        return [labels for labels in self.labels if all(labels.get(name) == value for name, value in wanted.items())]

    def table(self, name: str) -> pl.DataFrame:
        """One table of every run that has it, with the run's labels in the first columns."""
        tables = ((self._states.table(_name(labels), name), labels) for labels in self.labels)
        parts = [labelled(table, labels) for table, labels in tables if table is not None]
        return pl.concat(parts, how="diagonal_relaxed") if parts else pl.DataFrame()

    def seconds(self) -> float:
        """The time that all runs took together."""
        return sum(self._states.seconds(_name(labels)) for labels in self.labels)

    def corpus(self, labels: Labels) -> Corpus:
        """The corpus that a run trained on, if that was a treatment of the study's."""
        return self._states.corpus(_name(labels))

    def state(self, labels: Labels) -> State:
        """A run's final state, on `corpus`. It is read afresh each time, so hold few at once."""
        return self._states.state(_name(labels))

    def topic_words(self, **wanted: Any) -> list[TopicWords]:
        """The topics of the runs that have some labels, on the study's vocabulary, for aligning them."""

        def of(labels: Labels) -> TopicWords:
            return TopicWords.of(self.state(labels), self.start.vocabulary)

        return list(parallel.each(of, zip(self.where(**wanted)), local=True))


def _name(labels: Labels) -> str:
    return hashlib.sha256(json.dumps(dict(labels), sort_keys=True).encode()).hexdigest()[:16]


def labelled(table: pl.DataFrame, labels: Labels) -> pl.DataFrame:
    """A table with some labels as its first columns. A column of its own takes the place of the label."""
    added = [pl.Series(name, [value] * len(table)) for name, value in labels.items() if name not in table.columns]
    return pl.DataFrame([*added, *table])
