"""Word groups as they travel between workers: a bit for each 32-bit cell, and then the cells that are not zero."""

import numpy as np

from authorless.data.arrays import Array
from authorless.runtime.compiled import bare_kernel


def pack(slot: Array) -> tuple[bytes, bytes]:
    """The bits and the cells of a slot of the word table."""
    cells = slot.view(np.uint32)
    used = cells != 0
    values = np.empty(np.count_nonzero(used) + 1, np.uint32)
    _squeeze(cells, values)
    return np.packbits(used).tobytes(), values.tobytes()


def unpack(bits: bytes, values: bytes, slot: Array) -> None:
    """Fill a slot with what `pack` made of one."""
    _expand(np.unpackbits(np.frombuffer(bits, np.uint8)), np.frombuffer(values, np.uint32), slot.view(np.uint32))


# Neither loop has a branch to guess at. For that, both reach one place beyond the last value.
@bare_kernel
def _squeeze(cells: Array, values: Array) -> None:
    count = np.uint64(0)
    for cell in cells:
        values[count] = cell
        count += np.uint64(cell != 0)


@bare_kernel
def _expand(used: Array, values: Array, cells: Array) -> None:
    count = np.uint64(0)
    for place in range(len(cells)):
        cells[place] = values[count] * used[place]
        count += used[place]
