"""How often, and on how many pages, each word of the input occurs."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from authorless.data.arrays import Array
from authorless.prepare.capitals import ACRONYM_LENGTH
from authorless.prepare.parts import NOWHERE, count_words
from authorless.prepare.spool import Spool
from authorless.prepare.words import among, lengths


@dataclass(frozen=True)
class Census:
    """Counts for each word, after the function words have gone and before any limit.

    Attributes:
        capitals: its tokens that are written with a capital first letter.
        first: the place of its first token.
        pages: the pages that it is on, of the `page_count` that have any word.
    """

    words: pl.Series
    length: Array
    tokens: Array
    capitals: Array
    first: Array
    pages: Array
    page_count: int

    @classmethod
    def of(cls, spool: Spool, acronyms: Iterable[str] = ()) -> "Census":
        """Count the spool's tokens."""
        words = spool.words()
        totals, first, seen = np.zeros((3, len(words)), np.int64), np.full(len(words), NOWHERE), 0
        for place, (counts, firsts) in spool.each(count_words, lambda place: (len(place.words),)):
            totals[:, place.words] += counts
            first[place.words] = np.minimum(first[place.words], seen + firsts)
            seen += int(counts[0].sum())
        tokens, capitals, pages = totals
        length = np.where(among(words, acronyms), ACRONYM_LENGTH, lengths(words).to_numpy())
        return cls(words, length, tokens, capitals, first, pages, int(np.count_nonzero(spool.digests())))

    def commonest(self, chosen: Array, most: int | None = None) -> Array:
        """The words that a mask chooses, by falling pages and then tokens."""
        index = np.flatnonzero(chosen)
        return index[np.lexsort((self.first[index], -self.tokens[index], -self.pages[index]))][:most]
