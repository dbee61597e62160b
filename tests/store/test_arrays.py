import sys
from unittest import mock

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from authorless.data import arrays


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's count of mapped pages")
def test_a_large_array_leaves_memory_when_the_next_is_made_and_keeps_its_contents(monkeypatch):
    monkeypatch.setattr(arrays, "IN_MEMORY_BYTES", 1000)
    first = arrays.allocate(5_000_000, np.uint32)
    assert not first.any()
    first[:] = np.arange(len(first))
    held = psutil.Process().memory_info().shared
    arrays.allocate(1000, np.uint32)
    assert psutil.Process().memory_info().shared < held - 0.9 * first.nbytes
    assert np.array_equal(first, np.arange(len(first)))


@given(st.lists(st.lists(st.integers(0, 3), min_size=5, max_size=5), min_size=1, max_size=6), st.integers(1, 9))
def test_ranks_do_not_depend_on_how_many_entries_are_sorted_at_once(rows, at_once):
    entries = [[(-value, -column) for column, value in enumerate(row) if value] for row in rows]
    table = sparse.csr_array(np.array(rows))
    with mock.patch.object(arrays, "_SORTED_AT_ONCE", at_once):
        ranks = arrays.ranks_in_rows(table, ties=-table.indices)
    assert ranks.tolist() == [sorted(row).index(entry) for row in entries for entry in row]
