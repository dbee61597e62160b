"""Collocations: pairs of words that are joined into one, such as `new_york`."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from scipy import sparse

from authorless.data.arrays import Array, look_up, positions, rows_of, run_of_entry, tally, total
from authorless.runtime import parallel

LEAST_NPMI = 0.5
COMMON_SHARE = 0.001  # of all tokens; in books, the words that are on a quarter of the pages


def find_phrases(
    parts: Iterable[tuple[Array, Array, Array, Array]],
    words: pl.Series,
    tokens: Array,
    eligible: Array,
    least_pages: int,
    size: int,
) -> tuple[tuple[str, str], ...]:
    """The pairs of eligible words that stand together on enough pages, and far more often than chance; strongest first.

    NPMI = log(P(a b) / (P(a) P(b))) / −log P(a b) is 0 for independent words, and 1 for words that are never apart.
    A pair with a common word must also hold half the tokens of its rarer word: `new_york` does, `more_than` does not.
    `parts` yields the `offsets`, `word` and `follows` of a `PageTokens`, and its words' numbers. `tokens` counts each
    word, and `size` all tokens, function words included.
    """
    candidates = np.flatnonzero(eligible)
    index = np.where(eligible, np.cumsum(eligible) - 1, -1).astype(np.int32)
    calls = ((offsets, word, follows, index[numbers], len(candidates)) for offsets, word, follows, numbers in parts)
    pairs = total(parallel.each(_count_pairs, calls))
    frequent = pairs.data.imag >= least_pages
    first, second = candidates[rows_of(pairs)[frequent]], candidates[pairs.indices[frequent]]
    together, apart = pairs.data.real[frequent] / size, tokens[np.stack([first, second])] / size
    npmi = np.log(together / apart.prod(axis=0)) / -np.log(together)
    bound = (apart.max(axis=0) <= COMMON_SHARE) | (together >= apart.min(axis=0) / 2)
    table = pl.DataFrame({"first": words.gather(first), "second": words.gather(second), "npmi": npmi})
    chosen = table.filter(bound & (npmi >= LEAST_NPMI)).sort(-pl.col("npmi"), "first", "second")
    return tuple(chosen.drop("npmi").iter_rows())


def _count_pairs(offsets: Array, word: Array, follows: Array, index: Array, width: int) -> sparse.csr_array:
    """Each pair's tokens, as the real part, and its pages, as the imaginary part: one table is summed, not two."""
    word = index[word]
    first, second = word[:-1], word[1:]
    at = np.flatnonzero(follows[1:] & (first >= 0) & (second >= 0) & (first != second))
    pairs = pl.DataFrame({"page": run_of_entry(offsets)[at], "first": first[at], "second": second[at]})
    tokens, pages = (
        tally(t["first"].to_numpy(), t["second"].to_numpy(), (width, width)) for t in (pairs, pairs.unique())
    )
    return tokens + 1j * pages


class Phrases:
    """Joins pairs in tokens of some words. `words` is then those, followed by the phrases that are new."""

    def __init__(self, pairs: Sequence[Sequence[str]], words: pl.Series) -> None:
        halves = [pl.Series([pair[side] for pair in pairs], dtype=pl.String) for side in (0, 1)]
        first, second = (positions(half, words) for half in halves)
        names = halves[0] + "_" + halves[1]
        self.words = pl.concat([words, names]).unique(maintain_order=True)
        self._name = positions(names, self.words)
        present = np.flatnonzero((first >= 0) & (second >= 0))
        self._rank = sparse.csr_array((present + 1, (first[present], second[present])), (len(words), len(words)))
        self._opens = np.diff(self._rank.indptr) > 0

    def join(self, word: Array, follows: Array) -> tuple[Array, Array]:
        """The tokens with each phrase in the place of its first word, and a mask that leaves out its second.

        Where two pairs overlap, the stronger is joined.
        """
        at = np.flatnonzero(follows[1:] & self._opens[word[:-1]])
        rank = look_up(self._rank, word[at].astype(np.int64), word[at + 1].astype(np.int64))
        at, rank = at[rank > 0], rank[rank > 0]
        word, kept, taken = word.copy(), np.ones(len(word), bool), np.zeros(len(word), bool)
        while len(at):
            overlaps, wins = np.diff(at) == 1, np.ones(len(at), bool)
            wins[1:] &= ~overlaps | (rank[1:] < rank[:-1])
            wins[:-1] &= ~overlaps | (rank[:-1] <= rank[1:])
            word[at[wins]], kept[at[wins] + 1] = self._name[rank[wins] - 1], False
            taken[at[wins]] = taken[at[wins] + 1] = True
            free = ~taken[at] & ~taken[at + 1]
            at, rank = at[free], rank[free]
        return word, kept
