"""Where a word starts and ends. The rules see only the distinct chunks of a text, so they may be thorough."""

from collections.abc import Iterable

import polars as pl

from authorless.data.arrays import Array
from authorless.data.preparation import Rule

# Soft hyphen, Arabic tatweel, direction marks, word joiner, variation selectors, byte order mark.
_INVISIBLE = r"\xad\u0640\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef"
_APOSTROPHES = "’‘ʼ´`"
_HYPHENS = "\u2010\u2011"
# Besides those: the Catalan middle dot, Hebrew geresh and gershayim, and the zero-width non-joiner and joiner.
_INNER = rf"['.\-_{_APOSTROPHES}{_HYPHENS}·׳״\u200c\u200d]"
_LETTER = r"[\p{L}--[ʼ\u0640]]"
_DIGIT = r"[\p{Nd}₀-₉]"


def _joined_runs(character: str, inner: str) -> str:
    run = rf"{character}(?:[{_INVISIBLE}]*[{character}[\p{{M}}--[{_INVISIBLE}]]])*"
    return rf"{run}(?:[{_INVISIBLE}]*{inner}[{_INVISIBLE}]*{run})*"


_PATTERNS = {
    Rule.LETTERS: _joined_runs(_LETTER, _INNER),
    # Also the double hyphens of Fraktur, and the Armenian marks that stand inside a word.
    Rule.TERMS: _joined_runs(f"[{_LETTER}{_DIGIT}]", rf"[{_INNER}⸗⹀,՛՜՞]"),
    Rule.WHOLE: r"^.*\p{L}.*",
    Rule.VERBATIM: r"[^\ufeff].*",
}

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

# Where a comma, a full stop or an apostrophe parts two terms: not inside 3.5-inch, 10,000-strong or U.S.A.
_PARTINGS = {
    r"(\D),": "${1} ",
    r",(\D)": " ${1}",
    rf"(\D)[.'{_APOSTROPHES}](\d)": "${1} ${2}",  # a footnote's number, or a page's
    r"(\d)\.(\D)": "${1} ${2}",
    r"(\p{Ll}\p{Ll})\.(\p{Lu}\p{Ll})": "${1} ${2}",  # a sentence's end with no space after it
}
_MAY_PART = rf"\w[.,]\w|[,'{_APOSTROPHES}]\d|,\S"
# 1914-18, 19th, 1990s, 2ème, 1970-х, 2020년
_NUMBER = (
    rf"(?i)^{_DIGIT}[\W_{_DIGIT}]*(?:\dd|st|nd|rd|th|s|er|ers|re|ère|e|ème|eme|es|te[nrms]?|ste[nrms]?|de|[ºª]"
    r"|[йяемх]|го|му|ые|ых|ом|ой|[년월일]\p{Hangul}{0,2})?$"
)

_SPELLINGS = (
    dict.fromkeys(_APOSTROPHES, "'")
    | dict.fromkeys(_HYPHENS, "-")
    | {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"}
)

_WORD_SIGNS = r"[\p{Han}\p{Hangul}]"
_SYLLABLE_SCRIPTS = (
    "Katakana Thai Lao Khmer Myanmar Tibetan Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada "
    "Malayalam Sinhala Ethiopic Cherokee Canadian_Aboriginal Yi"
)
_SYLLABLE_SIGNS = "[" + "".join(rf"\p{{{script}}}" for script in _SYLLABLE_SCRIPTS.split()) + "]"


def replaced(strings: pl.Series, suspect: str, replacements: dict[str, str]) -> pl.Series:
    """The strings with some patterns replaced in turn, which are sought only in those that match `suspect`."""
    rows = strings.str.contains(suspect).arg_true()
    changed = strings[rows]
    for pattern, replacement in replacements.items() if len(rows) else ():
        changed = changed.str.replace_all(pattern, replacement)
    return strings.clone().scatter(rows, changed)


def written_words(chunks: pl.Series, rule: Rule) -> pl.Series:
    """The list of each chunk's words, as they are written there.

    >>> written_words(pl.Series(["(CO2),3D-printing", "1914-18", "19th"]), Rule.TERMS).to_list()
    [['CO2', '3D-printing'], [], []]
    """
    if rule.splits:
        chunks = replaced(chunks, _SUSPECT, dict.fromkeys(_NOT_WORDS, " "))
    if rule is not Rule.TERMS:
        return chunks.str.extract_all(_PATTERNS[rule])
    words = replaced(chunks, _MAY_PART, _PARTINGS).str.extract_all(_PATTERNS[rule])
    return words.list.filter(~pl.element().str.contains(_NUMBER))


def forms_of(written: pl.Series, rule: Rule) -> pl.Series:
    """Written words in NFC, with one kind of apostrophe and of hyphen and nothing invisible, but in their own case."""
    rows = (beyond_ascii(written) | written.str.contains("`", literal=True)).arg_true()
    forms = written[rows]
    if rule is not Rule.VERBATIM:
        forms = forms.str.replace_all(f"[{_INVISIBLE}]", "").str.replace_many(_SPELLINGS)
    return written.clone().scatter(rows, forms.str.normalize("NFC"))


def lower_case(forms: pl.Series) -> pl.Series:
    """Forms in lower case and NFC. The Turkish İ becomes i."""
    words = forms.str.to_lowercase()
    rows = words.str.contains(r"\p{M}").arg_true()
    return words.scatter(rows, words[rows].str.replace_all("i\u0307", "i").str.normalize("NFC"))


def beyond_ascii(strings: pl.Series) -> pl.Series:
    """Whether each string has a character outside ASCII."""
    return strings.str.len_bytes() != strings.str.len_chars()


def in_capitals(forms: pl.Series) -> pl.Series:
    """Whether each form is written in capitals throughout: EU, 3D and UK's are, and I is not."""
    return forms.str.contains(r"^(?:\p{L}{1,4}')?[\p{Lu}\d][\p{Lu}\p{M}\d.\-]+(?:'s)?$")


def as_chunk(token: pl.Expr) -> pl.Expr:
    """A token that the user made, with `_` for the white space inside it."""
    return token.cast(pl.String).str.strip_chars().str.replace_all(r"[\s\x1c-\x1f]+", "_")


def lengths(words: pl.Series) -> pl.Series:
    """Each word's length in characters. A Han or Hangul sign counts as three, and one of a syllabic script as two.

    >>> lengths(pl.Series(["of", "水", "घर"])).to_list()
    [2, 3, 4]
    """
    return words.str.len_chars() + 2 * words.str.count_matches(_WORD_SIGNS) + words.str.count_matches(_SYLLABLE_SIGNS)


def among(words: pl.Series, chosen: Iterable[str]) -> Array:
    """A mask of the words that are among some others."""
    others = chosen if isinstance(chosen, pl.Series) else pl.Series(list(chosen), dtype=pl.String)
    return words.is_in(others.implode()).to_numpy()
