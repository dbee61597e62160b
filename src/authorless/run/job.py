"""A job: everything that a run stores, at whatever stage it has reached."""

import hashlib
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import polars as pl

from authorless import __version__
from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.measure.shares import Shares
from authorless.run.derived import Derived
from authorless.run.edits import Edit, Grouping
from authorless.runtime.errors import UserError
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
        corpus: as treated so far. It still has the tokens of dropped topics.
        rates: the stop rates, as in `removed.csv`; None until the corpus has been subsampled.
        state: the topics as trained, before any merge or drop; None until training has begun.
        edits: the changes made after training, in order.
        notes: what treatment and later steps have to tell the user.
        labels: the user's names for topics.
        seconds: time spent, by stage.
        pilot: how far `guided` has come. While it is not empty, `state` is the pilot model's and `rates` may grow.
        annotations: the user's notes on topics.
        release: that of this package which subsampled the corpus and began to train.
        imported: for a model from another tool, a digest of the topics that it came with.
    """

    corpus: Corpus
    settings: Settings
    rates: pl.DataFrame | None = None
    state: State | None = None
    edits: tuple[Edit, ...] = ()
    notes: tuple[str, ...] = ()
    labels: Mapping[int, str] = field(default_factory=dict)
    seconds: dict[str, float] = field(default_factory=dict)
    pilot: Mapping[str, Array] = field(default_factory=dict)
    annotations: Mapping[int, str] = field(default_factory=dict)
    release: str = __version__
    imported: str | None = None

    def __post_init__(self) -> None:
        topics, state = self.settings.train.topic_count, self.state
        if state is None:
            _require(not self.edits, "it has edits, but no state")
        else:
            _require(state.corpus is self.corpus, "its state is that of another corpus")
            _require(state.topic_count == topics, f"its settings have {topics} topics, its state {state.topic_count}")
            _require(self.rates is not None, "it has a state, but no stop rates")
        named = {*self.labels, *self.annotations}
        _require(all(0 <= topic < topics for topic in named), "it names a topic that it does not have")
        _ = self.grouping

    @property
    def trained(self) -> State:
        """`state`, of a job that has one."""
        if self.state is None:
            raise UserError("This job has not been trained. Give it to `pipeline.trained` first.")
        return self.state

    @cached_property
    def derived(self) -> Derived:
        """What follows from the trained state. Jobs that differ only in names, merges and drops share it."""
        return Derived(self.trained, self.settings.train.seed)

    @property
    def whole(self) -> State:
        """The trained state with its thinned tokens put back, each with a topic."""
        return self.derived.whole

    @property
    def page_shares(self) -> Shares:
        """Each page's shares of the trained topics."""
        return self.derived.page_shares

    @cached_property
    def grouping(self) -> Grouping:
        """Where merges and drops have put each trained topic."""
        return Grouping.of(self.settings.train.topic_count, self.edits)

    @cached_property
    def origin(self) -> str:
        """A digest of what decides the training. A run shares it with its edits, however far each is trained."""
        prepared, options = self.corpus.prepared, self.settings.stored()
        for name in ("sweeps", "passages", "grid", "device"):
            del options[name]
        digest = hashlib.sha256(json.dumps([options, self.imported], sort_keys=True).encode())
        digest.update("\n".join(prepared.vocabulary).encode())
        digest.update(prepared.offsets.astype("<i8").tobytes())
        return digest.hexdigest()[:16]

    @cached_property
    def identity(self) -> str:
        """A digest that tells a run from others, and from its edited copies. Names and further sweeps leave it."""
        copies = [edit.options() for edit in self.edits if not edit.in_place]
        return hashlib.sha256(json.dumps([self.origin, copies]).encode()).hexdigest()[:16]

    @property
    def finished(self) -> bool:
        """Whether training has run all its sweeps."""
        return self.state is not None and not self.pilot and is_finished(self.state, self.settings.train)

    @property
    def all_notes(self) -> tuple[str, ...]:
        """Those of reading and preparation, and then the job's own."""
        return (*self.corpus.catalogue.notes, *self.corpus.preparation.notes, *self.notes)

    def named(self, labels: Mapping[int, str | None], notes: Mapping[int, str | None]) -> Self:
        """This job with some topics' names and notes replaced. A blank one takes the old one away."""
        return self._with(labels=_updated(self.labels, labels), annotations=_updated(self.annotations, notes))

    def regrouped(self, merge: tuple[tuple[int, ...], ...], drop: tuple[int, ...], in_place: bool = False) -> Self:
        """This job with topics merged and dropped. A merged topic has the first name among its parts, and all notes."""
        edit = Edit(merge=merge, drop=drop, sweeps=self.trained.sweeps, in_place=in_place)
        job = self._with(edits=(*self.edits, edit))
        if drop and not self.trained.topic_tokens[job.grouping.target >= 0].any():
            raise UserError("--drop would leave only empty topics. Keep at least one that has tokens.")
        labels = {group[0]: next(filter(None, map(self.labels.get, group)), None) for group in merge}
        return job.named(
            labels, {group[0]: "\n".join(filter(None, map(self.annotations.get, group))) for group in merge}
        )

    def _with(self, **changes: Any) -> Self:
        """A copy with the same state, which need not compute again what follows from that."""
        job = replace(self, **changes)
        vars(job).update(derived=self.derived, origin=self.origin)
        return job


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise UserError(f"This job does not hold together: {fault}. Change its corpus, settings and state together.")


def _updated(texts: Mapping[int, str], changes: Mapping[int, Any]) -> dict[int, str]:
    stripped = {topic: "" if text is None else str(text).strip() for topic, text in {**texts, **changes}.items()}
    return {topic: text for topic, text in sorted(stripped.items()) if text}
