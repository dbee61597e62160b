"""`audit`: a run for a model that was trained elsewhere."""

import os
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from authorless.errors import UserError
from authorless.interop.audited import audited
from authorless.interop.documents import documents_of
from authorless.interop.foreign import Assignments, Distributions
from authorless.interop.mallet_state import read_state
from authorless.interop.mallet_tables import read_tables
from authorless.interop.python_models import from_python
from authorless.interop.text_files import existing
from authorless.job import timing
from authorless.model import Model, finish
from authorless.settings import ComputeSettings, ReadSettings, Settings, takes
from authorless.store.run_folder import holding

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
    settings: Settings,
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
    with nullcontext() if output is None else holding(output, overwrite) as run:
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
    return read_tables(*files, keys, settings.train.beta)
