"""Call a function with the real GPU engine and kernels running in Numba's CUDA simulator.

The simulator is chosen when `numba.cuda` is first imported, so this runs as a process of its own:
`python simulated_gpu.py CALL RESULT`, where CALL holds a pickled `(phases, function, arguments, keywords)`.
"""

import copy
import os
import pickle
import sys
import threading
import warnings
from pathlib import Path

os.environ["NUMBA_ENABLE_CUDASIM"] = "1"

from numba.cuda.simulator.kernel import BlockThread, FakeCUDAKernel
from numba.cuda.simulator.kernelapi import FakeCUDAModule

exchanged = [[None] * 32, [None] * 32]
warp = threading.Barrier(32, timeout=60)


def everyones(mask, value):
    """What all 32 lanes gave. Two buffers take turns, so that one wait is enough."""
    assert mask == 0xFFFFFFFF
    thread = threading.current_thread()
    thread.turn = 1 - getattr(thread, "turn", 0)
    exchanged[thread.turn][thread.thread_id] = value
    warp.wait()
    return exchanged[thread.turn]


def shuffle_up(cuda, mask, value, distance):
    values = everyones(mask, value)
    return values[cuda.laneid - distance] if cuda.laneid >= distance else value


# The simulator has no warp operations. These follow the CUDA programming guide, for blocks of one warp.
FakeCUDAModule.shfl_sync = lambda cuda, mask, value, lane: everyones(mask, value)[lane]
FakeCUDAModule.shfl_up_sync = shuffle_up
FakeCUDAModule.ballot_sync = lambda cuda, mask, vote: sum(bool(v) << i for i, v in enumerate(everyones(mask, vote)))
# It waits for its threads in a busy loop, which would leave them little time to work.
BlockThread.is_alive = lambda thread: thread.join(1e-4) or threading.Thread.is_alive(thread)
# Its `kernel[blocks, threads]` changes the kernel, where the real one returns a launcher that can be kept.
configure = FakeCUDAKernel.__getitem__
FakeCUDAKernel.__getitem__ = lambda kernel, shape: configure(copy.copy(kernel), shape)

if __name__ == "__main__":
    from authorless.train.gpu import engine, pieces

    warnings.filterwarnings("ignore", "overflow")  # the hash of the random numbers wraps round on purpose
    engine.BLOCK_THREADS, engine.SMALL_COUNTS = 64, 4  # few threads to start, and counts on both sides of the limit
    phases, function, arguments, keywords = pickle.loads(Path(sys.argv[1]).read_bytes())
    engine.PHASES = pieces.PHASES = phases
    Path(sys.argv[2]).write_bytes(pickle.dumps(function(*arguments, **keywords)))
