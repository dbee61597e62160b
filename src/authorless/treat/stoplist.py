"""Stop lists: a file, a language, the commonest words, or the function words."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import stopwordsiso

from authorless import progress
from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.errors import UserError, listing
from authorless.prepare import as_words
from authorless.treat import english
from authorless.treat.languages import CODES, NAMES
from authorless.treat.stem import shown_as_commonest

_KINDS = "a file of words, a language such as english or de, top-N for the N commonest words, or function-words"


def check_stoplist(stoplist: Any) -> None:
    """Raise the error for a bad `--stoplist` now, before any long work."""
    if stoplist is not None:
        _resolved(stoplist)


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


def _resolved(stoplist: Any) -> list[str] | int:
    """The entries of a stop list, or how many of the commonest words it stands for."""
    if isinstance(stoplist, str) and (named := _named(stoplist)) is not None:
        return named
    if isinstance(stoplist, str | os.PathLike):
        return _from_file(Path(stoplist).expanduser())
    if not isinstance(stoplist, Iterable):
        raise UserError(f"--stoplist is {stoplist!r}, but it must be {_KINDS}; in Python, also a list of words.")
    return [str(entry) for entry in stoplist]


def _named(stoplist: str) -> list[str] | int | None:
    # The user's own file wins over a list of ours that has the same name.
    if os.path.isfile(stoplist):  # noqa: PTH113 (unlike Path.is_file, it accepts any string)
        return None
    name = stoplist.strip().lower().replace("_", "-")
    code = CODES.get(name, name)
    if top := re.fullmatch(r"top-?([0-9]{1,9})", name):
        return int(top[1])
    if name == "none":
        return []
    if name == "function-words":
        return list(english.FUNCTION_WORDS)
    if code == "en":
        return list(english.STOP_WORDS)
    if stopwordsiso.has_lang(code):
        return sorted(stopwordsiso.stopwords(code))
    if code in NAMES:
        raise UserError(f"--stoplist is {stoplist!r}, but we have no list for that language. Give a file, or top-N.")
    return None


def _from_file(path: Path) -> list[str]:
    from authorless import read

    if not os.path.exists(path):  # noqa: PTH110 (as above)
        raise UserError(f"--stoplist is {str(path)!r}, but there is no such file or list. Give {_KINDS}.")
    return read.read_words(path)
