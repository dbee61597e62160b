"""Read a `model` folder. No code in it is run, and every array is checked before a kernel can index with it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import polars as pl

from authorless import __version__
from authorless.data.batch import Catalogue
from authorless.data.corpus import Corpus
from authorless.run.job import Job
from authorless.runtime.errors import UserError
from authorless.settings import ComputeSettings, Settings
from authorless.store import format_1
from authorless.store.files import MANIFEST
from authorless.store.manifest import FORMAT_VERSION, CatalogueRecord, Manifest, checksum_of
from authorless.store.parts import DAMAGE, DamageError, FolderParts, require
from authorless.store.states import read_state, read_treatment
from authorless.treat.subsample import NO_RATES


@contextmanager
def _checking(folder: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        told = isinstance(error, DamageError | UserError)
        fault = str(error).rstrip(".") if told else f"its contents are cut short or malformed ({error!r})"
        raise UserError(
            f"The model in {str(folder)!r} is damaged: {fault}. Restore it from a copy, or train it again."
        ) from error


def read_manifest(folder: Path, name: str = MANIFEST) -> Manifest:
    """The manifest of a `model` folder, in today's format."""
    text = (folder / name).read_bytes()
    with _checking(folder):
        contents = json.loads(text)
        if (version := contents["format_version"]) <= FORMAT_VERSION:
            require(contents["sha256"] == checksum_of(contents), f"{name} does not match its checksum")
            manifest = msgspec.convert(
                format_1.manifest(contents) if version == 1 else contents, Manifest, str_keys=True
            )
            require(re.fullmatch("[0-9a-f]{16}", manifest.journal), "its journal's name is invalid")
            return manifest
    raise UserError(
        f"The model in {str(folder)!r} has format version {version}, from a later release of authorless; "
        f"this one reads up to version {FORMAT_VERSION}. Upgrade authorless to open it."
    )


def read_model(folder: Path, name: str = MANIFEST) -> tuple[Manifest, Job]:
    """The manifest and the job in a `model` folder, with its arrays memory-mapped."""
    manifest = read_manifest(folder, name)
    try:
        with _checking(folder):
            return manifest, _job(manifest, FolderParts(folder, manifest.files))
    except UserError:
        if read_manifest(folder, name).files != manifest.files:  # another process has just saved a checkpoint
            return read_model(folder, name)
        raise


def _catalogue(record: CatalogueRecord, documents: pl.DataFrame) -> Catalogue:
    sources = record.source_columns
    require(sources[0] == "source" and {"id", *sources} <= set(documents.columns), "its documents lack a column")
    require(documents["id"].dtype == documents["source"].dtype == pl.String, "its ids or sources are not text")
    return Catalogue(documents, sources, record.source_origin, record.columns, record.notes)


def _prepared(manifest: Manifest, files: FolderParts) -> Corpus:
    vocabulary, documents, described = files.words("vocabulary"), files.table("documents"), manifest.corpus
    word = files.array("word", np.uint32, below=len(vocabulary))
    offsets = files.array("offsets", np.int64, below=len(word) + 1)
    require(offsets[0] == 0 and offsets[-1] == len(word) and (np.diff(offsets) >= 0).all(), "its pages overlap")
    pages, tags = len(offsets) - 1, described.tag_names
    page_document = files.array("page_document", np.int32, pages, below=len(documents))
    steps = np.diff(page_document, prepend=-1, append=len(documents))
    require(np.isin(steps, (0, 1)).all(), "its pages are not in the order of its documents")
    return Corpus(
        word,
        offsets,
        vocabulary,
        page_document,
        files.array("page_number", np.int32, pages),
        _catalogue(manifest.catalogue, documents),
        described.ordered,
        described.preparation,
        text=files.text(pages),
        tag=files.array("tag", np.uint8, len(word), below=len(tags)) if "tag" in files else None,
        tag_names=tags,
        digest=files.array("digest", np.uint64, pages) if "digest" in files else None,
        capitals=files.array("capitals", np.float32, len(vocabulary), below=2) if "capitals" in files else None,
        left_out=files.table("left_out") if "left_out" in files else None,
    )


def _rates(files: FolderParts) -> pl.DataFrame:
    rates = files.table("rates")
    require(rates.schema == NO_RATES.schema, "its stop rates lack a column")
    require(not any(rates.null_count().row(0)) and rates["stop_rate"].is_between(0, 1).all(), "a stop rate is invalid")
    return rates


def _job(manifest: Manifest, files: FolderParts) -> Job:
    corpus = read_treatment(_prepared(manifest, files), files)
    return Job(
        corpus,
        # A stored model has no say in where work runs.
        replace(Settings().changed(**manifest.settings), compute=ComputeSettings()),
        _rates(files) if "rates" in files else None,
        read_state(manifest.state, corpus, files) if manifest.state else None,
        manifest.edits,
        manifest.notes,
        manifest.labels,
        dict(manifest.seconds),
        files.arrays("pilot_"),
        manifest.annotations,
        manifest.release if "rates" in files else __version__,
        manifest.imported,
    )
