"""Words that their capitals tell from short words and function words: acronyms, and a few names and nouns."""

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.prepare.words import among

ACRONYM_LENGTH = 3  # what an acronym of two letters counts as, so that the default limit keeps it
# Names that are function words of some language when in lower case. Others need more evidence.
_KNOWN = "us who it un eu ai ia ue la se mit eta era".split()
_NOUNS = "Will May Can Würde Waren Sein".split()


def mostly_capitals(words: pl.Series, tokens: Array, in_capitals: Array) -> Array:
    """A mask of the words whose tokens are mostly `in_capitals`, other than Roman numerals."""
    return (in_capitals > tokens / 2) & ~words.str.contains("^[ivx]+$").to_numpy()


def hidden_acronyms(words: pl.Series, tokens: Array, alone: Array, grammar: Array) -> list[str]:
    """The function words that, written in capitals, are something else in this corpus: US beside us.

    `alone` counts each word's tokens that are in capitals while their neighbours are not, as they would be in a
    heading. Capitals for emphasis are told by the rate at which the other common function words have them.
    """
    rate, known = alone / np.maximum(tokens, 1), among(words, _KNOWN)
    others = np.flatnonzero(grammar & ~known)
    common = others[tokens[others] >= np.sort(tokens[others])[-50:].min(initial=np.iinfo(np.int64).max)]
    emphasis = np.quantile(rate[common], 0.9) if len(common) else 0
    evident = (rate >= max(0.2, 10 * emphasis)) & (alone >= 5) & (words.str.len_chars() <= 4).to_numpy()
    return sorted(words.filter(grammar & (evident | (known & (rate > 3 * emphasis)))).str.to_uppercase())


def hidden_nouns(forms: pl.Series, tokens: Array, grammar: pl.Series) -> list[str]:
    """The names and nouns among the function words that have a capital far more often than a sentence's start gives."""
    chosen = among(forms, [*_NOUNS, *map(str.lower, _NOUNS)])
    count = dict(zip(forms.filter(chosen), tokens[chosen], strict=True))
    nouns = (noun for noun in _NOUNS if noun.lower() in grammar)
    return [noun for noun in nouns if count.get(noun, 0) >= max(5, count.get(noun.lower(), 0) / 2)]
