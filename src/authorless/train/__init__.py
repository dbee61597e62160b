"""Training: collapsed Gibbs sampling for LDA."""

from authorless.train.grid import grid_for
from authorless.train.likelihood import log_likelihood
from authorless.train.loop import compile_kernels, is_finished, memory_needed, train

__all__ = ["compile_kernels", "grid_for", "is_finished", "log_likelihood", "memory_needed", "train"]
