"""The word table: a dense row of counts n_kw for each word, group by group.

Most words are rare, and their rows are most of what a sweep reads. So a word with under 256 tokens has a narrow row, of
single bytes, and the others a wide one, of four bytes a count.
"""

import heapq
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from authorless.data.arrays import Array, offsets_of, rows_of
from authorless.runtime.compiled import bare_kernel
from authorless.train.engine import Histogram

NARROW_TOKENS = 255
WEIGHED_WORDS_PER_GROUP = 64


@dataclass(frozen=True)
class WordLayout:
    """Words in the order that they are sampled in: by group, and within a group from the commonest.

    Attributes:
        position: each word's place in that order.
        edges: where each group starts in it, followed by the number of words.
        row: by position, 2 × the row within the group, + 1 if it is narrow. A wide row counts as four.
        wide_rows: for each group, how many rows its wide words take up. They come first.
        rows: how many rows any group needs at most.
    """

    position: Array
    edges: Array
    row: Array
    wide_rows: Array
    rows: int

    @classmethod
    def of(cls, word_counts: Array, grid: int, pseudo_counts: Array) -> "WordLayout":
        """Deal the words into groups that are alike in their numbers of tokens and of words."""
        by_count = np.argsort(-(word_counts + pseudo_counts), kind="stable")  # wide rows must come first
        group = _deal(word_counts[by_count], grid)
        order, edges = by_count[np.argsort(group, kind="stable")], offsets_of(np.bincount(group, minlength=grid))
        sizes = row_sizes((word_counts + pseudo_counts)[order])
        narrow, starts = sizes == 1, offsets_of(sizes)
        row = starts[:-1] - np.repeat(starts[edges[:-1]], np.diff(edges))
        wide_rows = 4 * np.diff(offsets_of(~narrow)[edges])
        position = np.argsort(order).astype(np.int32)
        return cls(position, edges, (2 * row + narrow).astype(np.uint32), wide_rows, int(np.diff(starts[edges]).max()))


def row_sizes(word_counts: Array) -> Array:
    """The bytes that each word takes for a count."""
    return np.where(word_counts <= NARROW_TOKENS, 1, 4)


def _deal(counts: Array, grid: int) -> Array:
    """Each common word goes to the group with the fewest tokens so far, and the rest go round in turn."""
    group = np.arange(len(counts)) % grid
    loads = [(0, number) for number in range(grid)]
    for rank, count in enumerate(counts[: WEIGHED_WORDS_PER_GROUP * grid].tolist()):
        load, group[rank] = loads[0]
        heapq.heapreplace(loads, (load + count, loads[0][1]))
    return group


def add_pseudo_counts(
    slots: Array, first_group: int, words: WordLayout, keywords: sparse.csr_array, width: int
) -> None:
    """Add s_kw to the word groups from `first_group` on, which lie in the slots in their order."""
    position = words.position[keywords.indices]
    slot = np.searchsorted(words.edges, position, side="right") - 1 - first_group
    here, row, topic = (slot >= 0) & (slot < len(slots)), words.row[position].astype(np.int64), rows_of(keywords)
    for table, chosen in ((slots, here & (row % 2 == 1)), (slots.view(np.uint32), here & (row % 2 == 0))):
        cell = row[chosen] // 2 * width // table.itemsize + topic[chosen]
        table[slot[chosen], cell] += keywords.data[chosen].astype(table.dtype)


def histogram(group_table: Array, wide_bytes: int) -> Histogram:
    """The histogram of one group's counts."""
    wide, narrow = group_table[:wide_bytes].view(np.uint32), np.zeros(NARROW_TOKENS + 1, np.int64)
    count, times = np.unique(wide[wide > 0], return_counts=True)
    _count_bytes(group_table[wide_bytes:].view(np.uint64), narrow)
    small = np.flatnonzero(narrow[1:]) + 1
    return Histogram(np.zeros(len(count) + len(small), np.int64), np.r_[count, small], np.r_[times, narrow[small]])


@bare_kernel
def _count_bytes(eights: Array, times: Array) -> None:
    """Count each value of a byte, taking them eight at a time, since nearly all are zero."""
    for eight in eights:
        if eight:
            for shift in range(0, 64, 8):
                times[eight >> np.uint64(shift) & np.uint64(0xFF)] += 1
