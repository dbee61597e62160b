"""Write a job as a `model` folder: NumPy arrays, Parquet tables, and a manifest that lists them with checksums.

Parts are named after their contents and the manifest is replaced last, so the folder is whole at every moment. For
the same reason a second job can wait in the same folder, under a manifest of its own.
"""

import hashlib
import io
import secrets
import shutil
from collections.abc import Iterator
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
from authorless.store.journal import JOURNALS
from authorless.store.ledger import sha256_of
from authorless.store.manifest import CatalogueRecord, CorpusRecord, FileRecord, Manifest, checksum_of
from authorless.store.parts import Part, as_table
from authorless.store.states import state_parts, state_record, treatment_parts

PREPARED_ARRAYS = "word", "offsets", "page_document", "page_number", "tag", "digest", "capitals"

Entries = dict[str, FileRecord]


def sweep_up(folder: Path) -> None:
    """Delete the files of ours that neither manifest names. The user's own stay."""
    # Searched and not parsed, so that a damaged manifest, or a later version's, protects its files too.
    manifests = [path.read_bytes() for path in (folder / MANIFEST, folder / NEXT_MANIFEST) if path.is_file()]
    named = b"".join(manifests)
    for path in [*folder.glob("text-*/*"), *folder.glob("*")]:
        if is_unfinished_or_part(path) and path.relative_to(folder).as_posix().encode() not in named:
            with suppress(OSError):  # Windows keeps a file that is still mapped; the next save takes it
                path.unlink()
                if path.parent != folder:
                    path.parent.rmdir()
    for path in folder.glob(f"{JOURNALS}/{'[0-9a-f]' * NAME_DIGITS}.*"):
        if not any(path.stem.encode() in text or b'"journal":' not in text for text in manifests):
            path.unlink(missing_ok=True)


class ModelWriter:
    """Saves a job again and again as it advances. Only the parts that have changed are written.

    Attributes:
        journal: the name of the job's journal. Set it to the stored one's, to go on with a stored job.
    """

    def __init__(self, folder: Path) -> None:
        self.folder, self.journal = folder, secrets.token_hex(NAME_DIGITS // 2)
        self._written: dict[str, tuple[Any, Entries]] = {}

    def save(self, job: Job, manifest_name: str = MANIFEST) -> None:
        """Replace the job that one of the manifests describes."""
        self.folder.mkdir(parents=True, exist_ok=True)
        written, sampled = {}, state_parts(job.state) if job.state else {}
        try:
            for name, part in (_parts(job) | sampled).items():
                before, entries = self._written.get(name, (None, {}))
                written[name] = part, entries if part is before else self._write(name, part)
            files = {name: entry for _, entries in written.values() for name, entry in entries.items()}
            write_text(self.folder / manifest_name, _manifest(job, self.journal, files).text(), internal=True)
            # These are new every time, and would only take up room.
            self._written = {name: known for name, known in written.items() if name not in sampled}
        finally:
            sweep_up(self.folder)

    def _write(self, name: str, part: Part | PageTexts) -> Entries:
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
                with replacing(home / name, internal=True) as copy:
                    shutil.copyfile(source / name, copy)
        return {f"text/{name}": self._entry(home / name, digest) for name, digest in digests.items()}

    def _entry(self, path: Path, digest: str) -> FileRecord:
        return FileRecord(path.relative_to(self.folder).as_posix(), path.stat().st_size, digest)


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
    as_table(table).write_parquet(packed, compression_level=1)
    yield packed.getvalue()


def _parts(job: Job) -> dict[str, Any]:
    """Those that are not the state's."""
    parts = {
        name: getattr(job.corpus.prepared, name)
        for name in (*PREPARED_ARRAYS, "vocabulary", "documents", "text", "left_out")
    }
    parts |= treatment_parts(job.corpus) | {f"pilot_{name}": array for name, array in job.pilot.items()}
    return {name: part for name, part in (parts | {"rates": job.rates}).items() if part is not None}


def _manifest(job: Job, journal: str, files: Entries) -> Manifest:
    corpus, catalogue = job.corpus.prepared, job.corpus.catalogue
    return Manifest(
        release=job.release,
        imported=job.imported,
        settings=job.settings.stored(),
        corpus=CorpusRecord(corpus.ordered, corpus.preparation, corpus.tag_names),
        catalogue=CatalogueRecord(
            catalogue.source_columns, catalogue.source_origin, catalogue.columns, catalogue.notes
        ),
        state=state_record(job.state) if job.state else None,
        edits=job.edits,
        notes=job.notes,
        labels=dict(job.labels),
        annotations=dict(job.annotations),
        journal=journal,
        seconds=job.seconds,
        files=files,
    )
