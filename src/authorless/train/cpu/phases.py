"""A thread's part in a sweep.

In phase p, page group g meets word group g + p, so no two blocks share a page or a word.
"""

from typing import NamedTuple

import numpy as np

from authorless.data.arrays import Array
from authorless.runtime.compiled import bare_kernel, inlined
from authorless.train.cpu.barrier import Barrier, arrive, leave, peek
from authorless.train.cpu.gibbs import Stream, sample
from authorless.train.cpu.pages import tidy
from authorless.train.cpu.tables import Smoothing, Tables

MOST_STREAMS = 4


class BlockIndex(NamedTuple):
    """The blocks of the page groups on one machine. Each array has an entry, or a row, for each group."""

    first_token: Array  # of each of its blocks, by phase
    runs: Array  # the first run of each, and the run after its last
    word_base: Array  # where each one's words are in the word table
    first_list: Array  # in `list_starts`, and one more entry for the end
    list_starts: Array  # not by group: where each page's list starts


@bare_kernel
def run_phases(
    thread: int,
    phases: tuple[int, int],
    streams: Array,
    sums: Array,
    plan: BlockIndex,
    tables: Tables,
    priors: Smoothing,
    keys: Array,
    totals: Array,
    changes: Array,
    barrier: Barrier,
) -> None:
    """Sample this thread's page groups in a range of phases.

    Each block sees n_k as `totals` had it when the phase began, with its own changes. These are gathered in the
    thread's row of `changes`, and added to `totals` between phases.
    """
    (groups, grid), threads, width = plan.first_token.shape, len(changes), len(totals)
    first, end = thread * groups // threads, (thread + 1) * groups // threads
    batches = -(-(end - first) // MOST_STREAMS)
    for phase in range(phases[0], phases[1]):
        for batch in range(batches):
            low, high = first + batch * (end - first) // batches, first + (batch + 1) * (end - first) // batches
            for group in range(low, high):
                _start_block(streams[group - low], plan, group, phase, keys[group], totals, priors)
            sample(streams[: high - low], sums, tables, priors, barrier.stop)
            for group in range(low, high):
                for k in range(width):
                    changes[thread, k] += streams[group - low].totals[k] - totals[k]
        if peek(barrier.stop):
            return
        if phase == grid - 1:
            tidy(tables.page_lists, plan.list_starts[plan.first_list[first] : plan.first_list[end]], barrier.stop)
        last = arrive(barrier)
        if last:
            for other in range(threads):
                for k in range(width):
                    totals[k] += changes[other, k]
                    changes[other, k] = 0
        leave(barrier, thread, last)


@inlined
def _start_block(
    stream: Stream, plan: BlockIndex, group: int, phase: int, key: int, totals: Array, priors: Smoothing
) -> None:
    stream.token = stream.run_end = plan.first_token[group, phase]
    stream.next_run, stream.last_run = plan.runs[group, phase, 0], plan.runs[group, phase, 1]
    stream.live = False
    stream.word_base, stream.key = plan.word_base[group, phase], key
    for k in range(len(totals)):
        stream.totals[k] = totals[k]
        stream.inverse[k] = np.float32(1) / (np.float32(totals[k]) + priors.beta_sum)


@bare_kernel
def count_words(phase: int, width: int, plan: BlockIndex, tables: Tables) -> None:
    """Add the tokens of one phase's blocks to the word table."""
    for group in range(len(plan.runs)):
        token = plan.first_token[group, phase]
        for run in range(plan.runs[group, phase, 0], plan.runs[group, phase, 1]):
            at = plan.word_base[group, phase] + (tables.run_word[run] >> 1) * width
            for topic in tables.topic[token : token + tables.run_length[run]]:
                if tables.run_word[run] & 1:
                    tables.narrow[at + topic] += 1
                else:
                    tables.wide[(at >> 2) + topic] += 1
            token += tables.run_length[run]
