import os
import subprocess
import sys

import pytest
from support import mallet_state

from authorless.settings import TrainSettings
from authorless.train import compile_kernels, train
from authorless.train.cpu import phases

OUTER = (
    "from authorless.runtime.compiled import kernel\nfrom inner import factor\n"
    "@kernel\ndef scaled(x): return x * factor()\n"
)
INNER = "from authorless.runtime.compiled import inlined\n@inlined\ndef factor(): return {}\n"


def call(folder, **environment):
    """The kernel's result in a new process, and whether it came from the cache."""
    program = "from outer import scaled; print(scaled(10), len(scaled.stats.cache_hits))"
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | environment
    done = subprocess.run([sys.executable, "-Bc", program], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.split()


def test_the_cache_is_used_until_an_imported_kernel_changes(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)
    (tmp_path / "inner.py").write_text(INNER.format(2))
    assert [call(tmp_path), call(tmp_path)] == [["20", "0"], ["20", "1"]]
    (tmp_path / "inner.py").write_text(INNER.format(3))
    assert call(tmp_path) == ["30", "0"]


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)
    (tmp_path / "inner.py").write_text(INNER.format(2))
    # A file in the folder's place stops even a user whom permissions do not.
    (blocked := tmp_path / "__pycache__").touch()
    assert call(tmp_path, HOME=str(blocked), XDG_CACHE_HOME=str(blocked)) == ["20", "0"]


def test_an_earlier_versions_cache_is_replaced_if_it_cannot_be_read(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)
    (tmp_path / "inner.py").write_text(INNER.format(2))
    call(tmp_path)
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(index.read_bytes().replace(b"Integer", b"Renamed"))
    assert [call(tmp_path), call(tmp_path)] == [["20", "0"], ["20", "1"]]


@pytest.mark.parametrize("topics", [3, 1000])
def test_training_needs_no_other_kernels_than_were_compiled_for_it(topics):
    corpus = mallet_state().corpus
    compile_kernels(TrainSettings(topics=topics), corpus)
    compiled = set(phases.run_phases.signatures)
    train(corpus, TrainSettings(topics=topics + 30, grid=5, sweeps=1))
    assert set(phases.run_phases.signatures) == compiled
