"""Models that live in Python. They are recognised by what they can do, so none of their libraries is imported."""

from typing import Any

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, allocate, offsets_of
from authorless.interop.foreign import Assignments, Distributions
from authorless.read import words_of_columns
from authorless.runtime.errors import UserError


def from_python(model: Any, vocabulary: Any) -> Assignments | Distributions:
    """A model of tomotopy, gensim or scikit-learn, or the pair (θ, φ)."""
    if isinstance(model, tuple | list) and len(model) == 2:
        theta, phi = (_table(values, name) for values, name in zip(model, "θφ", strict=True))
        columns = getattr(model[1], "columns", None)
        named = columns is not None and all(isinstance(name, str) for name in columns)
        return Distributions(phi, _words(columns if vocabulary is None and named else vocabulary), theta)
    if hasattr(model, "used_vocabs"):
        return _from_tomotopy(model)
    if hasattr(model, "get_topics") and hasattr(model, "inference"):
        return _from_gensim(model)
    if hasattr(model, "steps") and len(model.steps) > 1:
        return from_python(model[-1], model[:-1] if vocabulary is None else vocabulary)
    if hasattr(model, "components_"):
        return _from_scikit_learn(model, vocabulary)
    raise UserError(
        f"The {type(model).__name__} given is not a trained model that can be audited. Give the path of a Mallet "
        "state; a trained LDA model of gensim, scikit-learn or tomotopy; or the pair (theta, phi) with vocabulary=."
    )


def _table(values: Any, name: str) -> Array:
    try:
        table = np.asarray(values.toarray() if sparse.issparse(values) else values)
        return table if table.dtype.kind == "f" else table.astype(float)
    except (TypeError, ValueError) as error:
        raise UserError(f"{name} is not a table of numbers ({error}). Give an array with nothing else.") from error


def _words(vocabulary: Any) -> pl.Series:
    if vocabulary is None:
        raise UserError("The model does not know its words. Give them as vocabulary=: a list, a file or a vectorizer.")
    return pl.Series("word", words_of_columns(vocabulary), pl.String)


def _from_scikit_learn(model: Any, vocabulary: Any) -> Distributions:
    phi, alpha = _table(model.components_, "components_"), getattr(model, "doc_topic_prior_", None)
    priors = alpha and np.full(len(phi), alpha), getattr(model, "topic_word_prior_", None)
    words = _words(vocabulary)
    # NMF takes only the kind of number that it was fitted on.
    return Distributions(phi, words, lambda counts: model.transform(counts.astype(phi.dtype)), None, *priors)


def _not_lda(what: str) -> UserError:
    return UserError(
        f"{what} is not plain LDA, so its topics cannot be read as they are. Give the pair (theta, phi) of its "
        "documents' topic shares and its topics' word probabilities, with vocabulary=."
    )


def _from_gensim(model: Any) -> Distributions:
    if not hasattr(model, "eta") or hasattr(model, "author2doc"):
        raise _not_lda(f"gensim's {type(model).__name__}")

    def theta(counts: sparse.csr_array) -> Array:
        rows = (slice(start, end) for start, end in zip(counts.indptr[:-1], counts.indptr[1:], strict=True))
        bags = (list(zip(counts.indices[row].tolist(), counts.data[row].tolist(), strict=True)) for row in rows)
        # gensim starts inference at random. Its own generator is put back, so that the model is left as it was.
        own, model.random_state = model.random_state, np.random.RandomState(0)
        try:
            # Unlike `get_document_topics`, this leaves out no small topic.
            return np.concatenate([model.inference([bag])[0] for bag in bags])
        finally:
            model.random_state = own

    phi = model.get_topics()
    words = _words([model.id2word[index] for index in range(phi.shape[1])])
    return Distributions(phi, words, theta, None, np.asarray(model.alpha, float), float(np.mean(model.eta)))


def _from_tomotopy(model: Any) -> Assignments:
    """tomotopy keeps each token's topic, so nothing is sampled. Words that it removed have none."""
    kind = next(kind.__name__ for kind in type(model).__mro__ if "tomotopy" in kind.__module__)
    if kind != "LDAModel":
        raise _not_lda(f"tomotopy's {kind}")
    if model.tw:  # 0 is TermWeight.ONE; under the others, a token counts for more or less than one
        raise _not_lda("A tomotopy model with term weights")
    if not model.global_step:
        raise UserError("This LDAModel is untrained. Call its `train` first.")
    words = _words(model.used_vocabs)
    lengths = np.array([np.count_nonzero(np.asarray(document.words) < len(words)) for document in model.docs])
    offsets = offsets_of(lengths)
    word, topic = allocate(offsets[-1], np.uint32), allocate(offsets[-1], np.uint16)
    for document, start, end in zip(model.docs, offsets[:-1], offsets[1:], strict=True):
        used = np.asarray(document.words) < len(words)
        word[start:end], topic[start:end] = np.asarray(document.words)[used], np.asarray(document.topics)[used]
    number = np.flatnonzero(lengths)
    priors = np.asarray(model.alpha, float), float(model.eta)
    return Assignments(word, topic, words, number, lengths[number], *priors, skips_empty=True)
