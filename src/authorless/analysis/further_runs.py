"""Further runs of a model: the same tokens and settings with other seeds, kept with it and matched to its topics."""

import hashlib
from collections.abc import Iterator, Mapping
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
from authorless.store.states import StateFolder
from authorless.train import train

Tables = Mapping[str, pl.DataFrame]


@dataclass(frozen=True)
class MatchedRun:
    """A run's shares of documents, in the columns of a model's topics, and which of those topics it has."""

    shares: sparse.csr_array
    found: Array


_at_hand: WeakKeyDictionary[Model, dict[str, Tables]] = WeakKeyDictionary()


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
    kept, runs = _folder(model), 1
    while (name := _name(model.job, runs)) in _at_hand.get(model, ()) or (kept and kept.has(name)):
        runs += 1
    return runs


def own_run(model: Model) -> MatchedRun:
    """The model's own run, after its merges and drops."""
    job, kept = model.job, _recalled(model, 0, ["shares"])
    shares = token_shares(job) if kept is None else _as_sparse(kept["shares"], len(job.corpus.documents), job)
    return _matched(shares, job.grouping.target, job.grouping.target < 0, model.state.topic_tokens > 0)


def further_runs(model: Model, runs: int, device: str, notes: list[str]) -> Iterator[MatchedRun]:
    """The second run and those after it, which are trained unless they exist."""
    job, target = model.job, model.job.grouping.target
    topics = np.arange(len(target))
    for number in range(1, runs):
        if (tables := _recalled(model, number, ["shares", "words", "match"])) is None:
            with progress.task(f"Run {number + 1} of {runs}"):
                tables = _trained(model, number, device, notes)
        match = tables["match"].to_series().to_numpy()
        if job.grouping.changed:
            # Merged topics are sought as one. Dropped ones are sought too, so that this run can drop them as well.
            mine = _moves(np.where(target < 0, topics, target)).T.tocsr() @ job.trained.topic_word
            match = _match(_as_sparse(tables["words"], len(job.corpus.vocabulary), job).T.tocsr(), mine)
        shares = _as_sparse(tables["shares"], len(job.corpus.documents), job)
        yield _matched(shares, match, (match >= 0) & (target[match] < 0), np.isin(topics, match))


def _match(theirs: sparse.csr_array, mine: sparse.csr_array) -> Array:
    return counterparts(TopicWords.from_counts(theirs), TopicWords.from_counts(mine))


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


def _folder(model: Model) -> StateFolder | None:
    return None if model.folder is None else seeds_folder(model.folder, model.job)


def _recalled(model: Model, number: int, names: list[str]) -> Tables | None:
    """A run's tables, if they are in memory or in the run folder."""
    at_hand, name, kept = _at_hand.setdefault(model, {}), _name(model.job, number), _folder(model)
    if name not in at_hand and kept and kept.has(name):
        at_hand[name] = {each: table for each in names if (table := kept.table(name, each)) is not None}
    return at_hand.get(name)


def _trained(model: Model, number: int, device: str, notes: list[str]) -> Tables:
    """Train a run, and keep all that it takes to use it again without sampling, the model's own shares included."""
    job = model.job
    settings = job.settings.changed(seed=_seed(job, number), device=device)
    state = train(job.corpus, settings.train)
    tables = {
        "shares": _as_frame(token_shares(Job(job.corpus, settings, job.rates, state))),
        "words": _as_frame(state.topic_word.T.tocsr()),
        "match": pl.DataFrame({"topic": _match(state.topic_word, job.trained.topic_word)}),
    }
    _at_hand[model][_name(job, number)] = tables
    if kept := _folder(model):
        try:
            kept.add(_name(job, number), state, tables)
            if not kept.has(_name(job, 0)):
                kept.add(_name(job, 0), None, {"shares": _as_frame(token_shares(job))})
        except OSError as error:
            notes.append(f"The further runs could not be kept in the run folder ({error.strerror}).")
    return tables


def _as_frame(table: sparse.csr_array) -> pl.DataFrame:
    return pl.DataFrame({"row": rows_of(table), "topic": table.indices, "value": table.data})


def _as_sparse(frame: pl.DataFrame, rows: int, job: Job) -> sparse.csr_array:
    row, topic, value = (series.to_numpy() for series in frame)
    return sparse.csr_array((value, (row, topic)), shape=(rows, job.trained.topic_count))
