"""Has training run long enough?"""

from collections.abc import Sequence

import numpy as np

CLIMBING = 0.01  # nats per token in 100 sweeps
_LEAST_POINTS = 5


def still_climbing(trace: Sequence[tuple[int, float]]) -> bool | None:
    """Whether the log likelihood rises over the last quarter of a trace; None if it is too short to tell.

    The slope of a straight line through those points must exceed `CLIMBING`, and twice its own standard error: the
    trace of a small corpus is noisy.

    >>> [still_climbing([(n, -9 + slope * n) for n in range(10, 500, 10)]) for slope in (0.001, 0.00001)]
    [True, False]
    """
    if len(trace) < _LEAST_POINTS:
        return None
    sweep, value = np.array(trace[-max(len(trace) // 4, _LEAST_POINTS) :]).T
    (slope, _), covariance = np.polyfit(sweep - sweep.mean(), value, 1, cov=True)
    return bool(slope > max(CLIMBING / 100, 2 * np.sqrt(covariance[0, 0])))
