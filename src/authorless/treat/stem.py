"""Stemming: words with one stem become one word, which is shown as the commonest of them."""

from dataclasses import replace
from itertools import chain

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.runtime import parallel
from authorless.treat.stemmers import find_stemmer

WORDS_AT_ONCE = 1 << 16


def check_stemmer(name: str | None) -> None:
    """Raise the error for an unknown or uninstalled `--stem` now, before any long work."""
    if name is not None and name != "none":
        find_stemmer(name).load()


def stem(corpus: Corpus, name: str, kept: Array | None = None) -> Corpus:
    """Merge the words that a stemmer gives the same stem. Every token keeps its place.

    `kept` is a mask of the prepared words that stay as they are.

    >>> stem(Corpus.from_tokens([["pony", "ponies", "ponies", "sailed"]]), "english").vocabulary.to_list()
    ['ponies', 'sailed']
    """
    if name == "none":
        return corpus
    words = corpus.vocabulary
    calls = ((name, words.slice(first, WORDS_AT_ONCE).to_list()) for first in range(0, len(words), WORDS_AT_ONCE))
    stems = list(chain.from_iterable(parallel.each(_stems, calls)))
    for word in () if kept is None else corpus.renamed[kept & (corpus.renamed >= 0)].tolist():
        stems[word] = f" {word}"  # no word has a space, so no other has this stem
    return shown_as_commonest(corpus.rename(stems))


def _stems(name: str, words: list[str]) -> list[str]:
    # Porter's stem of "s" is empty.
    return [found or word for word, found in zip(words, find_stemmer(name).load()(words), strict=True)]


def shown_as_commonest(corpus: Corpus) -> Corpus:
    """Name each word after the commonest prepared word that it stands for; ties go to the first in code-point order.

    A prepared word belongs to one stem, so no two stems get the same name, and no token changes.
    """
    prepared = corpus.prepared
    forms = pl.DataFrame({"stem": corpus.renamed, "count": prepared.word_counts, "word": prepared.vocabulary})
    ranked = forms.filter(pl.col("stem") >= 0).sort("stem", "count", "word", descending=[False, True, False])
    return replace(corpus, vocabulary=ranked.unique("stem", keep="first", maintain_order=True)["word"])


def unstemmed(corpus: Corpus) -> Corpus:
    """The same tokens, each as its prepared word. `state.follow(unstemmed(state.corpus))` un-stems a model."""
    prepared = corpus.prepared
    return prepared.derive(corpus.fate, np.arange(len(prepared.vocabulary), dtype=np.int32), prepared.vocabulary)
