"""The page table: each page's counts n_dk, as a dense row or as a list.

A list's entries are topic × 65536 + count, followed by at least one `EMPTY`. During a sweep an entry whose count falls
to zero stays until its place is needed. Between sweeps lists are sorted and have no such entries, so they follow from
the tokens' topics alone, and a run can be continued from those.
"""

from itertools import pairwise

import numpy as np
from numpy import uint64

from authorless.data.arrays import Array, offsets_of, rows_of, tally
from authorless.runtime.compiled import bare_kernel, inlined
from authorless.train.cpu.barrier import peek
from authorless.train.cpu.tables import EMPTY
from authorless.train.engine import Histogram
from authorless.train.lanes import LANES, padded
from authorless.train.vectors import prefetch

DENSE_TOPICS = 64  # up to here, a dense row is quicker to weigh than a list
MOST_LISTED_TOKENS = 0xFFFF
FILL_TOKENS = 1 << 17  # counted at a time


def is_dense(lengths: Array, topics: int) -> Array:
    """Which pages have a dense row: all if there are few topics, and else those too long for a list's counts."""
    return (topics <= DENSE_TOPICS) | (lengths > MOST_LISTED_TOKENS)


def page_starts(lengths: Array, topics: int) -> Array:
    """Where each page's counts start, followed by the size of the table."""
    list_room = np.maximum(np.minimum(lengths, topics) // LANES + 1, 2) * LANES
    return offsets_of(np.where(is_dense(lengths, topics), padded(topics), list_room) * (lengths > 0))


def fill(table: Array, starts: Array, lengths: Array, topic: Array, topics: int) -> None:
    """Write the counts of consecutive pages, given their tokens' topics."""
    offsets = offsets_of(lengths)
    edges = np.searchsorted(offsets, np.arange(0, len(topic), FILL_TOKENS))
    for first, end in pairwise([*edges, len(lengths)]):
        _fill_some(table, starts[first : end + 1], lengths[first:end], topic[offsets[first] : offsets[end]], topics)


def _fill_some(table: Array, starts: Array, lengths: Array, topic: Array, topics: int) -> None:
    dense = is_dense(lengths, topics)
    table[starts[0] : starts[-1]] = np.repeat(np.where(dense, 0, EMPTY).astype(np.uint32), np.diff(starts))
    counts = tally(np.repeat(np.arange(len(lengths), dtype=np.int32), lengths), topic, (len(lengths), topics))
    page, k = rows_of(counts), counts.indices
    place = np.where(dense[page], k, np.arange(counts.nnz) - counts.indptr[page])
    table[starts[page] + place] = np.where(dense[page], 0, k << 16) + counts.data


def histogram(table: Array, starts: Array, lengths: Array, topics: int) -> Histogram:
    """The histogram of the counts of consecutive pages."""
    cells = np.empty(np.minimum(lengths, topics).sum() + 1, np.int64)
    found, times = np.unique(cells[: _list_cells(table, starts, is_dense(lengths, topics), cells)], return_counts=True)
    return Histogram(found & 0xFFFF, found >> 16, times)


@bare_kernel
def _list_cells(table: Array, starts: Array, dense: Array, cells: Array) -> int:
    """Write count × 65536 + topic for each non-zero count, and give their number."""
    found = 0
    for page in range(len(dense)):
        for place, entry in enumerate(table[starts[page] : starts[page + 1]]):
            if dense[page]:
                cells[found] = np.int64(entry) << 16 | place
                found += entry > 0
            elif entry == EMPTY:
                break
            else:
                cells[found] = np.int64(entry & 0xFFFF) << 16 | entry >> 16
                found += 1
    return found


@inlined
def tidy(table: Array, list_starts: Array, stop: Array) -> None:
    """Sort each list by insertion, since most of it is in order, and drop its unused entries."""
    for page, start in enumerate(list_starts):
        if peek(stop):
            return
        ahead = list_starts[min(page + 4, len(list_starts) - 1)]
        prefetch(table, ahead)
        prefetch(table, ahead + LANES)
        read = end = start
        while table[uint64(read)] != EMPTY:
            entry = table[uint64(read)]
            table[uint64(read)] = EMPTY
            read += 1
            if entry & 0xFFFF:
                place = end
                while place > start and table[uint64(place - 1)] > entry:
                    table[uint64(place)] = table[uint64(place - 1)]
                    place -= 1
                table[uint64(place)] = entry
                end += 1
