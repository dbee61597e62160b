"""Write a job as a `model` folder: NumPy arrays, Parquet tables, and a manifest that lists them with checksums.

Files are named after their contents and the manifest is replaced last, so the folder is whole at every moment.
"""

import hashlib
import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from authorless.data.corpus import Corpus
from authorless.job import Job
from authorless.store.files import OUR_PREFIX, replacing, write_text

FORMAT_VERSION = 1
MANIFEST = "authorless.json"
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


class ModelWriter:
    """Saves a job again and again as it advances. The corpus is written only when it has changed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._prepared: tuple[Corpus | None, Entries] = None, {}
        self._treated: tuple[Corpus | None, Entries] = None, {}

    def save(self, job: Job) -> None:
        """Replace the folder's contents with this job."""
        self.folder.mkdir(parents=True, exist_ok=True)
        corpus, state = job.corpus, job.state
        if corpus.prepared is not self._prepared[0]:
            self._prepared = corpus.prepared, self._write_prepared(corpus.prepared)
        if corpus is not self._treated[0]:
            lineage = {"fate": corpus.fate, "renamed": corpus.renamed, "treated_vocabulary": corpus.vocabulary}
            self._treated = corpus, self._write(lineage)
        carry = {f"carry_{name}": array for name, array in state.carry.items()} if state else {}
        changing = self._write({"rates": job.rates, "topic": state and state.topic, **carry})
        manifest = {
            "format_version": FORMAT_VERSION,
            **_description(job),
            "files": self._prepared[1] | self._treated[1] | changing,
        }
        manifest = json.loads(json.dumps(manifest))
        write_text(self.folder / MANIFEST, json.dumps(manifest | {"sha256": checksum_of(manifest)}, indent=1))
        self._sweep_up({MANIFEST, *(entry["file"] for entry in manifest["files"].values())})

    def _write_prepared(self, corpus: Corpus) -> Entries:
        arrays = {name: getattr(corpus, name) for name in PREPARED_ARRAYS}
        entries = self._write(arrays | {"vocabulary": corpus.vocabulary, "documents": corpus.documents})
        for source in sorted(corpus.text.folder.glob("*.parquet")) if corpus.text else ():
            name = f"text/{source.name}"
            (self.folder / "text").mkdir(exist_ok=True)
            with replacing(self.folder / name) as copy:
                shutil.copyfile(source, copy)
            entries[name] = {"file": name, "bytes": source.stat().st_size, "sha256": sha256_of(source)}
        return entries

    def _write(self, contents: Mapping[str, Any]) -> Entries:
        entries = {}
        for name, value in contents.items():
            if value is None:
                continue
            fresh = self.folder / f"{OUR_PREFIX}{name}{'.npy' if isinstance(value, np.ndarray) else '.parquet'}"
            with replacing(fresh) as temporary:
                if isinstance(value, np.ndarray):
                    np.save(temporary, value, allow_pickle=False)
                else:
                    (value.to_frame("word") if isinstance(value, pl.Series) else value).write_parquet(temporary)
            digest = sha256_of(fresh)
            file = f"{name}-{digest[:12]}{fresh.suffix}"
            entries[name] = {"file": file, "bytes": fresh.stat().st_size, "sha256": digest}
            if not (self.folder / file).exists():
                fresh.replace(self.folder / file)
        return entries

    def _sweep_up(self, wanted: set[str]) -> None:
        for path in self.folder.iterdir():
            if path.name not in wanted and path.is_file():
                with suppress(PermissionError):  # Windows keeps a file that is still mapped; the next save takes it
                    path.unlink()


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
