"""One model on Dask workers, against as many threads: time, bytes moved and memory.

usage: python -m benchmarks.cluster [--tokens N] [--topics K] [--workers W] [--sweeps N]

The scheduler and the workers, of one thread each, are processes on this machine. The first sweeps, in which pages
still have most topics, are slow and would hide the cluster's cost, so they are left out of the timing.
"""

import argparse
import statistics
import time
from contextlib import closing

import psutil
from distributed import Client, LocalCluster

from authorless.data.state import State
from authorless.runtime import parallel
from authorless.settings import ComputeSettings, TrainSettings
from authorless.train import compile_kernels, grid_for, train
from authorless.train.cluster.engine import ClusterEngine
from authorless.train.cpu.engine import ThreadEngine
from benchmarks.generated import PAPER, generate

WARM_UP_SWEEPS = 15


def _resident_megabytes() -> float:
    return psutil.Process().memory_info().rss / 1e6


def _seconds(engine: ThreadEngine | ClusterEngine, start: State, number: int) -> float:
    began = time.perf_counter()
    engine.sweep(number, start.alpha, start.beta)
    return time.perf_counter() - began


def measure(client: Client, start: State, settings: TrainSettings, sweeps: int) -> dict[str, str]:
    """Sweep on threads and on the workers in turn, so that a change in the machine's load hits both."""
    idle = client.run(_resident_megabytes)
    with closing(ThreadEngine(start, settings)) as local, closing(ClusterEngine(start, settings, client)) as spread:
        numbers = range(start.sweeps + 1, start.sweeps + sweeps + 1)
        times = [(_seconds(local, start, number), _seconds(spread, start, number)) for number in numbers]
        busy = client.run(_resident_megabytes)
        same = (local.snapshot() == spread.snapshot()).all()
    on_threads, on_workers = map(statistics.median, zip(*times, strict=True))
    return {
        "Seconds a sweep, on threads": f"{on_threads:.3f}",
        "Seconds a sweep, on workers": f"{on_workers:.3f}",
        "Overhead": f"{on_workers / on_threads - 1:.0%}",
        "MB moved between workers in a sweep": f"{spread.bytes_moved / 1e6:.0f}",
        "MB resident in a worker": f"{max(busy.values()):.0f}",
        "MB of that taken before training": f"{max(idle.values()):.0f}",
        "The same topic for every token": "yes" if same else "NO",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("tokens", PAPER.tokens), ("topics", PAPER.topics), ("workers", 2), ("sweeps", 21):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    corpus = generate(PAPER.scaled(options.tokens))
    settings = TrainSettings(topics=options.topics, sweeps=WARM_UP_SWEEPS, grid=grid_for(corpus))
    shape = {"n_workers": options.workers, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with parallel.using(ComputeSettings(threads=options.workers)):
        start = train(corpus, settings)
        with LocalCluster(**shape) as cluster, Client(cluster) as client:
            with parallel.using(ComputeSettings(scheduler=client)):
                compile_kernels(settings, corpus)
            rows = measure(client, start, settings, options.sweeps)
    print(f"| {len(corpus.word):,} tokens, K = {settings.topics}, grid {settings.grid}, {options.workers} workers | |")
    print("|---|---:|")
    for name, value in rows.items():
        print(f"| {name} | {value} |")


if __name__ == "__main__":
    main()
