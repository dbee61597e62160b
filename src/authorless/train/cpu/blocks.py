"""The blocks that one machine holds: those of consecutive page groups, with as many word groups at a time."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import numpy as np

from authorless.data.arrays import Array, offsets_of
from authorless.train.cpu import words
from authorless.train.cpu.barrier import barrier_for
from authorless.train.cpu.layout import GridLayout
from authorless.train.cpu.pages import PageLayout
from authorless.train.cpu.phases import MOST_STREAMS, BlockIndex, count_words, run_phases
from authorless.train.cpu.tables import LOOK_AHEAD, STREAM, Smoothing, Tables
from authorless.train.engine import Histogram
from authorless.train.lanes import LANES, aligned_zeros

SHORT_PAGE_TOKENS = 64
INSTANT_TOKENS = 1 << 16  # so few that the calling thread can sample them and still answer Ctrl-C


def size_in_bytes(lengths: Array, word_counts: Array, topics: int, grid: int) -> int:
    """What `Blocks` takes for a whole corpus: its tokens, its runs (twice while loading) and its two tables."""
    runs = grid * (1 - (1 - 1 / grid) ** word_counts).sum()
    layout = PageLayout.of(lengths, topics)
    word_table = words.row_sizes(word_counts).sum() * layout.width
    return int(6 * lengths.sum() + 16 * runs + layout.cell().itemsize * layout.starts(lengths)[-1] + word_table)


class Blocks:
    """The tokens and page counts of some page groups, and the threads that sample them.

    The word table has a slot for each page group. In phase p, the i-th group finds its words in slot i + p, counting
    round. So between phases only the first one's slot is exchanged, and only if other machines hold the other groups.
    """

    def __init__(self, layout: GridLayout, first_group: int, lengths: list[Array], threads: int) -> None:
        """Make room for page groups whose pages have these lengths. `load` each, and then call `finish_loading`."""
        self.layout, self.first_group, self.lengths = layout, first_group, lengths
        self.width, groups = layout.pages.width, len(lengths)
        self.token_edges = offsets_of(np.array([group.sum() for group in lengths]))
        self.page_edges = offsets_of(np.array([len(group) for group in lengths]))
        self.page_starts = layout.pages.starts(np.concatenate(lengths))
        self.page = np.zeros(self.token_edges[-1] + LOOK_AHEAD, np.uint32)
        self.topic = np.zeros(self.token_edges[-1], np.uint16)
        self.page_topic = aligned_zeros(self.page_starts[-1], layout.pages.cell)
        self.slots = aligned_zeros(groups * layout.words.rows * self.width, np.uint8).reshape(groups, -1)
        self.runs: dict[int, tuple[Array, Array, Array, Array]] = {}

        self.threads = 1 if len(self.topic) <= INSTANT_TOKENS else min(threads, groups)
        self.scratch = [
            (aligned_zeros(MOST_STREAMS, STREAM), aligned_zeros(self.width + 2 * LANES, np.float32))
            for _ in range(self.threads)
        ]
        self.changes = aligned_zeros(self.threads * self.width, np.int64).reshape(self.threads, -1)
        self.barrier = barrier_for(self.threads)
        self.pool = ThreadPoolExecutor(self.threads)

    def load(self, group: int, word: Array, topic: Array) -> Array:
        """Take in one page group's tokens, in corpus order. Returns how many each topic has."""
        layout, lengths, starts = self.layout, self.lengths[group], self._starts(group)
        layout.pages.fill(self.page_topic, starts, lengths, topic)
        by_word, span = layout.by_word(word, lengths, topic), self._span(group)
        self.topic[span] = by_word.data
        places = starts[:-1] // LANES * 2 + layout.pages.is_dense(lengths)
        self.page[span] = places.astype(np.uint32)[by_word.indices]
        counts, edges = np.diff(by_word.indptr), layout.words.edges
        present = np.flatnonzero(counts)
        first_tokens, run_edges = span.start + by_word.indptr[edges[:-1]].astype(np.int64), present.searchsorted(edges)
        self.runs[group] = layout.words.row[present], counts[present].astype(np.uint32), first_tokens, run_edges
        return np.bincount(topic, minlength=self.width)

    def finish_loading(self) -> None:
        """Join what was loaded into the kernels' arguments."""
        groups, grid = len(self.lengths), self.layout.grid
        rows, counts, first_tokens, run_edges = zip(*map(self.runs.pop, range(groups)), strict=True)
        run_word, run_length = np.concatenate([*rows, np.zeros(1, np.uint32)]), np.concatenate(counts)
        words.add_pseudo_counts(self.slots, self.first_group, self.layout.words, self.layout.keywords, self.width)
        table = self.slots.reshape(-1)
        lengths = np.concatenate(self.lengths)
        long_lists = bool(4 * lengths[lengths > SHORT_PAGE_TOKENS].sum() > lengths.sum())
        self.tables = Tables(
            page=self.page,
            topic=self.topic,
            run_word=run_word,
            run_length=run_length,
            page_rows=self.page_topic,
            page_lists=self.page_topic.view(np.uint32),
            narrow=table,
            wide=table.view(np.uint32),
            long_lists=long_lists,
            dense_vectors=(0,) * (self.width // LANES if self.layout.pages.all_dense else 0),
        )

        group, phase = np.ogrid[:groups, :grid]
        word_group = (self.first_group + group + phase) % grid
        runs = np.array(run_edges) + offsets_of(np.array([len(part) for part in rows]))[:-1, None]
        has_list = (lengths > 0) & ~self.layout.pages.is_dense(lengths)
        self.plan = BlockIndex(
            first_token=np.array(first_tokens)[group, word_group],
            runs=np.stack([runs[group, word_group], runs[group, word_group + 1]], axis=-1),
            word_base=(group + phase) % groups * self.slots.shape[1],
            first_list=offsets_of(has_list)[self.page_edges],
            list_starts=self.page_starts[:-1][has_list],
        )

    def count_words(self, phase: int) -> None:
        """Add the blocks of one phase to the word groups in the slots."""
        count_words(phase, self.width, self.plan, self.tables)

    def sampler(self, sweep: int, alpha: Array, beta: float) -> Callable[[int, int, Array], None]:
        """The function that samples a range of this sweep's phases, and brings the totals n_k up to date."""
        beta_sum = np.float32(beta * len(self.layout.words.position))
        priors = Smoothing(aligned_zeros(self.width, np.float32), np.float32(beta), beta_sum, len(alpha))
        priors.alpha[: len(alpha)] = alpha
        # A token's random numbers follow from its page group and its place there, whichever machine holds it.
        keys = np.random.PCG64([self.layout.seed, sweep]).random_raw(self.layout.grid)[self.first_group :]
        return partial(self._sample, priors, keys[: len(self.lengths)] - self.token_edges[:-1].astype(np.uint64))

    def _sample(self, priors: Smoothing, keys: Array, first: int, end: int, totals: Array) -> None:
        shared = self.plan, self.tables, priors, keys, totals, self.changes, self.barrier
        parts = [partial(run_phases, thread, (first, end), *own, *shared) for thread, own in enumerate(self.scratch)]
        if len(self.topic) <= INSTANT_TOKENS:
            parts[0]()
            return
        for running in [self.pool.submit(part) for part in parts]:
            # A wait without a limit would not notice Ctrl-C on Windows.
            while not wait([running], timeout=0.1).done:
                pass
            running.result()

    def histograms(self) -> tuple[Histogram, Histogram]:
        """Of n_dk and of n_kw, between sweeps."""
        of_pages, of_words = zip(*self.pool.map(self._histograms, range(len(self.lengths))), strict=True)
        return Histogram.merged(of_pages), Histogram.merged(of_words)

    def _histograms(self, group: int) -> tuple[Histogram, Histogram]:
        return (
            self.layout.pages.histogram(self.page_topic, self._starts(group), self.lengths[group]),
            words.histogram(self.slots[group], self.layout.words.wide_rows[self.first_group + group] * self.width),
        )

    def topics_of(self, group: int) -> Array:
        """One page group's topics, sorted by word."""
        return self.topic[self._span(group)]

    def close(self) -> None:
        """Stop the threads, even in the middle of a sweep."""
        self.barrier.stop[0] = 1
        self.pool.shutdown(cancel_futures=True)

    def _span(self, group: int) -> slice:
        return slice(self.token_edges[group], self.token_edges[group + 1])

    def _starts(self, group: int) -> Array:
        return self.page_starts[self.page_edges[group] : self.page_edges[group + 1] + 1]
