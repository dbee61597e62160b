"""Training on an NVIDIA GPU. Numba's CUDA target is imported only once it is asked for."""

from authorless.train.gpu.engine import GpuEngine, require

__all__ = ["GpuEngine", "require"]
