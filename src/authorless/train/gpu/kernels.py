"""The CUDA kernels. Tables of counts are flat, with a row of `width` topics for each word or page.

`width` is the number of topics rounded up to whole warps. The topics that this adds have α = 0, and are never drawn.
The casts keep Numba from widening numbers to 64 bits, and unsigned indices spare it a test for negative ones.
"""

import inspect
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from authorless.data.arrays import Array
from authorless.train.draws import two_uniforms
from authorless.train.gpu.pieces import PHASES, UNASSIGNED, WARP

cuda: Any = import_module("numba.cuda")  # its type hints describe the compiler's view, not a kernel's

ALL_LANES = 0xFFFFFFFF

uniforms_of = cuda.jit(device=True)(inspect.unwrap(two_uniforms))


@cuda.jit(device=True)
def token_of(piece: int, lane: int, piece_page: Array, offsets: Array) -> tuple[np.int64, int]:
    """A piece's page, and the token that it gives a lane: −1 if none. A page deals its tokens out like cards."""
    page = piece_page[piece]
    first, end = offsets[page], offsets[page + 1]
    pieces = np.uint32((end - first + WARP - 1) // WARP)
    token = first + np.int64(np.uint32(piece) % pieces) + lane * np.int64(pieces)
    return np.int64(page), (token if token < end else -1)


@cuda.jit(device=True)
def running_sum(value: np.float32, lane: int) -> np.float32:
    """Each lane's value, with those of all lanes before it."""
    for doubling in range(5):
        earlier = cuda.shfl_up_sync(ALL_LANES, value, 1 << doubling)
        if lane >= 1 << doubling:
            value += earlier
    return value


@cache
def sampler(width: int) -> Callable[..., Any]:
    """The kernel that samples a phase. It is compiled for one width, so that a page's counts can stay in registers."""
    rows = width // WARP

    @cuda.jit
    def sample(
        phase: int, piece_page: Array, offsets: Array, word: Array, topic: Array, drawn: Array,
        word_topic: Array, page_topic: Array, totals: Array,
        alpha: Array, beta: np.float32, beta_sum: np.float32, key: np.uint64,
    ) -> None:  # fmt: skip
        """One warp draws each token of one piece from (n_kw + β) (n_dk + α_k) / (n_k + Vβ), into `drawn`.

        Lane i holds the piece's token i, and weighs the topics i, i + 32, i + 64 and so on.
        """
        lane = cuda.threadIdx.x
        page, token = token_of(phase + PHASES * cuda.blockIdx.x, lane, piece_page, offsets)
        size = cuda.popc(cuda.ballot_sync(ALL_LANES, token >= 0))
        my_word, my_topic = np.int32(word[max(token, 0)]), np.int32(topic[max(token, 0)])
        my_lane_draw, my_row_draw = uniforms_of(key + np.uint64(max(token, 0)))

        counts = cuda.local.array(rows, np.float32)
        inverse = cuda.local.array(rows, np.float32)
        prior = cuda.local.array(rows, np.float32)
        sums = cuda.local.array(rows, np.float32)
        for row in range(rows):
            k = np.uint64(row * WARP + lane)
            counts[row] = page_topic[np.uint64(page * width) + k]
            inverse[row] = np.float32(1) / (np.float32(totals[k]) + beta_sum)
            prior[row] = (alpha[k] if k < np.uint64(len(alpha)) else np.float32(0)) * inverse[row]
        last_lane = np.int32(min(len(alpha), WARP) - 1)

        for i in range(size):
            cell = np.uint64(np.uint32(cuda.shfl_sync(ALL_LANES, my_word, i))) * np.uint64(width) + np.uint64(lane)
            own = np.int32(cuda.shfl_sync(ALL_LANES, my_topic, i) - lane)
            mass = np.float32(0)
            for row in range(rows):
                others = np.float32(word_topic[cell + np.uint64(row * WARP)])
                if own == row * WARP:
                    others -= np.float32(1)
                    counts[row] -= np.float32(1)
                mass += (others + beta) * (counts[row] * inverse[row] + prior[row])
                sums[row] = mass

            # Choose a lane by its total. Every lane chooses among its own rows, and the winner's choice stands.
            upto = running_sum(mass, lane)
            target = cuda.shfl_sync(ALL_LANES, my_lane_draw, i) * cuda.shfl_sync(ALL_LANES, upto, WARP - 1)
            winner = min(np.int32(cuda.popc(cuda.ballot_sync(ALL_LANES, upto <= target))), last_lane)
            target = cuda.shfl_sync(ALL_LANES, my_row_draw, i) * mass
            chosen = np.int32(0)
            for row in range(1, rows):
                chosen = np.int32(row * WARP) if sums[row - 1] <= target else chosen
            new = np.int32(cuda.shfl_sync(ALL_LANES, chosen, winner) + winner)
            own = np.int32(new - lane)
            for row in range(rows):
                if own == row * WARP:
                    counts[row] += np.float32(1)
            if lane == i:
                my_topic = new
        if token >= 0:
            drawn[token] = my_topic

    return sample


@cache
def mover(width: int) -> Callable[..., Any]:
    """The kernel that ends a phase."""

    @cuda.jit
    def move(
        phase: int, piece_page: Array, offsets: Array, word: Array, topic: Array, drawn: Array,
        word_topic: Array, page_topic: Array, totals: Array,
    ) -> None:  # fmt: skip
        """Move the phase's tokens to their `drawn` topics. Sums of integers are the same in any order."""
        # Every token meets in the few totals, so a block adds its own up first.
        changes = cuda.shared.array(width, np.int32)
        for k in range(cuda.threadIdx.x, width, cuda.blockDim.x):
            changes[k] = 0
        cuda.syncthreads()
        first_piece, step = phase + cuda.grid(1) // WARP * PHASES, cuda.gridsize(1) // WARP * PHASES
        for piece in range(first_piece, len(piece_page), step):
            page, token = token_of(piece, cuda.threadIdx.x % WARP, piece_page, offsets)
            if token >= 0 and topic[token] != drawn[token]:
                for moved, change in ((np.int64(topic[token]), -1), (np.int64(drawn[token]), 1)):
                    if moved != UNASSIGNED:
                        cuda.atomic.add(word_topic, np.int64(word[token]) * width + moved, change)
                        cuda.atomic.add(page_topic, page * width + moved, change)
                        cuda.atomic.add(changes, moved, change)
                topic[token] = drawn[token]
        cuda.syncthreads()
        for k in range(cuda.threadIdx.x, width, cuda.blockDim.x):
            if changes[k] != 0:
                cuda.atomic.add(totals, k, changes[k])

    return move


@cuda.jit
def fill(array: Array, value: int) -> None:
    """Set every entry."""
    for i in range(cuda.grid(1), len(array), cuda.gridsize(1)):
        array[i] = value


@cuda.jit
def put(array: Array, places: Array, values: Array) -> None:
    """Set some entries."""
    for i in range(cuda.grid(1), len(places), cuda.gridsize(1)):
        array[places[i]] = values[i]


@cuda.jit
def tally(table: Array, small: Array, large: Array, large_count: Array) -> None:
    """Count the non-zero cells in `small[count, topic]`. List those past its end in `large`, as (topic, count)."""
    for cell in range(cuda.grid(1), len(table), cuda.gridsize(1)):
        count = table[cell]
        if count >= small.shape[0]:
            slot = cuda.atomic.add(large_count, 0, 1)
            large[slot, 0], large[slot, 1] = cell % small.shape[1], count
        elif count > 0:
            cuda.atomic.add(small, (np.int64(count), cell % small.shape[1]), 1)
