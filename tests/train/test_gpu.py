"""The real kernels and engine run in Numba's simulator, in a process of their own."""

import pickle
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import chisquare
from support import planted_corpus

from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.runtime.errors import UserError
from authorless.settings import TrainSettings
from authorless.train import gpu, log_likelihood, train
from authorless.train.gpu import engine
from authorless.train.reference import ReferenceEngine

ROOT = Path(__file__).parents[2]
needs_extra = pytest.mark.skipif(not find_spec("numba_cuda"), reason="needs numba-cuda, of the 'gpu' extra")


@pytest.fixture
def restated(monkeypatch):
    """`train` with the GPU's scheme as restated for the CPU."""
    monkeypatch.syspath_prepend(ROOT)
    from benchmarks.gpu_restated import RestatedEngine

    monkeypatch.setattr(gpu, "GpuEngine", RestatedEngine)
    return train


@pytest.fixture
def simulated(tmp_path, restated, monkeypatch):
    """`train` with the real engine and kernels. Both schemes get two phases, so that a tiny corpus fills each."""
    monkeypatch.setattr("benchmarks.gpu_restated.PHASES", 2)

    def run(*arguments, **keywords):
        call, result = tmp_path / "call", tmp_path / "result"
        call.write_bytes(pickle.dumps((2, train, arguments, keywords)))
        subprocess.run([sys.executable, Path(__file__).with_name("simulated_gpu.py"), call, result], check=True)
        return pickle.loads(result.read_bytes())

    return run


def random_corpus(lengths):
    rng = np.random.default_rng(0)
    return Corpus.from_tokens([[str(w) for w in rng.integers(7, size=length)] for length in lengths])


@needs_extra
@pytest.mark.parametrize(
    ("topics", "lengths"),
    [(3, [0, 33, 3, 1, 2]), (70, [9, 0, 2])],
    ids=["a page in two pieces", "many topics"],
)
def test_the_kernels_give_every_token_the_topic_that_the_restated_scheme_does(simulated, restated, topics, lengths):
    corpus = random_corpus(lengths)
    settings = TrainSettings(topics=topics, sweeps=10, burn_in=0, optimize_interval=1, device="gpu", seed=2**63 - 1)
    settings = replace(settings, keywords={"a": ["0", "1"], "b": ["1"]})
    start = restated(corpus, replace(settings, sweeps=8))
    found, expected = simulated(corpus, settings, start=start), restated(corpus, settings)
    assert (found.topic != start.topic).any()
    assert found.topic.tolist() == expected.topic.tolist()
    # The priors and the trace come from the tables and histograms that the kernels kept.
    assert (found.alpha.tolist(), found.beta) == (expected.alpha.tolist(), pytest.approx(expected.beta))
    assert found.trace == ((10, pytest.approx(log_likelihood(found))),)


@pytest.mark.parametrize("topics", [5, 70])
def test_a_token_is_drawn_from_its_conditional_distribution(restated, topics):
    corpus, rng = random_corpus([30, 1000]), np.random.default_rng(1)
    state = State(corpus, rng.integers(topics, size=1030, dtype=np.uint16), Priors(rng.uniform(0.2, 1, topics), 0.5))
    weights = ReferenceEngine(state, TrainSettings()).conditional(0, state.alpha, state.beta)
    drawn = []
    for number in range(3000):
        sampler = gpu.GpuEngine(state, TrainSettings())
        sampler.sweep(number, state.alpha, state.beta)
        drawn.append(sampler.snapshot()[0])
    assert chisquare(np.bincount(drawn, minlength=topics), 3000 * weights / weights.sum()).pvalue > 0.01


def test_the_scheme_reaches_the_likelihood_of_the_cpu(restated):
    corpus = planted_corpus(name_share=0)
    best = [
        max(log_likelihood(train(corpus, TrainSettings(topics=6, sweeps=150, seed=s, device=device))) for s in range(3))
        for device in ("gpu", "cpu")
    ]
    assert best[0] == pytest.approx(best[1], abs=0.02)


class HostArray(np.ndarray):
    def copy_to_device(self, values):
        self[:] = values

    def copy_to_host(self):
        return np.asarray(self)


@pytest.fixture
def pretend_gpu(monkeypatch):
    """An H100 with 10 MB free, on which a launch builds its kernel as Numba does, but does not load it.

    Gives the code of each kernel launched.
    """
    pytest.importorskip("numba_cuda", reason="needs numba-cuda, of the 'gpu' extra")
    from numba import cuda
    from numba.cuda.codegen import CUDACodeLibrary

    compiled = {}

    def launch(kernel, arguments):
        kinds = tuple(kernel.typeof_pyval(np.asarray(a) if isinstance(a, HostArray) else a) for a in arguments)
        if (kernel.__name__, kinds) not in compiled:
            built = cuda.dispatcher._Kernel(kernel.py_func, kinds, **kernel.targetoptions)
            compiled[kernel.__name__, kinds] = built.library

    monkeypatch.setattr(CUDACodeLibrary, "_ensure_cc", lambda library, cc: (9, 0, "a"))
    context = SimpleNamespace(get_memory_info=lambda: SimpleNamespace(free=1e7))
    monkeypatch.setattr(cuda.dispatcher, "get_current_device", lambda: SimpleNamespace(compute_capability=(9, 0)))
    monkeypatch.setattr(cuda, "is_available", lambda: True)
    monkeypatch.setattr(cuda, "current_context", lambda: context)
    monkeypatch.setattr(cuda, "to_device", lambda array: array.copy().view(HostArray))
    monkeypatch.setattr(cuda, "device_array", lambda shape, dtype: np.zeros(shape, dtype).view(HostArray))
    monkeypatch.setattr(engine, "_launcher", lambda kernel, *shape: lambda *arguments: launch(kernel, arguments))
    return compiled


def test_every_launch_compiles_and_links_for_an_h100_in_single_precision_and_registers(pretend_gpu):
    from cuda.pathfinder import DynamicLibNotFoundError, load_nvidia_dynamic_lib

    try:
        load_nvidia_dynamic_lib("nvvm")
        load_nvidia_dynamic_lib("nvrtc")
        load_nvidia_dynamic_lib("nvJitLink")
    except DynamicLibNotFoundError:
        pytest.skip("needs NVIDIA's compiler, of the 'gpu' extra")
    start = train(random_corpus([40]), TrainSettings(topics=1000, sweeps=0, keywords={"a": ["0"]}))
    sampler = gpu.GpuEngine(start, TrainSettings(topics=1000))
    sampler.sweep(1, start.alpha, start.beta)
    sampler.histograms()
    assert {name for name, _ in pretend_gpu} == {"fill", "move", "put", "sample", "tally"}
    for library in pretend_gpu.values():
        assert bytes(library.get_cubin().code).startswith(b"\x7fELF")
        ptx = library.get_asm_str()
        assert ".target sm_90" in ptx
        assert ".f64" not in ptx
        assert ".local" not in ptx


def test_a_model_too_large_for_the_gpu_is_refused_before_any_launch(pretend_gpu):
    with pytest.raises(UserError, match=r"10,000 topics for 3 pages .* GB free.*--device cpu"):
        train(random_corpus([9, 9, 9]), TrainSettings(topics=10_000, device="gpu"))
    assert not pretend_gpu


@needs_extra
def test_asking_for_a_gpu_where_there_is_none_is_a_clear_error(monkeypatch):
    monkeypatch.setattr("numba.cuda.is_available", lambda: False)
    with pytest.raises(UserError, match=r"no NVIDIA GPU.*--device cpu"):
        train(random_corpus([9]), TrainSettings(device="gpu"))


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    with pytest.raises(UserError, match="--device gpu needs the 'gpu' extra"):
        gpu.require()
