"""Do the top words represent the topics? A classifier sees nothing else, and guesses each page's main topic."""

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, tally, uniforms
from authorless.data.state import State
from authorless.measure.words import TopWords
from authorless.runtime.errors import UserError

KEY_TERMS = 15
FOLDS = 5
FOLD_STREAM = 711
PAGES_AT_ONCE = 4096


def key_term_accuracy(state: State, top: int = KEY_TERMS, *, folds: int = FOLDS, seed: int = 0) -> float:
    """The share of pages whose most probable topic follows from their counts of any topic's `top` words.

    The classifier is multinomial naive Bayes with add-one smoothing, cross-validated over pages: what is tested is
    whether the words stand for the model's own topics, not how well the model predicts new documents.
    """
    pages = np.flatnonzero(state.corpus.lengths)
    if not 2 <= folds <= len(pages):
        raise UserError(f"folds is {folds}, but it must be from 2 to the number of pages, which is {len(pages):,}.")
    features, labels = _key_term_counts(state, top)[pages], _main_topics(state)[pages]
    fold = np.argsort(uniforms(seed, FOLD_STREAM, 0, len(pages))) % folds
    right = 0
    for tested in (fold == number for number in range(folds)):
        guesses = naive_bayes(features[~tested], labels[~tested], features[tested])
        right += int(np.count_nonzero(guesses == labels[tested]))
    return right / len(pages)


def naive_bayes(features: sparse.csr_array, labels: Array, unlabelled: sparse.csr_array) -> Array:
    """For each unlabelled row x, the label c with the highest ln n_c + Σ_w x_w ln((n_cw + 1) / Σ_v (n_cv + 1))."""
    classes, index, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    counts = (tally(index, np.arange(len(index)), (len(classes), len(index))) @ features).toarray() + 1.0
    weights = np.ascontiguousarray(np.log(counts / counts.sum(axis=1, keepdims=True)).T)
    return classes[_best_columns(unlabelled, np.log(sizes), weights)]


def _key_term_counts(state: State, top: int) -> sparse.csr_array:
    corpus, terms = state.corpus, np.unique(TopWords.of(state, top).word)
    parts = (
        tally(shard.page_of_token(), corpus.word[shard.tokens], (len(shard.offsets) - 1, len(corpus.vocabulary)))
        for shard in corpus.shards
    )
    return sparse.vstack([part[:, terms].astype(np.int32) for part in parts], format="csr")


def _main_topics(state: State) -> Array:
    return _best_columns(state.page_topic, state.priors.alpha)


def _best_columns(rows: sparse.csr_array, offset: Array, weights: Array | None = None) -> Array:
    """The largest column in each row of `rows @ weights + offset`, which is too big to hold whole."""
    parts = (rows[first : first + PAGES_AT_ONCE] for first in range(0, rows.shape[0], PAGES_AT_ONCE))
    scores = (part.toarray() if weights is None else part @ weights for part in parts)
    return np.concatenate([np.argmax(part + offset, axis=1) for part in scores])
