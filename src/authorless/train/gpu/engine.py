"""The engine that keeps a state in a GPU's memory and launches the kernels."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from authorless.data.arrays import Array, allocate, rows_of
from authorless.data.state import State
from authorless.runtime.errors import UserError, import_extra
from authorless.settings import TrainSettings
from authorless.train.engine import Histogram, Histograms
from authorless.train.gpu.pieces import PHASES, UNASSIGNED, WARP, piece_pages, sweep_key

BLOCK_THREADS = 256
MOST_BLOCKS = 1024  # about as many as a large GPU runs at once
SMALL_COUNTS = 256
MOST_TOKENS = 2**31 - 1


def require() -> None:
    """Raise a `UserError` unless there is a GPU to train on."""
    import_extra("numba_cuda", "gpu", "--device gpu")
    cuda = import_extra("numba.cuda", "gpu", "--device gpu")
    if not cuda.is_available():
        raise UserError(
            "--device is 'gpu', but no NVIDIA GPU with a working CUDA driver and compiler was found. "
            "Check that `nvidia-smi` lists one and that the 'gpu' extra is installed, or train with --device cpu."
        )


class GpuEngine:
    """Samples in phases, as `pieces` describes."""

    def __init__(self, start: State, settings: TrainSettings) -> None:
        require()
        from numba import cuda

        from authorless.train.gpu import kernels

        corpus = start.corpus
        self.cuda, self.kernels, self.seed = cuda, kernels, settings.seed
        self.topics, self.words, self.size = start.topic_count, len(corpus.vocabulary), len(corpus.word)
        self.width = -(-self.topics // WARP) * WARP
        keywords = start.priors.keywords
        self.counted = self.size + (0 if keywords is None else int(keywords.sum()))
        self._check_size(corpus.page_count)

        piece_page = piece_pages(corpus.lengths)
        self.alpha = self._sent(start.priors.alpha, np.float32)
        self.topic = self._filled(self.size, np.uint16, UNASSIGNED)
        self.word_topic, self.page_topic, self.totals = (
            self._filled(rows * self.width, np.int32, 0) for rows in (self.words, corpus.page_count, 1)
        )
        if keywords is not None and keywords.nnz:
            self._put(
                self.word_topic, keywords.indices.astype(np.int64) * self.width + rows_of(keywords), keywords.data
            )
            self._put(self.totals, np.arange(self.topics), keywords.sum(axis=1))
        self.arrays: tuple[Any, ...] = (
            self._sent(piece_page, np.int32), self._sent(corpus.offsets, np.int64), self._sent(corpus.word, np.uint32),
            self.topic, self._sent(start.topic, np.uint16), self.word_topic, self.page_topic, self.totals,
        )  # fmt: skip
        pieces = [len(range(phase, len(piece_page), PHASES)) for phase in range(min(PHASES, len(piece_page)))]
        self.samples = [_launcher(kernels.sampler(self.width), count, WARP) for count in pieces]
        self.moves = [_over(kernels.mover(self.width), count * WARP) for count in pieces]
        # No token has a topic yet, and the starting ones stand as drawn: moving to them fills the tables.
        for phase, move in enumerate(self.moves):
            move(phase, *self.arrays)

    def sweep(self, number: int, alpha: Array, beta: float) -> None:
        """Draw every token's topic once."""
        self.alpha.copy_to_device(alpha.astype(np.float32))
        priors, key = (self.alpha, np.float32(beta), np.float32(beta * self.words)), sweep_key(self.seed, number)
        for phase, (sample, move) in enumerate(zip(self.samples, self.moves, strict=True)):
            sample(phase, *self.arrays, *priors, key)
            move(phase, *self.arrays)

    def histograms(self) -> Histograms:
        """Summarise the counts on the GPU, so that little has to come back."""
        totals = self.totals.copy_to_host()[: self.topics].astype(np.int64)
        return Histograms(self._histogram(self.page_topic), self._histogram(self.word_topic), totals)

    def snapshot(self) -> Array:
        """The topics, copied back."""
        return self.topic.copy_to_host(allocate(self.size, np.uint16))

    def close(self) -> None:
        """Let go of the GPU's memory."""
        del self.arrays, self.alpha, self.topic, self.word_topic, self.page_topic, self.totals

    def _check_size(self, pages: int) -> None:
        if self.counted > MOST_TOKENS:
            raise UserError(
                f"The corpus has {self.counted:,} tokens, and the GPU counts up to {MOST_TOKENS:,}. Use --device cpu."
            )
        # Numba frees memory lazily, so an earlier run's may still be taken.
        context = self.cuda.current_context()
        if hasattr(context, "memory_manager"):  # the simulator has none
            context.memory_manager.deallocations.clear()
        needed = 9 * self.size + 12 * pages + 4 * self.width * (self.words + pages + 2 * SMALL_COUNTS)
        if needed > (free := context.get_memory_info().free):
            raise UserError(
                f"{self.topics:,} topics for {pages:,} pages and {self.words:,} words need {needed / 1e9:,.1f} GB on "
                f"the GPU, which has {free / 1e9:,.1f} GB free. Ask for fewer topics, or use --device cpu."
            )

    def _sent(self, array: Array, dtype: DTypeLike) -> Any:
        return self.cuda.to_device(np.ascontiguousarray(array, dtype))

    def _filled(self, size: int, dtype: DTypeLike, value: int) -> Any:
        array = self.cuda.device_array(size, dtype)
        _over(self.kernels.fill, size)(array, value)
        return array

    def _put(self, array: Any, places: Array, values: Array) -> None:
        _over(self.kernels.put, len(places))(array, self._sent(places, np.int64), self._sent(values, np.int32))

    def _histogram(self, table: Any) -> Histogram:
        small = self._sent(np.zeros((SMALL_COUNTS, self.width), np.int32), np.int32)
        large = self.cuda.device_array((self.counted // SMALL_COUNTS + 1, 2), np.int32)
        large_count = self._sent(np.zeros(1), np.int32)
        _over(self.kernels.tally, table.size)(table, small, large, large_count)
        small, large = small.copy_to_host(), large.copy_to_host()[: large_count.copy_to_host()[0]]
        count, topic = np.nonzero(small)
        times = np.r_[small[count, topic], np.ones(len(large))]
        return Histogram.of(np.r_[topic, large[:, 0]], np.r_[count, large[:, 1]], times)


def _over(kernel: Any, items: int) -> Callable[..., None]:
    """The launcher of a kernel whose threads stride over some items."""
    return _launcher(kernel, min(items // (4 * BLOCK_THREADS) + 1, MOST_BLOCKS), BLOCK_THREADS)


def _launcher(kernel: Any, blocks: int, threads: int) -> Callable[..., None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "(?s).*Grid size")  # a small corpus cannot fill a GPU
        return kernel[blocks, threads]
