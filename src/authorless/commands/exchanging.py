"""Working with other tools and other texts: `audit`, `export`, `subsample` and `infer`."""

import os
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from authorless.interop.audited import audited
from authorless.interop.corpus_files import left_out
from authorless.interop.documents import documents_of
from authorless.interop.foreign import Assignments, Distributions
from authorless.interop.mallet_state import read_state
from authorless.interop.mallet_tables import read_tables
from authorless.interop.mallet_writer import MalletWriter
from authorless.interop.python_models import from_python
from authorless.interop.text_files import existing
from authorless.interop.treated import Destination, TreatedCorpus
from authorless.model import Model, as_model, finish
from authorless.read import spare_inputs
from authorless.run.job import timing
from authorless.run.new_documents import NewDocuments, check_rows
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.settings import DEFAULTS, ComputeSettings, PrepareSettings, ReadSettings, Settings, TreatSettings, takes
from authorless.settings.read import Inputs
from authorless.settings.signatures import AuditOptions, ExportOptions, InferOptions, SubsampleOptions
from authorless.store.files import claim_file, claim_folder, remove, write_text
from authorless.store.run_folder import holding
from authorless.store.tables import write_csv, write_parquet

File = str | os.PathLike[str] | None


@takes(ReadSettings, "seed", "alpha_sum", "beta", ComputeSettings)
def audit(
    state: Any = None,
    corpus: Any = None,
    output: File = None,
    *,
    doc_topics: File = None,
    topic_words: File = None,
    topic_keys: File = None,
    vocabulary: Any = None,
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[AuditOptions],
) -> Model:
    """Measure a model from another tool. The result can be edited, compared and used for inference like any other.

    Args:
        state: the path of a Mallet state; a model of gensim, scikit-learn or tomotopy; or the pair (θ, φ).
        corpus: the documents that it was trained on, with their sources, in any form that `fit` takes.
        output: a run folder to write. Without it, nothing is saved.
        doc_topics: in place of a state, Mallet's `--output-doc-topics`.
        topic_words: with that, its `--topic-word-weights-file` or `--word-topic-counts-file`.
        topic_keys: with those, its `--output-topic-keys`, for α.
        vocabulary: the word of each column of φ: a list, a file or a vectorizer.
        overwrite: replace an earlier run in `output`.

    >>> theta, phi = [[1, 0], [0, 1]], [[1, 1, 0], [0, 1, 1]]
    >>> model = audit((theta, phi), ["ahab sea", "sea jim"], sources=["Melville", "Conrad"],
    ...               vocabulary=["ahab", "sea", "jim"])
    >>> model.topics["major_source"].to_list()
    ['Melville', 'Conrad']
    """
    if corpus is None:
        raise UserError("An audit needs the documents that the model was trained on. Give them with --corpus.")
    seconds: dict[str, float] = {}
    given = state, corpus, doc_topics, topic_words, topic_keys, vocabulary, settings.read.metadata
    with nullcontext() if output is None else holding(output, overwrite, *given) as run:
        with timing(seconds, "read"):
            if state is None:
                model: Assignments | Distributions = _mallets_tables(doc_topics, topic_words, topic_keys, settings)
            elif doc_topics or topic_words or topic_keys:
                raise UserError("A state holds the whole model. Give either that, or --doc-topics with --topic-words.")
            elif isinstance(state, str | os.PathLike):
                model = read_state(existing(state, "the state"))
            else:
                model = from_python(state, vocabulary)
            job = audited(model, documents_of(corpus, settings.read, model.vocabulary.to_list()), settings)
        job = replace(job, seconds=seconds)
        if run is None:
            return Model(job)
        run.begin(job)
        return finish(run)


def _mallets_tables(doc_topics: File, topic_words: File, topic_keys: File, settings: Settings) -> Distributions:
    if not (doc_topics and topic_words):
        raise UserError("There is no model to audit. Give a Mallet state, or both --doc-topics and --topic-words.")
    keys = existing(topic_keys, "--topic-keys") if topic_keys else None
    files = existing(doc_topics, "--doc-topics"), existing(topic_words, "--topic-words")
    return read_tables(*files, keys, settings.train.mallet_priors.beta)


# Mallet's own output may have the same names as ours, and is never replaced.
MARKER = ".exported-by-authorless"


@takes(ComputeSettings)
def export(
    run: str | os.PathLike[str] | Model,
    output: str | os.PathLike[str],
    *,
    to: str = "mallet",
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[ExportOptions],
) -> Path:
    """Write the state, corpus, topic keys, doc-topics, word-topic counts, topic-word weights and diagnostics.

    Args:
        run: a run folder or a model.
        output: the folder to write.
        to: whose formats to write: `mallet`.
        overwrite: replace an earlier export in `output`.
    """
    if str(to).lower() != "mallet":
        raise UserError(f"--to is {to!r}, but the only format is 'mallet'. For pyLDAvis, call `model.to_pyldavis()`.")
    state = as_model(run).state
    with claim_folder(output, overwrite, "an export", MARKER) as folder:
        files = MalletWriter(state).files()
        write_text(folder / MARKER, "")
        # An export that is cut short must not leave one model's state beside another's corpus.
        for name in files:
            remove(folder / name)
        for name, write in files.items():
            write(folder / name)
    for note in left_out(state.corpus):
        progress.say(f"Note: {note}")
    return folder


@takes(ReadSettings, PrepareSettings, TreatSettings, "topics", "seed", ComputeSettings)
def subsample(
    inputs: Inputs,
    output: str | os.PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[SubsampleOptions],
) -> TreatedCorpus:
    """Read, prepare and treat exactly as `fit` does, and stop before training.

    Args:
        inputs: a path or several, a pandas or Polars frame, or texts with `sources=`.
        output: a `.tsv`, `.jsonl`, `.parquet` or `.mtx` file to write, with the table of removed words beside it.
        overwrite: replace those files if they exist.

    >>> texts = ["ahab " * 20 + "sea ship " * 20, "sea ship " * 20]
    >>> subsample(texts, sources=["Melville", "Conrad"], treatment="af-1", pretokenized=True).vocabulary
    ['sea', 'ship']
    """
    if output is not None:
        destination = Destination.named(output)
        lists = settings.treat.stoplist, settings.treat.keep
        spare_inputs(destination.files, inputs, *lists, settings.prepare.vocabulary, settings.read.metadata)
        destination.claim(overwrite)
    treated = TreatedCorpus.of(inputs, settings)
    if output is not None:
        treated.save(output, overwrite=overwrite)
    return treated


Place = str | os.PathLike[str]
WRITERS = {".csv": write_csv, ".parquet": write_parquet}


@takes(ReadSettings, "vocabulary", ComputeSettings)
def infer(
    run: Place | Model,
    inputs: Inputs,
    output: Place | None = None,
    *,
    rows: str = "documents",
    overwrite: bool = False,
    settings: Settings = DEFAULTS,
    **options: Unpack[InferOptions],
) -> pl.DataFrame:
    """The topic shares of new documents under a trained model, laid out as `documents.csv`.

    A further column, `unknown_words`, counts the words that the model's vocabulary lacks. A document with no word to go
    by has the status `empty` and no shares.

    Args:
        run: a run folder, or a model.
        inputs: anything that `fit` reads. Sources are optional; a known source's private words are left out.
        output: a `.csv` or `.parquet` file to write the table to as well.
        rows: "pages" gives a row for each page; "tokens" gives each token that counts, with its topic.
        overwrite: replace `output` if it exists.
    """
    return new_documents(run, inputs, output, rows, overwrite, settings).table(rows)


def new_documents(
    run: Place | Model, inputs: Any, output: Place | None, rows: str, overwrite: bool, settings: Settings
) -> NewDocuments:
    """The work of `infer`, which writes the table without ever holding all of it."""
    check_rows(rows)
    model = as_model(run)
    path = None if output is None else Path(output).expanduser()
    if path is not None:
        if not path.is_dir() and path.suffix.lower() not in WRITERS:
            raise UserError(f"{str(path)!r} does not end in .csv or .parquet, which are what infer writes. Rename it.")
        spare_inputs([path], inputs, settings.prepare.vocabulary, settings.read.metadata)
        claim_file(path, overwrite)
    new = NewDocuments(model, inputs, settings)
    if path is not None:
        WRITERS[path.suffix.lower()](path, new.chunks(rows))
    return new
