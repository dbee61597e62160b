"""The part of the page that takes passes over all tokens. A large run keeps it, to open its workbench at once."""

import hashlib
import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from weakref import WeakKeyDictionary

import msgspec
import polars as pl

from authorless import __version__
from authorless.reports import overview_tables, topic_tables
from authorless.reports.columns import Columns
from authorless.reports.facts import Facts, facts
from authorless.reports.topic_tables import Tables
from authorless.reports.word_tables import WordAccounts
from authorless.run.job import Job
from authorless.run.results import Results
from authorless.store import cache
from authorless.store.files import replacing
from authorless.store.run_folder import MODEL

_FILE = "contents.msgpack"


def derived_folder(run: Path, job: Job) -> Path | None:
    """Where a run keeps what would be slow to derive again, if it is large enough to need that."""
    return run / MODEL / cache.CACHE if len(job.corpus.prepared.word) >= cache.LEAST_TOKENS // 10 else None


def version_of(job: Job) -> str:
    """A digest of all that the contents depend on."""
    names = dict(job.labels), dict(job.annotations)
    parts = __version__, job.identity, job.trained.sweeps, job.settings.prepare.passages, job.edits, names
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


class _Stored(msgspec.Struct):
    version: str
    facts: Facts
    tables: dict[str, bytes]


@dataclass(frozen=True)
class Contents:
    """The facts about a run, and its tables `topics`, `topic_map`, `topic_metrics`, `topic_words`, `topic_wordings`."""

    facts: Facts
    tables: Tables

    @classmethod
    def of(cls, results: Results, accounts: WordAccounts | None = None) -> "Contents":
        """Measure them, once for each model."""
        if results not in _measured:
            columns = Columns(results)
            topics = topic_tables.topics(columns)
            tables = {
                "topics": topics.drop("label", "name", "x", "y"),
                "topic_map": overview_tables.map_rows(topics),
                "topic_metrics": topic_tables.topic_metrics(results),
                "topic_words": topic_tables.topic_words(results).filter(pl.col("by") != "relevance"),
                "topic_wordings": topic_tables.topic_wordings(results),
            }
            about = facts(columns, accounts or WordAccounts(results), len(tables["topic_map"]))
            _measured[results] = cls(about, tables)
        return _measured[results]

    def keep(self, run: Path, job: Job) -> None:
        """Store them with a large run. If that cannot be done, it only costs time."""
        if folder := derived_folder(run, job):
            tables = {name: table.write_ipc(None, compression="zstd").getvalue() for name, table in self.tables.items()}
            with suppress(OSError):
                folder.mkdir(exist_ok=True)
                with replacing(folder / _FILE, internal=True) as temporary:
                    temporary.write_bytes(msgspec.msgpack.encode(_Stored(version_of(job), self.facts, tables)))

    @classmethod
    def kept(cls, run: Path, job: Job) -> Self | None:
        """Those that were stored for just this job, if there are any."""
        with suppress(OSError, msgspec.DecodeError, pl.exceptions.PolarsError):
            stored = msgspec.msgpack.decode((run / MODEL / cache.CACHE / _FILE).read_bytes(), type=_Stored)
            if stored.version == version_of(job):
                return cls(stored.facts, {name: pl.read_ipc(io.BytesIO(data)) for name, data in stored.tables.items()})
        return None


_measured: WeakKeyDictionary[Results, Contents] = WeakKeyDictionary()
