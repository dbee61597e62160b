"""How a state is stored: a record, and parts that lay it over a prepared corpus. Runs and studies both use it."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import msgspec
import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.corpus import Corpus
from authorless.data.fates import Fate, is_kept
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.runtime.errors import UserError
from authorless.store import format_1
from authorless.store.files import replacing
from authorless.store.manifest import FORMAT_VERSION, StateRecord
from authorless.store.parts import DAMAGE, Part, StoredParts, ZipParts, as_table, require

_RECORD = "run.json"


def treatment_parts(corpus: Corpus) -> dict[str, Part]:
    """What it takes to derive a corpus from its prepared one."""
    if corpus.lineage is None:
        return {}
    return {"fate": corpus.fate, "renamed": corpus.renamed, "treated_vocabulary": corpus.vocabulary}


def read_treatment(prepared: Corpus, parts: StoredParts) -> Corpus:
    """The corpus that `treatment_parts` came from."""
    if "fate" not in parts:
        return prepared
    vocabulary = parts.words("treated_vocabulary")
    fate = parts.array("fate", np.uint8, len(prepared.word), below=Fate.DROPPED_TOPIC)
    renamed = parts.array("renamed", np.int32, len(prepared.vocabulary), least=-1, below=len(vocabulary))
    if (nameless := renamed < 0).any():
        for shard in prepared.shards:
            lost = nameless.take(prepared.word[shard.tokens]) & is_kept(fate[shard.tokens])
            require(not lost.any(), "a token has no word")
    return prepared.derive(fate, renamed, vocabulary)


def state_record(state: State) -> StateRecord:
    """What a state has besides its corpus and `state_parts`."""
    return StateRecord(state.priors.alpha.tolist(), state.priors.beta, state.history)


def state_parts(state: State) -> dict[str, Part]:
    """A state's arrays and tables."""
    parts: dict[str, Part] = {"topic": state.topic, **{f"carry_{name}": array for name, array in state.carry.items()}}
    if state.priors.keywords is not None:
        cells = state.priors.keywords.tocoo()
        parts["keywords"] = pl.DataFrame({"topic": cells.row, "word": cells.col, "count": cells.data}).cast(pl.Int64)
    return parts


def read_state(record: StateRecord, corpus: Corpus, parts: StoredParts) -> State:
    """The state that a record and `state_parts` came from."""
    topics, keywords = len(record.alpha), None
    if "keywords" in parts:
        row, column, count = parts.table("keywords").select("topic", "word", "count").cast(pl.Int64).to_numpy().T
        keywords = sparse.csr_array((count, (row, column)), shape=(topics, len(corpus.vocabulary)))
    priors = Priors(np.array(record.alpha), record.beta, keywords)
    topic = parts.array("topic", np.uint16, len(corpus.word), below=topics)
    return State(corpus, topic, priors, record.history, parts.arrays("carry_"))


class RunRecord(msgspec.Struct, frozen=True):
    """What a packed run has besides its parts."""

    seconds: float
    state: StateRecord | None
    format_version: int = FORMAT_VERSION


def pack(state: State | None, tables: Mapping[str, pl.DataFrame], seconds: float = 0) -> bytes:
    """A state, without its prepared corpus, and some tables, as a compressed file for a `StateFolder`."""
    parts: dict[str, Part] = {f"tables/{name}": table for name, table in tables.items()}
    if state is not None:
        parts |= treatment_parts(state.corpus) | state_parts(state)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(_RECORD, msgspec.json.encode(RunRecord(seconds, state_record(state) if state else None)))
        for name, part in parts.items():
            as_table(part).write_parquet(buffer := io.BytesIO())
            archive.writestr(f"{name}.parquet", buffer.getbuffer())
    return packed.getvalue()


class StateFolder:
    """Many states of one prepared corpus, each with its tables in one small file that is there whole or not at all."""

    def __init__(self, folder: Path, prepared: Corpus) -> None:
        self.folder, self.prepared = folder, prepared

    def _path(self, name: str) -> Path:
        return self.folder / f"{name}.zip"

    def has(self, name: str) -> bool:
        """Whether something is stored under a name."""
        return self._path(name).exists()

    def add(self, name: str, state: State | None, tables: Mapping[str, pl.DataFrame] = {}) -> None:
        """Store a state of a treatment of the prepared corpus, and some tables."""
        self.add_packed(name, pack(state, tables))

    def add_packed(self, name: str, packed: bytes) -> None:
        """Store what `pack` made, perhaps on another machine."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with replacing(self._path(name), internal=True) as temporary:
            temporary.write_bytes(packed)

    @contextmanager
    def _opened(self, name: str) -> Iterator[tuple[RunRecord, ZipParts]]:
        try:
            with zipfile.ZipFile(self._path(name)) as archive:
                record, parts = json.loads(archive.read(_RECORD)), ZipParts(archive)
                if "format_version" not in record:
                    record |= {"format_version": 1, "state": format_1.state(record) if "alpha" in record else None}
                    parts.members["treated_vocabulary"] = "word.parquet"
                yield msgspec.convert(record, RunRecord), parts
        except DAMAGE as error:
            raise UserError(
                f"The run in {str(self._path(name))!r} is damaged ({error}). Delete that file, and it will be trained "
                "again when it is next needed, as by `authorless resume`."
            ) from error

    def discard_if_old(self, name: str) -> None:
        """Delete what format 1 stored under a name."""
        if self.has(name):
            with self._opened(name) as (record, _):
                is_old = record.format_version == 1
            if is_old:
                self._path(name).unlink()

    def seconds(self, name: str) -> float:
        """The time that a run took."""
        with self._opened(name) as (record, _):
            return record.seconds

    def table(self, name: str, table: str) -> pl.DataFrame | None:
        """One of the tables that were stored under a name."""
        with self._opened(name) as (_, parts):
            return parts.table(f"tables/{table}") if f"tables/{table}" in parts else None

    def corpus(self, name: str) -> Corpus:
        """The corpus of a stored state."""
        with self._opened(name) as (_, parts):
            return read_treatment(self.prepared, parts)

    def state(self, name: str) -> State:
        """A stored state. It is read afresh each time, so hold few at once."""
        with self._opened(name) as (record, parts):
            if record.state is None:
                raise LookupError("it has no state")
            return read_state(record.state, read_treatment(self.prepared, parts), parts)
