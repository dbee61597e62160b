"""A job: everything that a run stores, at whatever stage it has reached."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.settings import Settings
from authorless.train import is_finished


@contextmanager
def timing(seconds: dict[str, float], stage: str) -> Iterator[None]:
    """Add the block's duration to a stage's seconds, less that of the stages inside it."""
    began, counted = time.perf_counter(), sum(seconds.values())
    yield
    inner = sum(seconds.values()) - counted
    seconds[stage] = seconds.get(stage, 0.0) + time.perf_counter() - began - inner


@dataclass(frozen=True, eq=False)
class Job:
    """A corpus with its settings, and what has been computed from them so far. The input files are not needed again.

    Attributes:
        corpus: as treated so far.
        rates: the stop rates, as in `removed.csv`; None until the corpus has been subsampled.
        state: None until training has begun.
        edits: the treatments applied after training, in order, each as its options.
        notes: what treatment and later steps have to tell the user.
        labels: the user's names for topics.
        seconds: time spent, by stage.
        pilot: how far the pilot model of `guided` has come, until the corpus has been subsampled.
    """

    corpus: Corpus
    settings: Settings
    rates: pl.DataFrame | None = None
    state: State | None = None
    edits: tuple[Mapping[str, Any], ...] = ()
    notes: tuple[str, ...] = ()
    labels: Mapping[int, str] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    pilot: Mapping[str, Array] = field(default_factory=dict)

    @property
    def finished(self) -> bool:
        """Whether training has run all its sweeps."""
        return self.state is not None and is_finished(self.state, self.settings.train)

    @property
    def all_notes(self) -> tuple[str, ...]:
        """Those of reading and preparation, and then the job's own."""
        return (*self.corpus.catalogue.notes, *self.corpus.preparation.get("notes", ()), *self.notes)
