"""How often, and on how many pages, each word of the input occurs."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

from authorless import parallel
from authorless.data.arrays import Array, tally
from authorless.prepare.spool import Part, Spool
from authorless.prepare.words import lengths

# Copies of a page are counted once when they are more than this share of the pages.
MANY_COPIES = 0.05


@dataclass(frozen=True)
class Census:
    """Counts for each word, before any limit.

    Attributes:
        capitals: its tokens that are written with a capital first letter.
        first: the place of its first token.
        pages: the pages that it is on, of the `page_count` that have any word.
        original_pages: the same, of `original_count`, with copies of a page counted once if there are many.
    """

    words: pl.Series
    length: Array
    tokens: Array
    capitals: Array
    first: Array
    pages: Array
    page_count: int
    original_pages: Array
    original_count: int

    @classmethod
    def of(cls, spool: Spool) -> "Census":
        """Count the spool's tokens."""
        words, digests = spool.words(), pl.Series(spool.digests())
        filled = (digests != 0).to_numpy()
        copy = filled & ~digests.is_first_distinct().to_numpy()
        copy &= copy.sum() > MANY_COPIES * filled.sum()
        tokens, capitals, pages, copies = np.zeros((4, len(words)), np.int64)
        first, seen = np.full(len(words), np.iinfo(np.int64).max), 0
        calls = ((part, len(words)) for part in spool.parts())
        for part, table in parallel.each(_page_word, calls, local=True):
            np.minimum.at(first, part.word, np.arange(seen, seen + len(part.word)))
            seen += len(part.word)
            np.add.at(tokens, table.indices, table.data)
            np.add.at(capitals, part.word[part.capital], 1)
            np.add.at(pages, table.indices, 1)
            np.add.at(copies, table[copy[part.shard.pages]].indices, 1)
        count, length = int(filled.sum()), lengths(words).to_numpy()
        return cls(words, length, tokens, capitals, first, pages, count, pages - copies, count - int(copy.sum()))

    def commonest(self, chosen: Array, most: int | None = None) -> Array:
        """The words that a mask chooses, by falling pages and then tokens."""
        index = np.flatnonzero(chosen)
        return index[np.lexsort((self.first[index], -self.tokens[index], -self.original_pages[index]))][:most]


def _page_word(part: Part, width: int) -> tuple[Part, sparse.csr_array]:
    return part, tally(part.shard.page_of_token(), part.word, (len(part.shard.offsets) - 1, width))
