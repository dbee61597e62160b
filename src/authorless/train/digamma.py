"""Differences of the digamma function ψ, from the four basic operations alone.

Libraries' logarithms differ in the last bit from one processor to another. That would change the priors, and then
the topics that a seed gives.
"""

import math

import numpy as np

from authorless.data.arrays import Array
from authorless.runtime.compiled import kernel

EXACT_TERMS = 12


@kernel
def _log(x: float) -> float:
    """ln x = e ln 2 + 2 artanh((m − 1) / (m + 1)), for x = m 2^e with m near 1."""
    exponent = math.frexp(x * math.sqrt(2.0))[1] - 1
    mantissa = math.ldexp(x, -exponent)
    ratio, series = (mantissa - 1) / (mantissa + 1), 0.0
    for odd in range(21, 0, -2):
        series = series * ratio * ratio + 1 / odd
    return exponent * 0.6931471805599453 + 2 * ratio * series


@kernel
def _tail(x: float) -> float:
    """ln x − ψ(x), by its asymptotic series, for x ≥ `EXACT_TERMS`."""
    y = 1 / (x * x)
    return 0.5 / x + y * (1 / 12 - y * (1 / 120 - y * (1 / 252 - y * (1 / 240 - y / 132))))


@kernel
def add_gains(sums: Array, prior: Array, topic: Array, count: Array, times: Array) -> None:
    """Add times · (ψ(prior[k] + count) − ψ(prior[k])) to sums[k], for each entry of a histogram in turn."""
    for i in range(len(count)):
        start, gain = prior[topic[i]], 0.0
        for n in range(min(count[i], EXACT_TERMS)):
            gain += 1 / (start + n)
        if count[i] > EXACT_TERMS:
            low, high = start + EXACT_TERMS, start + count[i]
            gain += _log(high / low) + _tail(low) - _tail(high)
        sums[topic[i]] += np.float64(times[i]) * gain
