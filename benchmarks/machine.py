"""The hardware and versions that a result was measured with."""

import os
import platform
import re
from importlib import metadata
from pathlib import Path

PACKAGES = "authorless numba numpy polars tomotopy topica gensim scikit-learn".split()


def described(mallet: Path | None) -> str:
    """One sentence."""
    cpuinfo = Path("/proc/cpuinfo")
    facts = cpuinfo.read_text() if cpuinfo.exists() else ""
    name = next(iter(re.findall(r"model name\s*: (.*)", facts)), platform.machine())
    family = next((f", family {number}" for number in re.findall(r"cpu family\s*: (\d+)", facts)), "")
    vectors = next((f", {label}" for flag, label in (("avx512f", "AVX-512"), ("avx2", "AVX2")) if flag in facts), "")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    installed = {found.name.lower(): found.version for found in metadata.distributions()}
    versions = [f"{package} {installed[package]}" for package in PACKAGES if package in installed]
    records = mallet.parents[1].glob("conda-meta/mallet-*.json") if mallet else ()
    versions += [f"Mallet {record.name.split('-')[1]}" for record in records]
    return (
        f"{name}{family}{vectors}, {os.cpu_count()} logical cores, {memory:.0f} GiB, {platform.system()}; "
        f"Python {platform.python_version()}, {', '.join(versions)}."
    )
