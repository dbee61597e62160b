"""Further runs of a model: the same tokens and settings with other seeds, kept with it and matched to its topics."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, rows_of
from authorless.measure.alignment import TopicWords, counterparts
from authorless.model import Model
from authorless.run.job import Job
from authorless.runtime import progress
from authorless.store.run_folder import seeds_folder
from authorless.train import train

RUNS = 5  # that effects draw on by default, the model's own included


@dataclass(frozen=True)
class FurtherRun:
    """What effects need of a run: its counts of topics by words, and its documents' `token_shares`."""

    topic_word: sparse.csr_array
    shares: sparse.csr_array


@dataclass(frozen=True)
class MatchedRun:
    """A run's shares of documents, in the columns of a model's topics, and which of those topics it has."""

    shares: sparse.csr_array
    found: Array


_at_hand: WeakKeyDictionary[Model, dict[str, FurtherRun]] = WeakKeyDictionary()


def token_shares(job: Job) -> sparse.csr_array:
    """Each trained topic's share of each document's tokens.

    Unlike `document_shares` these leave out the prior, which would shrink every difference between short documents.
    """
    corpus, pages = job.corpus, job.page_shares
    bare = replace(pages, own=_rows_to_one(pages.own))
    return bare.pooled(corpus.page_document, len(corpus.documents), corpus.prepared.lengths).own


def _rows_to_one(table: sparse.csr_array) -> sparse.csr_array:
    sums = table.sum(axis=1, dtype=np.float64)
    return sparse.diags_array(1 / np.where(sums > 0, sums, 1), format="csr") @ table


def existing_runs(model: Model) -> int:
    """How many runs there are, the model's own included, without training any."""
    kept, runs = model.folder and seeds_folder(model.folder, model.job), 1
    while (name := _name(model.job, runs)) in _at_hand.get(model, ()) or (kept and kept.has(name)):
        runs += 1
    return runs


def own_run(model: Model) -> MatchedRun:
    """The model's own run, after its merges and drops."""
    target = model.job.grouping.target
    return _matched(token_shares(model.job), target, target < 0, model.state.topic_tokens > 0)


def further_runs(model: Model, runs: int, device: str, notes: list[str]) -> Iterator[MatchedRun]:
    """The second run and those after it, which are trained unless they exist."""
    target = model.job.grouping.target
    topics = np.arange(len(target))
    # Merged topics are sought as one. Dropped ones are sought too, so that the other runs can drop them as well.
    merging = _moves(np.where(target < 0, topics, target))
    mine = TopicWords.from_counts(merging.T.tocsr() @ model.job.trained.topic_word)
    for number in range(1, runs):
        run = _further_run(model, number, runs, device, notes)
        match = counterparts(TopicWords.from_counts(run.topic_word), mine)
        yield _matched(run.shares, match, (match >= 0) & (target[match] < 0), np.isin(topics, match))


def _matched(shares: sparse.csr_array, target: Array, dropped: Array, found: Array) -> MatchedRun:
    return MatchedRun(_rows_to_one(shares @ sparse.diags_array(1.0 * ~dropped, format="csr")) @ _moves(target), found)


def _moves(target: Array) -> sparse.csr_array:
    """A table with a 1 in each row's `target` column, unless that is −1."""
    rows = np.flatnonzero(target >= 0)
    return sparse.csr_array((np.ones(len(rows), np.int64), (rows, target[rows])), shape=(len(target), len(target)))


def _seed(job: Job, number: int) -> int:
    return (job.settings.train.seed + number) % 2**63


def _name(job: Job, number: int) -> str:
    """A further run's name. It changes with the tokens, as when a word is stopped."""
    digest = hashlib.sha256(job.corpus.word_counts.astype("<i8").tobytes() + job.corpus.offsets.astype("<i8").tobytes())
    return f"seed-{_seed(job, number)}-{digest.hexdigest()[:8]}"


def _further_run(model: Model, number: int, runs: int, device: str, notes: list[str]) -> FurtherRun:
    job, name, at_hand = model.job, _name(model.job, number), _at_hand.setdefault(model, {})
    kept = model.folder and seeds_folder(model.folder, job)
    if name in at_hand:
        return at_hand[name]
    topics = job.settings.train.topics
    if kept and kept.has(name):
        words = _as_sparse(kept.table(name, "words"), (topics, len(job.corpus.vocabulary)))
        at_hand[name] = FurtherRun(words, _as_sparse(kept.table(name, "shares"), (len(job.corpus.documents), topics)))
        return at_hand[name]
    with progress.task(f"Run {number + 1} of {runs}"):
        settings = job.settings.changed(seed=_seed(job, number), device=device)
        state = train(job.corpus, settings.train)
        run = FurtherRun(state.topic_word, token_shares(Job(job.corpus, settings, job.rates, state)))
    if kept:
        try:
            kept.add(name, state, tables={"words": _as_frame(run.topic_word), "shares": _as_frame(run.shares)})
        except OSError as error:
            notes.append(f"The further runs could not be kept in the run folder ({error.strerror}).")
    at_hand[name] = run
    return run


def _as_frame(table: sparse.csr_array) -> pl.DataFrame:
    return pl.DataFrame({"row": rows_of(table), "column": table.indices, "value": table.data})


def _as_sparse(frame: pl.DataFrame, shape: tuple[int, int]) -> sparse.csr_array:
    row, column, value = (series.to_numpy() for series in frame)
    return sparse.csr_array((value, (row, column)), shape=shape)
