"""Read a `model` folder. No code in it is run, and every array is checked before a kernel can index with it."""

import json
from dataclasses import replace
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import polars as pl

from authorless.data.batch import Catalogue
from authorless.data.corpus import Corpus, Fate
from authorless.data.priors import Priors
from authorless.data.state import History, State
from authorless.run.job import Job
from authorless.runtime.errors import UserError
from authorless.settings import ComputeSettings, Settings
from authorless.store.files import MANIFEST
from authorless.store.model_files import DamageError, ModelFiles, require
from authorless.store.model_writer import FORMAT_VERSION, checksum_of
from authorless.treat.subsample import NO_RATES

# What JSON, NumPy and Polars raise on contents of the wrong shape.
_MALFORMED = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError, SyntaxError, TokenError),
    *(FileNotFoundError, pl.exceptions.PolarsError, pl.exceptions.PanicException),
)


def read_job(folder: Path, manifest_name: str = MANIFEST) -> Job:
    """The job in a `model` folder, with its arrays memory-mapped."""
    text = (folder / manifest_name).read_bytes()
    try:
        manifest = json.loads(text)
        if (version := manifest["format_version"]) <= FORMAT_VERSION:
            require(manifest["sha256"] == checksum_of(manifest), f"{manifest_name} does not match its checksum")
            return _job(manifest, ModelFiles(folder, manifest["files"]))
    except (DamageError, *_MALFORMED) as error:
        if (folder / manifest_name).read_bytes() != text:  # another process has just saved a checkpoint
            return read_job(folder, manifest_name)
        fault = error if isinstance(error, DamageError) else f"its contents are cut short or malformed ({error!r})"
        raise UserError(
            f"The model in {str(folder)!r} is damaged: {fault}. Restore it from a copy, or train it again."
        ) from error
    raise UserError(
        f"The model in {str(folder)!r} has format version {version}, from a later release of authorless; "
        f"this one reads up to version {FORMAT_VERSION}. Upgrade authorless to open it."
    )


def _catalogue(described: dict[str, Any], documents: pl.DataFrame) -> Catalogue:
    sources, columns, notes = (tuple(map(str, described[name])) for name in ("source_columns", "columns", "notes"))
    require(sources[0] == "source" and {"id", *sources} <= set(documents.columns), "its documents lack a column")
    require(documents["id"].dtype == documents["source"].dtype == pl.String, "its ids or sources are not text")
    return Catalogue(documents, sources, str(described["source_origin"]), columns, notes)


def _preparation(record: dict[str, Any]) -> dict[str, Any]:
    """The record by which new text is cut and numbered. A model from another tool has none."""
    counts = [record.get(name, 0) for name in ("page_words", "min_word_length", "min_tokens")]
    pairs = record.get("phrases", [])
    lists = [record.get(name, []) for name in ("common_words", "rules", "notes")] + pairs
    require(all(isinstance(count, int) and 0 <= count < 2**63 for count in counts), "its limits are invalid")
    listed = all(isinstance(words, list) and all(isinstance(word, str) for word in words) for words in lists)
    require(listed and all(len(pair) == 2 for pair in pairs), "its lists of words are invalid")
    return record


def _prepared(manifest: dict[str, Any], files: ModelFiles) -> Corpus:
    vocabulary, documents, described = files.words("vocabulary"), files.table("documents"), manifest["corpus"]
    word = files.array("word", np.uint32, below=len(vocabulary))
    offsets = files.array("offsets", np.int64, below=len(word) + 1)
    require(offsets[0] == 0 and offsets[-1] == len(word) and (np.diff(offsets) >= 0).all(), "its pages overlap")
    pages, tags = len(offsets) - 1, tuple(map(str, described["tag_names"]))
    page_document = files.array("page_document", np.int32, pages, below=len(documents))
    steps = np.diff(page_document, prepend=-1, append=len(documents))
    require(np.isin(steps, (0, 1)).all(), "its pages are not in the order of its documents")
    return Corpus(
        word,
        offsets,
        vocabulary,
        page_document,
        files.array("page_number", np.int32, pages),
        _catalogue(manifest["catalogue"], documents),
        bool(described["ordered"]),
        _preparation(described["preparation"]),
        text=files.text(pages),
        tag=files.array("tag", np.uint8, len(word), below=len(tags)) if "tag" in files else None,
        tag_names=tags,
        digest=files.array("digest", np.uint64, pages) if "digest" in files else None,
        capitals=files.array("capitals", np.float32, len(vocabulary), below=2) if "capitals" in files else None,
    )


def _treated(prepared: Corpus, files: ModelFiles) -> Corpus:
    vocabulary = files.words("treated_vocabulary")
    fate = files.array("fate", np.uint8, len(prepared.word), below=len(Fate))
    renamed = files.array("renamed", np.int32, len(prepared.vocabulary), least=-1, below=len(vocabulary))
    for shard in prepared.shards:
        kept = prepared.word[shard.tokens][fate[shard.tokens] == Fate.KEPT]
        require(renamed[kept].min(initial=0) >= 0, "a token has no word")
    return prepared.derive(fate, renamed, vocabulary)


def _rates(files: ModelFiles) -> pl.DataFrame:
    rates = files.table("rates")
    require(rates.schema == NO_RATES.schema, "its stop rates lack a column")
    require(not any(rates.null_count().row(0)) and rates["stop_rate"].is_between(0, 1).all(), "a stop rate is invalid")
    return rates


def _state(described: dict[str, Any], corpus: Corpus, topics: int, files: ModelFiles) -> State:
    alpha, beta, sweeps = np.array(described["alpha"], np.float64), float(described["beta"]), int(described["sweeps"])
    require(alpha.shape == (topics,), "its priors are invalid")
    require(sweeps >= 0, "its count of sweeps is negative")
    trace = tuple((int(sweep), float(value)) for sweep, value in described["trace"])
    topic = files.array("topic", np.uint16, len(corpus.word), below=topics)
    return State(corpus, topic, Priors(alpha, beta), History(sweeps, trace), files.arrays("carry_"))


def _job(manifest: dict[str, Any], files: ModelFiles) -> Job:
    # A stored model has no say in where work runs.
    settings = replace(Settings().changed(**manifest["settings"]), compute=ComputeSettings())
    prepared, topics = _prepared(manifest, files), settings.train.topics
    corpus = _treated(prepared, files) if "fate" in files else prepared
    labels = {int(topic): str(label) for topic, label in manifest["labels"].items()}
    require(labels.keys() <= set(range(topics)), "it names a topic that it does not have")
    return Job(
        corpus,
        settings,
        _rates(files) if "rates" in files or manifest["state"] else None,
        _state(manifest["state"], corpus, topics, files) if manifest["state"] else None,
        tuple(map(dict, manifest["edits"])),
        tuple(map(str, manifest["notes"])),
        labels,
        {stage: float(seconds) for stage, seconds in manifest["seconds"].items()},
        files.arrays("pilot_"),
    )
