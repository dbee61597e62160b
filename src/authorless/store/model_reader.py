"""Read a `model` folder. No code in it is run, and every array is checked before a kernel can index with it."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.batch import Catalogue
from authorless.data.corpus import Corpus, Fate
from authorless.data.state import State
from authorless.data.text import PageTexts
from authorless.errors import UserError
from authorless.job import Job
from authorless.settings import Settings
from authorless.store.model_writer import FORMAT_VERSION, MANIFEST, checksum_of, sha256_of
from authorless.treat.subsample import NO_RATES


class _DamageError(Exception):
    """What is wrong with a stored model."""


def _require(condition: Any, fault: str) -> None:
    if not condition:
        raise _DamageError(fault)


def read_job(folder: Path) -> Job:
    """The job in a `model` folder, with its arrays memory-mapped."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if (version := manifest["format_version"]) > FORMAT_VERSION:
            raise _LaterVersionError(
                f"The model in {str(folder)!r} has format version {version}, from a later release of authorless; "
                f"this one reads up to version {FORMAT_VERSION}. Upgrade authorless to open it."
            )
        _require(manifest["sha256"] == checksum_of(manifest), f"{MANIFEST} does not match its checksum")
        return _job(manifest, _Files(folder, manifest["files"]))
    except _LaterVersionError:
        raise
    except (
        _DamageError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        pl.exceptions.PolarsError,
    ) as error:
        fault = error if isinstance(error, _DamageError) else f"its contents are cut short or malformed ({error!r})"
        raise UserError(
            f"The model in {str(folder)!r} is damaged: {fault}. Restore it from a copy, or train it again."
        ) from error


class _LaterVersionError(UserError):
    """The model is sound, as far as we can tell, but too new."""


class _Files:
    """The files that a manifest lists, each checked against its size and checksum."""

    def __init__(self, folder: Path, entries: dict[str, Any]) -> None:
        self.folder, self.paths = folder.resolve(), {}
        for name, entry in entries.items():
            file = entry["file"]
            _require(re.fullmatch(r"(text/)?[\w-]+\.(npy|parquet)", file), f"it lists the file {file!r}")
            path = self.paths[name] = self.folder / file
            _require(path.is_file(), f"{file} is missing")
            size = path.stat().st_size
            _require(size == entry["bytes"], f"{file} is truncated or altered: {size:,} bytes, not {entry['bytes']:,}")
            _require(sha256_of(path) == entry["sha256"], f"{file} does not match its checksum")

    def array(
        self, name: str, dtype: Any = None, size: int | None = None, least: int = 0, below: int | None = None
    ) -> Array:
        array = np.asarray(np.load(self.paths[name], mmap_mode="r", allow_pickle=False))
        _require(array.ndim == 1 and array.dtype.kind in "iufb", f"{name} is not a flat array of numbers")
        _require(dtype is None or array.dtype == dtype, f"{name} has the type {array.dtype}")
        _require(size is None or len(array) == size, f"{name} has {len(array):,} entries, not {size}")
        in_range = below is None or not len(array) or (least <= array.min() and array.max() < below)
        _require(in_range, f"{name} holds a number out of range")
        return array

    def table(self, name: str) -> pl.DataFrame:
        return pl.read_parquet(self.paths[name], glob=False)

    def words(self, name: str) -> pl.Series:
        words = self.table(name)["word"]
        _require(words.dtype == pl.String and words.drop_nulls().n_unique() == len(words), f"{name} repeats a word")
        return words


def _prepared(manifest: dict[str, Any], files: _Files) -> Corpus:
    vocabulary, documents, described = files.words("vocabulary"), files.table("documents"), manifest["corpus"]
    listed = {name: value if isinstance(value, str) else tuple(value) for name, value in manifest["catalogue"].items()}
    catalogue = Catalogue(documents, **listed)  # type: ignore[arg-type]
    _require({"id", "source", *catalogue.source_columns} <= set(documents.columns), "its documents lack a column")
    word, offsets = files.array("word", np.uint32, below=len(vocabulary)), files.array("offsets", np.int64)
    _require(offsets[0] == 0 and offsets[-1] == len(word) and (np.diff(offsets) >= 0).all(), "its pages overlap")
    pages, tags = len(offsets) - 1, tuple(described["tag_names"])
    page_document = files.array("page_document", np.int32, pages, below=len(documents))
    steps = np.diff(page_document, prepend=-1, append=len(documents))
    _require(np.isin(steps, (0, 1)).all(), "its pages are not in the order of its documents")
    return Corpus(
        word,
        offsets,
        vocabulary,
        page_document,
        files.array("page_number", np.int32, pages),
        catalogue,
        bool(described["ordered"]),
        dict(described["preparation"]),
        text=PageTexts(files.folder / "text") if any(name.startswith("text/") for name in files.paths) else None,
        tag=files.array("tag", np.uint8, len(word), below=len(tags)) if "tag" in files.paths else None,
        tag_names=tags,
        digest=files.array("digest", np.uint64, pages) if "digest" in files.paths else None,
        capitals=files.array("capitals", np.float32, len(vocabulary)) if "capitals" in files.paths else None,
    )


def _treated(prepared: Corpus, files: _Files) -> Corpus:
    vocabulary = files.words("treated_vocabulary")
    fate = files.array("fate", np.uint8, len(prepared.word), below=len(Fate))
    renamed = files.array("renamed", np.int32, len(prepared.vocabulary), least=-1, below=len(vocabulary))
    for shard in prepared.shards:
        kept = prepared.word[shard.tokens][fate[shard.tokens] == Fate.KEPT]
        _require(renamed[kept].min(initial=0) >= 0, "a token has no word")
    return prepared.derive(fate, renamed, vocabulary)


def _state(described: dict[str, Any], corpus: Corpus, topics: int, files: _Files) -> State:
    alpha, beta, sweeps = np.array(described["alpha"], np.float64), float(described["beta"]), int(described["sweeps"])
    priors = np.append(alpha, beta)
    _require(alpha.shape == (topics,) and np.isfinite(priors).all() and (priors > 0).all(), "its priors are invalid")
    _require(sweeps >= 0, "its count of sweeps is negative")
    trace = tuple((int(sweep), float(value)) for sweep, value in described["trace"])
    carry = {name.removeprefix("carry_"): files.array(name) for name in files.paths if name.startswith("carry_")}
    return State(
        corpus, files.array("topic", np.uint16, len(corpus.word), below=topics), alpha, beta, sweeps, trace, carry
    )


def _job(manifest: dict[str, Any], files: _Files) -> Job:
    settings = Settings().changed(**manifest["settings"])
    corpus = _treated(_prepared(manifest, files), files)
    rates = files.table("rates") if "rates" in files.paths or manifest["state"] else None
    _require(rates is None or rates.schema == NO_RATES.schema, "its stop rates lack a column")
    return Job(
        corpus,
        settings,
        rates,
        _state(manifest["state"], corpus, settings.train.topics, files) if manifest["state"] else None,
        tuple(map(dict, manifest["edits"])),
        tuple(map(str, manifest["notes"])),
        {int(topic): str(label) for topic, label in manifest["labels"].items()},
        {stage: float(seconds) for stage, seconds in manifest["seconds"].items()},
    )
