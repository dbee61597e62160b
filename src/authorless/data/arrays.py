"""Arrays with an entry for each token: where they live, and how they are counted."""

import mmap
import sys
import tempfile
import weakref
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

Array = NDArray[Any]

IN_MEMORY_BYTES = 1 << 25
_SORTED_AT_ONCE = 1 << 14

_mappings: weakref.WeakValueDictionary[int, mmap.mmap] = weakref.WeakValueDictionary()


def allocate(size: int, dtype: DTypeLike) -> Array:
    """A zeroed array. A large one is backed by a temporary file, so that memory does not bound the corpus."""
    if size * np.dtype(dtype).itemsize <= IN_MEMORY_BYTES:
        return np.zeros(size, dtype)
    release_mapped()  # a new array starts a new stage, which needs few of the earlier ones
    with tempfile.TemporaryFile() as file:
        # Writing, unlike seeking, claims the space: a full disk is then an OSError here, not a crash later.
        total = size * np.dtype(dtype).itemsize
        zeros = memoryview(bytes(1 << 22))
        for start in range(0, total, len(zeros)):
            file.write(zeros[: total - start])
        file.flush()
        return releasable(np.memmap(file, dtype, "r+", shape=(size,)))


def joined(parts: Iterable[Array], size: int, dtype: DTypeLike) -> Array:
    """Consecutive parts as one array from `allocate`. They are never all held."""
    whole, end = allocate(size, dtype), 0
    for part in parts:
        start, end = end, end + len(part)
        whole[start:end] = part
    return whole


def releasable(mapped: np.memmap[Any, Any]) -> Array:
    """A file's array as a plain one, which `release_mapped` applies to."""
    if isinstance(mapped.base, mmap.mmap):
        _mappings[id(mapped.base)] = mapped.base
    return np.asarray(mapped)


def release_mapped() -> None:
    """Hand the memory of file-backed arrays to the system's cache. They keep their contents, and come back on use."""
    if sys.platform != "win32":
        for reference in _mappings.valuerefs():
            if (mapping := reference()) is not None:
                mapping.madvise(mmap.MADV_DONTNEED)


def offsets_of(lengths: Array) -> Array:
    """Where each of some consecutive runs starts, followed by their total length."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def run_of_entry(offsets: Array) -> Array:
    """For each entry of some consecutive runs, the number of its run."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def counts_in_runs(chosen: Array, offsets: Array) -> Array:
    """How many entries a mask chooses in each of some consecutive runs."""
    return np.diff(np.searchsorted(np.flatnonzero(chosen), offsets))


def positions(values: pl.Series, among: pl.Series) -> Array:
    """The index of each value in a series of distinct ones, or −1."""
    index = pl.DataFrame({"value": among, "index": np.arange(len(among), dtype=np.int32)})
    found = values.cast(among.dtype).to_frame("value").join(index, on="value", how="left", maintain_order="left")
    return found["index"].fill_null(-1).to_numpy()


def tally(rows: Array, columns: Array, shape: tuple[int, int]) -> sparse.csr_array:
    """Count each (row, column) pair. Pairs with a negative row are left out."""
    keys = rows.astype(np.int64) * shape[1]
    keys += columns
    keys, counts = np.unique(keys, return_counts=True)
    starts = np.searchsorted(keys, np.arange(shape[0] + 1) * shape[1])
    first = starts[0]
    column = (keys[first:] % max(shape[1], 1)).astype(np.int32)
    return sparse.csr_array((counts[first:], column, (starts - first).astype(np.int32)), shape=shape)


def total(parts: Iterable[sparse.csr_array]) -> sparse.csr_array:
    """The sum of sparse tables. Those of like size are added first, so many parts cost n log n, not n²."""
    stack: list[sparse.csr_array] = []
    for part in parts:
        while stack and stack[-1].nnz <= 2 * part.nnz:
            part = stack.pop() + part
        stack.append(part)
    release_mapped()  # the parts mostly come from a pass over the tokens, and the next pass reads other arrays
    return sum(reversed(stack[:-1]), stack[-1])


def rows_of(table: sparse.csr_array) -> Array:
    """The row of each stored entry of a sparse table."""
    return run_of_entry(table.indptr)


def with_entries(table: sparse.csr_array, values: Array) -> sparse.csr_array:
    """A sparse table of the same pattern, with other values in its stored entries."""
    return sparse.csr_array((values, table.indices, table.indptr), shape=table.shape)


def ranks_in_rows(table: sparse.csr_array, ties: Array | None = None) -> Array:
    """Each stored entry's rank in its row, from 0 for the largest. Ties go to the lower of `ties`, or the first."""
    rows, ranks = rows_of(table), np.empty(table.nnz, np.int64)
    # A few whole rows at a time, so that the sort stays in the processor's cache.
    for start, stop in pairwise([*np.unique(table.indptr[rows[::_SORTED_AT_ONCE]]), table.nnz]):
        keys = -table.data[start:stop], rows[start:stop]
        order = np.lexsort(keys if ties is None else (ties[start:stop], *keys))
        ranks[start + order] = np.arange(start, stop) - table.indptr[rows[start:stop]]
    return ranks


def look_up(table: sparse.csr_array, rows: Array, columns: Array) -> Array:
    """The entries at some (row, column) pairs of a sparse table; zero where either is negative."""
    found = np.zeros(len(rows), table.dtype)
    if (known := (rows >= 0) & (columns >= 0)).any():
        found[known] = table[rows[known], columns[known]]
    return found


def uniforms(seed: int, stream: int, start: int, count: int) -> Array:
    """Entries `start` to `start + count` of a seeded random sequence: the same however the work is cut up."""
    return np.random.Generator(np.random.PCG64([seed, stream]).advance(int(start))).random(count)
