"""Stop lists: removing the words that the user names, before training or after it."""

from typing import Any

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.prepare import as_words
from authorless.prepare.word_lists import word_list
from authorless.prepare.words import among
from authorless.runtime import progress
from authorless.runtime.errors import UserError, listing
from authorless.treat.stem import shown_as_commonest


def remove_stop_words(corpus: Corpus, stoplist: Any, keep: Any = None) -> Corpus:
    """Remove every token of some words, other than those that `keep` names.

    The list is matched against the words as prepared, never against stems, so it removes the same tokens before
    training, after it, and after stemming. A stem that keeps other forms is then shown as the commonest of those.

    >>> remove_stop_words(Corpus.from_tokens([["the", "sea", "and", "ships"]]), "function-words").vocabulary.to_list()
    ['sea', 'ships']
    """
    stopped = stop_mask(corpus, stoplist) & ~stop_mask(corpus, keep)
    if not stopped.any():
        if stoplist != "none":
            progress.say("No word of the stop list is left in the corpus; preparation may have dropped them already.")
        return corpus
    treated = corpus.stop(stopped)
    if not len(treated.word):
        raise UserError(f"The stop list removes all {len(corpus.word):,} tokens. Give a shorter one.")
    still_shown = treated.vocabulary.is_in(corpus.prepared.vocabulary.filter(stopped).implode()).to_numpy()
    if not still_shown.any():
        return treated
    forms = corpus.prepared.vocabulary.filter(np.append(still_shown, False)[treated.renamed])
    progress.say(f"These share a stem with a stopped word, and stay unless you list them too: {listing(forms, 30)}.")
    return shown_as_commonest(treated)


def stop_mask(corpus: Corpus, stoplist: Any) -> Array:
    """For each word of `corpus.prepared`, whether a stop list holds it."""
    prepared, wanted = corpus.prepared, word_list(stoplist)
    words = [*wanted.words, *as_words(wanted.words, prepared.preparation)]
    if wanted.commonest:
        ranked = pl.DataFrame({"word": prepared.vocabulary, "count": prepared.word_counts})
        words.extend(ranked.sort("count", "word", descending=[True, False])["word"].head(wanted.commonest))
    return among(prepared.vocabulary, words)
