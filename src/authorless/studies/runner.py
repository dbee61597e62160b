"""The one runner: train and measure a study's runs side by side, on threads or on a cluster's workers."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from typing import Any

from authorless import parallel, progress
from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.settings import ComputeSettings
from authorless.studies.design import Design, Labels
from authorless.studies.forecast import forecast, runs_at_once
from authorless.studies.stored_runs import StoredRuns, pack
from authorless.train import train

Execute = Callable[[Labels], bytes]
POLL_SECONDS = 0.2


def run_missing(runs: StoredRuns) -> None:
    """Do the runs that have not finished, storing each as soon as it ends."""
    design, missing, workers = runs.design, runs.missing(), parallel.workers()
    if not missing:
        return
    at_once, cores = runs_at_once(design, missing)
    if kept := len(runs.labels) - len(missing):
        progress.say(f"Keeping {kept:,} finished runs.")
    with progress.task("Timing the sampler"):
        progress.say(forecast(design, missing, at_once, cores))
    stop = threading.Event()
    with progress.task(f"Training {len(missing):,} models", len(missing)) as advance:
        if workers.client is None:
            place = _on_threads(design, max(cores // at_once, 1), advance, stop)
        else:
            place = _on_cluster(design, workers.client, advance, stop)
        # Unlike an executor, this pool does not wait for its threads, so Ctrl-C answers at once.
        with place as execute, ThreadPool(at_once) as pool:
            try:
                for labels, packed in pool.imap_unordered(lambda labels: (labels, execute(labels)), missing):
                    runs.add(labels, packed)
            finally:
                stop.set()


def _execute(design: Design, labels: Labels, threads: int = 1, after_sweep: Callable[[], None] = lambda: None) -> bytes:
    """One run, packed for storing."""
    began, trained = time.perf_counter(), []

    def train_once(corpus: Corpus) -> State:
        state = train(corpus, design.settings(labels).train, checkpoint=lambda _: after_sweep())
        trained.append(replace(state, carry={}))
        return trained[0]

    with parallel.using(ComputeSettings(threads=threads)):
        tables = design.run(labels, train_once)
    return pack(tables, next(iter(trained), None), design.job.corpus.prepared, time.perf_counter() - began)


@contextmanager
def _on_threads(
    design: Design, threads: int, advance: Callable[[float], None], stop: threading.Event
) -> Iterator[Execute]:
    def after_sweep() -> None:
        if stop.is_set():
            raise CancelledError
        advance(1 / (design.job.settings.train.sweeps + 1))

    yield lambda labels: _execute(design, labels, threads, after_sweep)


@contextmanager
def _on_cluster(
    design: Design, client: Any, advance: Callable[[float], None], stop: threading.Event
) -> Iterator[Execute]:
    # As a task's result, the corpus travels to each worker once, and comes back by itself if its holders die.
    shared = client.submit(lambda sent: sent, design, pure=False)

    def execute(labels: Labels) -> bytes:
        future = client.submit(_execute, shared, dict(labels), pure=False)
        while not future.done():
            if stop.wait(POLL_SECONDS):
                future.cancel()
                raise CancelledError
        advance(1)
        return future.result()

    try:
        yield execute
    finally:
        shared.release()
