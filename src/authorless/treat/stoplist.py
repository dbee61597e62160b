"""Stop lists: a file, a language, the commonest words, or the function words."""

import os
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl
import stopwordsiso
from whoosh.lang.stopwords import stoplists as snowball_lists

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.prepare import as_words
from authorless.read import read_words
from authorless.runtime import progress
from authorless.runtime.errors import UserError, listing
from authorless.treat import english
from authorless.treat.languages import CODES
from authorless.treat.stem import shown_as_commonest

_OURS = {"none": (), "function-words": english.FUNCTION_WORDS, "en": english.STOP_WORDS}
# What that copy of Snowball's lists lacks, or spells as in Latin-1.
_MISSING = {
    "fr": "les ils elles leurs cet cette ceci cela ici si sans soi".split(),
    "hu": "ő ők őket elő először előtt első".split(),
}
_KINDS = "a file of words, a language such as english or de, top-N for the N commonest words, or function-words"


def check_stoplist(stoplist: Any, flag: str = "--stoplist") -> None:
    """Raise the error for a bad list now, before any long work. `flag` is the option that it was given to."""
    if stoplist is not None:
        _resolved(stoplist, flag)


def remove_stop_words(corpus: Corpus, stoplist: Any) -> Corpus:
    """Remove every token of some words.

    The list is matched against the words as prepared, never against stems, so it removes the same tokens before
    training, after it, and after stemming. A stem that keeps other forms is then shown as the commonest of those.

    >>> remove_stop_words(Corpus.from_tokens([["the", "sea", "and", "ships"]]), "function-words").vocabulary.to_list()
    ['sea', 'ships']
    """
    stopped = stop_mask(corpus, stoplist)
    if not stopped.any():
        progress.say("No word of the stop list is in the corpus; the limits on words may have dropped them already.")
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
    prepared, wanted = corpus.prepared, _resolved(stoplist)
    if isinstance(wanted, int):
        ranked = pl.DataFrame({"word": prepared.vocabulary, "count": prepared.word_counts})
        words = ranked.sort("count", "word", descending=[True, False])["word"].head(min(wanted, len(ranked)))
    else:
        spelled = as_words(wanted, prepared.preparation.get("pretokenized", False))
        words = pl.Series([*wanted, *spelled], dtype=pl.String)
    return prepared.vocabulary.is_in(words.implode()).to_numpy()


def _resolved(stoplist: Any, flag: str = "--stoplist") -> list[str] | int:
    """The entries of a stop list, or how many of the commonest words it stands for."""
    if not isinstance(stoplist, str | os.PathLike):
        if not isinstance(stoplist, Iterable):
            raise UserError(f"{flag} is {stoplist!r}, but it must be {_KINDS}; in Python, also a list of words.")
        return [str(entry) for entry in stoplist]
    # The user's own file wins over a list of ours of the same name. Unlike Path, os.path accepts any string.
    given = os.fspath(stoplist)
    if os.path.isfile(path := os.path.expanduser(given)):  # noqa: PTH111, PTH113
        return read_words(path)
    if (named := _named(given.strip().lower().replace("_", "-"))) is None:
        raise UserError(f"{flag} is {given!r}, but there is no such file, and no list of that name. Give {_KINDS}.")
    return named


def _named(name: str) -> list[str] | int | None:
    if top := re.fullmatch(r"top-?([0-9]{1,9})", name):
        return int(top[1])
    code = CODES.get(name, name)
    if (ours := _OURS.get(code)) is not None:
        return list(ours)
    # Snowball's lists keep to grammar. The others are merged from many, and hold words such as Gott and état.
    if code in snowball_lists:
        return [*snowball_lists[code], *_MISSING.get(code, ())]
    return sorted(stopwordsiso.stopwords(code)) if stopwordsiso.has_lang(code) else None
