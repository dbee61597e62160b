"""The page table: each page's counts n_dk, as a dense row or as a list.

A list's entries are topic × 65536 + count, followed by at least one `EMPTY`. During a sweep an entry whose count falls
to zero stays until its place is needed. Between sweeps lists are sorted and have no such entries, so they follow from
the tokens' topics alone, and a run can be continued from those.
"""

from dataclasses import dataclass

import numpy as np
from numpy import int64, uint64

from authorless.data.arrays import Array, offsets_of
from authorless.runtime.compiled import bare_kernel, inlined
from authorless.train.cpu.barrier import peek
from authorless.train.cpu.tables import EMPTY
from authorless.train.engine import Histogram
from authorless.train.lanes import LANES, padded
from authorless.train.vectors import prefetch

DENSE_STEP = 64  # dense rows come in few widths, as the sampler is compiled for each
MOST_DENSE_TOPICS = 256
DENSE_TOPICS_PER_TOKEN = 3
MOST_LISTED_TOKENS = 0xFFFF
SMALL_COUNTS = 64


@dataclass(frozen=True)
class PageLayout:
    """How a corpus's pages keep their counts. The draws depend on it, so it follows from the corpus and K alone.

    Attributes:
        width: the topics in a dense row, those that fill it up included.
        all_dense: whether every page has a dense row. Otherwise only those too long for a list's counts do.
        cell: the type of the table's entries.
    """

    topics: int
    width: int
    all_dense: bool
    cell: type[np.uint16 | np.uint32]

    @classmethod
    def of(cls, lengths: Array, topics: int) -> "PageLayout":
        """Dense rows where they are quicker to weigh than lists: for few topics, or some more on longer pages."""
        width, mean_length = -(-topics // DENSE_STEP) * DENSE_STEP, lengths.sum() / max(np.count_nonzero(lengths), 1)
        if width > min(max(DENSE_TOPICS_PER_TOKEN * mean_length, DENSE_STEP), MOST_DENSE_TOPICS):
            return cls(topics, padded(topics), False, np.uint32)
        return cls(topics, width, True, np.uint32 if lengths.max(initial=0) > MOST_LISTED_TOKENS else np.uint16)

    @property
    def toy_length(self) -> int:
        """A short length of pages that, doubled, gets this layout, and with it the same kernels."""
        return 1 if not self.all_dense else self.width if self.cell == np.uint16 else MOST_LISTED_TOKENS

    def is_dense(self, lengths: Array) -> Array:
        """Which pages have a dense row."""
        return self.all_dense | (lengths > MOST_LISTED_TOKENS)

    def starts(self, lengths: Array) -> Array:
        """Where each page's counts start, followed by the size of the table."""
        list_room = np.maximum(np.minimum(lengths, self.topics) // LANES + 1, 2) * LANES
        return offsets_of(np.where(self.is_dense(lengths), self.width, list_room) * (lengths > 0))

    def fill(self, table: Array, starts: Array, lengths: Array, topic: Array) -> None:
        """Write the counts of consecutive pages, given their tokens' topics."""
        _fill(table, starts, offsets_of(lengths), self.is_dense(lengths), topic, np.zeros(self.topics, np.uint32))

    def histogram(self, table: Array, starts: Array, lengths: Array) -> Histogram:
        """The histogram of the counts of consecutive pages."""
        small, large = np.zeros((SMALL_COUNTS, self.width), np.int64), np.empty(lengths.sum() // SMALL_COUNTS, np.int64)
        large = large[: _tally(table, starts, self.is_dense(lengths), small, large)]
        count, topic = np.nonzero(small[1:])
        times = np.r_[small[count + 1, topic], np.ones_like(large)]
        return Histogram(np.r_[topic, large & 0xFFFF], np.r_[count + 1, large >> 16], times)


@bare_kernel
def _fill(table: Array, starts: Array, offsets: Array, dense: Array, topic: Array, counts: Array) -> None:
    """`counts` is scratch space, which holds zeros between pages."""
    for page in range(len(dense)):
        row, tokens = table[starts[page] : starts[page + 1]], topic[offsets[page] : offsets[page + 1]]
        if dense[page]:
            for k in tokens:
                row[k] += 1
            continue
        for k in tokens:
            counts[k] += 1
        end, is_short = 0, len(tokens) ** 2 < 8 * len(counts)  # so that sorting is quicker than trying every topic
        for i in range(len(tokens) if is_short else len(counts)):
            k = int64(tokens[i]) if is_short else i
            if counts[k]:
                _insert(row, 0, end, int64(k) << 16 | int64(counts[k]))
                counts[k], end = 0, end + 1
        for place in range(end, len(row)):
            row[place] = EMPTY


@bare_kernel
def _tally(table: Array, starts: Array, dense: Array, small: Array, large: Array) -> int:
    """Count cells in `small[count, topic]`. List the rest in `large`, as count × 65536 + topic, and say how many."""
    found = 0
    for page in range(len(dense)):
        for place, entry in enumerate(table[starts[page] : starts[page + 1]]):
            if not dense[page] and entry == EMPTY:
                break
            count, topic = (int64(entry), place) if dense[page] else (int64(entry) & 0xFFFF, int64(entry) >> 16)
            if count < len(small):
                small[uint64(count), uint64(topic)] += 1
            else:
                large[found] = count << 16 | topic
                found += 1
    return found


@inlined
def _insert(table: Array, start: int, end: int, entry: int) -> None:
    """Add an entry to the sorted ones from `start` up to `end`."""
    while end > start and table[uint64(end - 1)] > entry:
        table[uint64(end)] = table[uint64(end - 1)]
        end -= 1
    table[uint64(end)] = entry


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
                _insert(table, start, end, int64(entry))
                end += 1
