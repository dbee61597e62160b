"""Finding words and phrases on pages. Case is ignored, quotes make a phrase, and `*` stands for any letters."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.prepare import as_words
from authorless.runtime.errors import UserError

_TERM = re.compile(r'["“”]([^"“”]+)["“”]|([^\s,"“”]+)')
_SPACED = r"[\w&&[^_\p{Han}\p{Hiragana}\p{Hangul}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_APOSTROPHE = "['’ʼ]"
_FLAG = "\0"


def terms_of(given: Sequence[str], option: str) -> list[str]:
    """The words and phrases in what a user typed.

    >>> terms_of(['canal, "free trade" slave*'], "--containing")
    ['canal', 'free trade', 'slave*']
    """
    terms = [phrase or word for text in given for phrase, word in _TERM.findall(text)]
    if given and not (terms and all(re.search(r"[^\W_]", term) for term in terms)):
        raise UserError(f"{option} is {' '.join(given)!r}, but it must be words, such as 'canal slave*'.")
    return terms


def _pattern(term: str) -> str:
    """A regular expression for Polars. Scripts that are written without spaces have no word boundaries."""
    words = pl.Series(term.replace("_", " ").split(), dtype=pl.String).str.normalize("NFC").str.escape_regex()
    body = re.sub(_APOSTROPHE, _APOSTROPHE, r"[\W_]+".join(words).replace(r"\*", r"\w*"))
    start, end = (r"(?:\b|_)" * spaced for spaced in pl.Series([term[0], term[-1]]).str.contains(_SPACED))
    return f"(?i){start}{body}{end}"


def _any_of(terms: Sequence[str]) -> str:
    return "|".join(f"(?:{_pattern(term)})" for term in terms)


def uses(corpus: Corpus, lists: Sequence[Sequence[str]]) -> Array:
    """How often each page has any term of each list, as a table of pages by lists.

    A word is sought both in the text, which has those that preparation dropped, and among the tokens, which join old
    spellings and words that are divided at a line's end.
    """
    prepared, found = corpus.prepared, np.zeros((corpus.page_count, len(lists)), np.uint32)
    if prepared.text is not None:
        counts = [pl.col("text").str.count_matches(_any_of(terms)).alias(str(n)) for n, terms in enumerate(lists)]
        texts = pl.scan_parquet(sorted(prepared.text.folder.glob("[0-9]*.parquet")), glob=False)
        found[:] = texts.select(counts).collect(engine="streaming").to_numpy()
    for n, terms in enumerate(lists):
        if (wanted := _in_vocabulary(prepared, terms)).any():
            tokens = np.concatenate([shard.count(wanted[prepared.word[shard.tokens]]) for shard in prepared.shards])
            found[:, n] = np.maximum(found[:, n], tokens)
    return found


def _in_vocabulary(prepared: Corpus, terms: Sequence[str]) -> Array:
    spellings = as_words(terms, prepared.preparation)
    words = [term.lower() if "*" in term else spelling for term, spelling in zip(terms, spellings, strict=True)]
    pattern = "|".join(pl.Series(words, dtype=pl.String).str.escape_regex()).replace(r"\*", ".*")
    return prepared.vocabulary.str.contains(f"^(?:{pattern})$").to_numpy()


def places(texts: Sequence[str], terms: Sequence[str]) -> list[Array]:
    """For each text, the characters at which any of some terms begins."""
    if not terms:
        return [np.zeros(0, np.int64)] * len(texts)
    plain = pl.Series(texts, dtype=pl.String).str.replace_all(_FLAG, " ", literal=True)
    flagged = plain.str.replace_all(_any_of(terms), _FLAG + "$0")
    return [np.cumsum([len(part) for part in text.split(_FLAG)[:-1]], dtype=np.int64) for text in flagged]
