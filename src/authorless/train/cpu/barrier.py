"""A barrier at which compiled threads meet without going back to Python.

It is made of the interpreter's own locks, which exist on every platform and need no GIL.
"""

import ctypes
import weakref
from typing import NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from authorless.data.arrays import Array
from authorless.runtime.compiled import inlined
from authorless.train.vectors import INT, LONG, operation

# Waking a thread costs more than most waits last. Trying for longer would take cores from threads that have work.
QUICK_TRIES = 1000
STOP_CHECK_MICROSECONDS = 50_000

_new_lock = ctypes.PYFUNCTYPE(ctypes.c_void_p)(("PyThread_allocate_lock", ctypes.pythonapi))
_take_lock = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int)(("PyThread_acquire_lock", ctypes.pythonapi))
_free_lock = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)(("PyThread_free_lock", ctypes.pythonapi))


class Barrier(NamedTuple):
    """`gates` are closed locks, one for each thread. Setting `stop[0]` ends all waiting."""

    gates: Array
    arrivals: Array
    stop: Array


def barrier_for(threads: int) -> Barrier:
    """A new barrier. Its locks are freed when nothing refers to it, and so never under a waiting thread."""
    gates = np.array([_new_lock() for _ in range(threads)], np.uint64)
    for lock in gates.tolist():
        _take_lock(lock, 0)
        weakref.finalize(gates, _free_lock, lock).atexit = False
    return Barrier(gates, np.zeros(1, np.int64), np.zeros(1, np.int64))


@operation(types.int64, None)
def take_number(builder: ir.IRBuilder, counter: ir.Value) -> ir.Value:
    """Add one to `counter[0]` and give its earlier value, which no other thread gets."""
    return builder.atomic_rmw("add", counter, LONG(1), "seq_cst")


@operation(types.int64, None)
def peek(builder: ir.IRBuilder, flag: ir.Value) -> ir.Value:
    """`flag[0]`, which another thread may have just set."""
    return builder.load_atomic(flag, "monotonic", 8)


def _call(builder: ir.IRBuilder, name: str, result: ir.Type, lock: ir.Value, *rest: ir.Value) -> ir.Value:
    arguments = [builder.inttoptr(lock, cgutils.voidptr_t), *rest]
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


@operation(types.int32, types.uint64, types.int64)
def _pass_gate(builder: ir.IRBuilder, gate: ir.Value, microseconds: ir.Value) -> ir.Value:
    return _call(builder, "PyThread_acquire_lock_timed", INT, gate, microseconds, INT(0))


@operation(types.void, types.uint64)
def _open_gate(builder: ir.IRBuilder, gate: ir.Value) -> None:
    _call(builder, "PyThread_release_lock", ir.VoidType(), gate)


@inlined
def arrive(barrier: Barrier) -> bool:
    """Whether this thread is the last to get here. It has the data to itself until it calls `leave`."""
    return (take_number(barrier.arrivals) + 1) % len(barrier.gates) == 0


@inlined
def leave(barrier: Barrier, thread: int, last: bool) -> None:
    """Wait until the last thread leaves. It wakes the first, and each thread wakes two more."""
    gates, tries = barrier.gates, 0
    if last:
        _open_gate(gates[0])
    while not _pass_gate(gates[thread], 0 if tries < QUICK_TRIES else STOP_CHECK_MICROSECONDS):
        tries += 1
        if peek(barrier.stop):
            return
    for follower in range(2 * thread + 1, min(2 * thread + 3, len(gates))):
        _open_gate(gates[follower])
