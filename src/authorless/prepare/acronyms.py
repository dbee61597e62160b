"""Acronyms: words that are written in capitals, and that the limits and lists for ordinary words would wrongly take."""

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.prepare.words import among

ACRONYM_LENGTH = 3  # what an acronym of two letters counts as, so that the default limit keeps it
# Names that are function words of some language when in lower case. Others need more evidence.
_KNOWN = "us who it un eu ai ia ue la se mit eta oas ana ira era osi usa ona ue onu eau vu ja".split()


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
