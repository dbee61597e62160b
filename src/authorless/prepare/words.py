"""What a word is, and how it is spelled. The rules see only the distinct chunks of a text, so they may be thorough."""

from collections.abc import Iterable
from enum import StrEnum

import polars as pl


class Rule(StrEnum):
    """How a chunk of text between white space becomes words."""

    TEXT = "text"  # its runs of letters, lower-cased
    WHOLE = "whole"  # itself, lower-cased, if it has a letter: for tokens that the user made
    VERBATIM = "verbatim"  # itself: for --pretokenized


# Soft hyphen, Arabic tatweel, direction marks, word joiner, variation selectors, byte order mark.
_INVISIBLE = r"\xad\u0640\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef"
_APOSTROPHES = "’‘ʼ´`"
_HYPHENS = "\u2010\u2011"
# Besides those: the Catalan middle dot, Hebrew geresh and gershayim, and the zero-width non-joiner and joiner.
_INNER = rf"['.\-_{_APOSTROPHES}{_HYPHENS}·׳״\u200c\u200d]"
_LETTER = r"[\p{L}--[ʼ\u0640]]"
_RUN = rf"{_LETTER}(?:[{_INVISIBLE}]*[{_LETTER}[\p{{M}}--[{_INVISIBLE}]]])*"
_WORD = rf"{_RUN}(?:[{_INVISIBLE}]*{_INNER}[{_INVISIBLE}]*{_RUN})*"

_NAME = r"[\w\-]+(?:\.[\w\-]+)*"
_REST = r"[^<>\"“”—]*"
# Each is removed in a pass of its own: as alternatives of one pattern they could take quadratic time.
_NOT_WORDS = (
    rf"(?i)(?:(?:https?|s?ftp|file)://|(?-u:\b)(?:www\.|mailto:)){_REST}",
    rf"{_NAME}\.[a-z]{{2,3}}/{_REST}",  # t.co/x7Fq
    rf"[\w.+\-]*@{_NAME}",  # mail, and @names
    rf"{_NAME}\.(?:com|org|net|edu|gov|info|io|COM|ORG|(?:co|ac|org|gov)\.[a-z]{{2}})(?-u:\b)(?:[/?]{_REST})?",
    "&(?:amp|lt|gt|quot|nbsp);",  # left over from HTML, as in most collections of posts
)
_SUSPECT = r"[@/&]|[.:][A-Za-z0-9]"

_SPELLINGS = (
    dict.fromkeys(_APOSTROPHES, "'")
    | dict.fromkeys(_HYPHENS, "-")
    | {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
    | {"i\u0307": "i"}  # what lower-casing leaves of the Turkish İ
)

_WORD_SIGNS = r"[\p{Han}\p{Hangul}]"
_SYLLABLE_SCRIPTS = (
    "Katakana Thai Lao Khmer Myanmar Tibetan Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada "
    "Malayalam Sinhala Ethiopic Cherokee Canadian_Aboriginal Yi"
)
_SYLLABLE_SIGNS = "[" + "".join(rf"\p{{{script}}}" for script in _SYLLABLE_SCRIPTS.split()) + "]"


def written_words(chunks: pl.Series, rule: Rule) -> pl.Series:
    """The list of each chunk's words, as they are written there."""
    if rule is Rule.VERBATIM:
        return chunks.str.extract_all(r"[^\ufeff].*")
    if rule is Rule.WHOLE:
        return chunks.str.extract_all(r"^.*\p{L}.*")
    suspects = chunks.str.contains(_SUSPECT).arg_true()
    cleared = chunks[suspects]
    for pattern in _NOT_WORDS if len(suspects) else ():
        cleared = cleared.str.replace_all(pattern, " ")
    return chunks.clone().scatter(suspects, cleared).str.extract_all(_WORD)


def spelled(written: pl.Series, rule: Rule) -> pl.Series:
    """The one spelling under which each written word is counted."""
    words = written.clone() if rule is Rule.VERBATIM else written.str.to_lowercase()
    unusual = ((words.str.len_bytes() != words.str.len_chars()) | words.str.contains("`", literal=True)).arg_true()
    respelled = words[unusual]
    if rule is not Rule.VERBATIM:
        respelled = respelled.str.replace_all(f"[{_INVISIBLE}]", "").str.replace_many(_SPELLINGS)
    return words.scatter(unusual, respelled.str.normalize("NFC"))


def as_chunk(token: pl.Expr) -> pl.Expr:
    """A token that the user made, with `_` for the white space inside it."""
    return token.cast(pl.String).str.strip_chars().str.replace_all(r"[\s\x1c-\x1f]+", "_")


def as_words(entries: Iterable[str], pretokenized: bool = False) -> list[str]:
    """The entries of a list of words, each spelled as a corpus spells it.

    >>> as_words(["Don’t", "New York", "Mr."])
    ["don't", 'new_york', 'mr']
    """
    chunks = pl.select(as_chunk(pl.lit(pl.Series(list(entries), dtype=pl.String)))).to_series()
    if pretokenized:
        return spelled(chunks, Rule.VERBATIM).to_list()
    return spelled(chunks.str.replace(r"^[\p{P}\s]*(.*\w)[\p{P}\s]*$", "${1}"), Rule.TEXT).to_list()


def lengths(words: pl.Series) -> pl.Series:
    """Each word's length in characters. A Han or Hangul sign counts as three, and one of a syllabic script as two.

    >>> lengths(pl.Series(["of", "水", "घर"])).to_list()
    [2, 3, 4]
    """
    return words.str.len_chars() + 2 * words.str.count_matches(_WORD_SIGNS) + words.str.count_matches(_SYLLABLE_SIGNS)
