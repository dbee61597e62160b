"""Arrays in whole vectors and cache lines, as the kernels for training and for new text read them."""

import numpy as np
from numpy.typing import DTypeLike

from authorless.data.arrays import Array

LANES = 16  # 32-bit numbers in a vector
LINE_BYTES = 64


def padded(topics: int) -> int:
    """The number of topics, rounded up to whole vectors."""
    return -(-topics // LANES) * LANES


def aligned_zeros(size: int, dtype: DTypeLike) -> Array:
    """An array that starts on a cache line, so that no vector straddles two."""
    length = size * np.dtype(dtype).itemsize
    memory = np.zeros(length + LINE_BYTES, np.uint8)
    return memory[-memory.ctypes.data % LINE_BYTES :][:length].view(dtype)
