"""Random numbers and weighted draws, for kernels."""

import numpy as np
from numpy import float32, uint64

from authorless.data.arrays import Array
from authorless.runtime.compiled import inlined
from authorless.train.lanes import LANES
from authorless.train.vectors import Vector, choose_lane, either

Uniforms = tuple[float32, float32]

NOTHING = -1


@inlined
def two_uniforms(counter: uint64) -> Uniforms:
    """Two random numbers in [0, 1), as a hash of a counter, so that no generator's state has to be kept."""
    bits = counter * uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> uint64(32)) * uint64(0xD6E8FEB86659FD93)
    bits = (bits ^ bits >> uint64(32)) * uint64(0xD6E8FEB86659FD93)
    scale = float32(2.0**-24)
    return float32(np.int32(bits >> uint64(40))) * scale, float32(np.int32(bits & uint64(0xFFFFFF))) * scale


@inlined
def choose(mass: Vector, sums: Array, size: int, uniforms: Uniforms) -> int:
    """Draw a lane by its whole mass, and then a row by bisecting that lane's running sums.

    `sums[:size]` holds the weights, added up row after row, and `mass` is its last row. Rounding may give `NOTHING`,
    or a place of weight zero.
    """
    lane = choose_lane(mass, 0, uniforms[0])
    place, rows = lane % LANES, size // LANES
    target = uniforms[1] * sums[uint64(size - LANES + place)]
    while rows > 1:
        half = rows >> 1
        place = either(sums[uint64(place + (half - 1) * LANES)] <= target, place + half * LANES, place)
        rows -= half
    return either(lane < LANES, place, NOTHING)
