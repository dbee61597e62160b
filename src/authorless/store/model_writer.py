"""Write a job as a `model` folder: NumPy arrays, Parquet tables, and a manifest that lists them with checksums.

Parts are named after their contents and the manifest is replaced last, so the folder is whole at every moment. For
the same reason a second job can wait in the same folder, under a manifest of its own.
"""

import hashlib
import io
import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import Array, release_mapped
from authorless.data.corpus import SHARD_TOKENS
from authorless.data.text import PageTexts
from authorless.run.job import Job
from authorless.runtime.errors import UserError
from authorless.store.files import (
    MANIFEST,
    NAME_DIGITS,
    NEXT_MANIFEST,
    is_unfinished_or_part,
    put_in_place,
    replacing,
    unfinished,
    write_text,
)

FORMAT_VERSION = 1
PREPARED_ARRAYS = "word", "offsets", "page_document", "page_number", "tag", "digest", "capitals"

Entries = dict[str, dict[str, Any]]


def sha256_of(path: Path) -> str:
    """A file's checksum."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksum_of(manifest: Mapping[str, Any]) -> str:
    """The checksum of a manifest's other contents, however they are laid out."""
    contents = {key: value for key, value in manifest.items() if key != "sha256"}
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()


def sweep_up(folder: Path) -> None:
    """Delete the files of ours that neither manifest names. The user's own stay."""
    # Searched and not parsed, so that a damaged manifest, or a later version's, protects its files too.
    named = b"".join(path.read_bytes() for path in (folder / MANIFEST, folder / NEXT_MANIFEST) if path.is_file())
    for path in [*folder.glob("text-*/*"), *folder.glob("*")]:
        if is_unfinished_or_part(path) and path.relative_to(folder).as_posix().encode() not in named:
            with suppress(OSError):  # Windows keeps a file that is still mapped; the next save takes it
                path.unlink()
                if path.parent != folder:
                    path.parent.rmdir()


class ModelWriter:
    """Saves a job again and again as it advances. Only the parts that have changed are written."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._written: dict[str, tuple[Any, Entries]] = {}

    def save(self, job: Job, manifest_name: str = MANIFEST) -> None:
        """Replace the job that one of the manifests describes."""
        self.folder.mkdir(parents=True, exist_ok=True)
        written = {}
        try:
            for name, part in _parts(job).items():
                before, entries = self._written.get(name, (None, {}))
                written[name] = part, entries if part is before else self._write(name, part)
            files = {name: entry for _, entries in written.values() for name, entry in entries.items()}
            manifest = json.loads(json.dumps({"format_version": FORMAT_VERSION, **_description(job), "files": files}))
            write_text(self.folder / manifest_name, json.dumps(manifest | {"sha256": checksum_of(manifest)}, indent=1))
            # These are new every time, and would only take up room.
            self._written = {name: known for name, known in written.items() if name not in _sampled_parts(job)}
        finally:
            sweep_up(self.folder)

    def _write(self, name: str, part: Array | pl.Series | pl.DataFrame | PageTexts) -> Entries:
        if isinstance(part, PageTexts):
            return self._copy_text(part.folder)
        suffix, chunks = (".npy", _as_npy(part)) if isinstance(part, np.ndarray) else (".parquet", _as_parquet(part))
        digest = hashlib.sha256()
        with unfinished(self.folder, suffix) as temporary:
            with temporary.open("wb") as file:
                for chunk in chunks:
                    digest.update(chunk)
                    file.write(chunk)
            path = self.folder / f"{name}-{digest.hexdigest()[:NAME_DIGITS]}{suffix}"
            if not _holds(path, digest.hexdigest()):
                put_in_place(temporary, path)
        return {name: self._entry(path, digest.hexdigest())}

    def _copy_text(self, source: Path) -> Entries:
        digests = {path.name: sha256_of(path) for path in sorted(source.glob("[0-9]" * 12 + ".parquet"))}
        if not digests:
            raise UserError(
                f"This model's running text was in {str(source)!r}, which has been moved or replaced since the model "
                "was loaded. Load the model again from where it is now."
            )
        home = self.folder / f"text-{checksum_of(digests)[:NAME_DIGITS]}"
        home.mkdir(exist_ok=True)
        for name, digest in digests.items():
            if not _holds(home / name, digest):
                with replacing(home / name) as copy:
                    shutil.copyfile(source / name, copy)
        return {f"text/{name}": self._entry(home / name, digest) for name, digest in digests.items()}

    def _entry(self, path: Path, digest: str) -> dict[str, Any]:
        return {"file": path.relative_to(self.folder).as_posix(), "bytes": path.stat().st_size, "sha256": digest}


def _holds(path: Path, digest: str) -> bool:
    return path.is_file() and sha256_of(path) == digest


def _as_npy(array: Array) -> Iterator[bytes]:
    """In pieces, unlike `np.save`, which cannot be interrupted and does not say why a write failed."""
    header, dtype = io.BytesIO(), array.dtype.newbyteorder("<")
    np.lib.format.write_array_header_1_0(header, {"descr": dtype.str, "fortran_order": False, "shape": array.shape})
    yield header.getvalue()
    for start in range(0, len(array), SHARD_TOKENS):
        yield array[start : start + SHARD_TOKENS].astype(dtype, copy=False).tobytes()
    release_mapped()


def _as_parquet(table: pl.Series | pl.DataFrame) -> Iterator[bytes]:
    packed = io.BytesIO()
    (table.to_frame("word") if isinstance(table, pl.Series) else table).write_parquet(packed, compression_level=1)
    yield packed.getvalue()


def _sampled_parts(job: Job) -> dict[str, Array]:
    if job.state is None:
        return {}
    return {"topic": job.state.topic, **{f"carry_{name}": array for name, array in job.state.carry.items()}}


def _parts(job: Job) -> dict[str, Any]:
    corpus, prepared = job.corpus, job.corpus.prepared
    parts = {name: getattr(prepared, name) for name in (*PREPARED_ARRAYS, "vocabulary", "documents", "text")}
    if corpus.lineage is not None:
        parts |= {"fate": corpus.fate, "renamed": corpus.renamed, "treated_vocabulary": corpus.vocabulary}
    parts |= {f"pilot_{name}": array for name, array in job.pilot.items()}
    parts |= {"rates": job.rates, **_sampled_parts(job)}
    return {name: part for name, part in parts.items() if part is not None}


def _description(job: Job) -> dict[str, Any]:
    corpus, catalogue, state = job.corpus.prepared, job.corpus.catalogue, job.state
    return {
        "settings": job.settings.stored(),
        "corpus": {"ordered": corpus.ordered, "preparation": dict(corpus.preparation), "tag_names": corpus.tag_names},
        "catalogue": {name: value for name, value in vars(catalogue).items() if name != "documents"},
        "state": state
        and {"alpha": state.alpha.tolist(), "beta": float(state.beta), "sweeps": state.sweeps, "trace": state.trace},
        "edits": job.edits,
        "notes": job.notes,
        "labels": dict(job.labels),
        "seconds": job.seconds,
    }
