"""The one runner: train and measure a study's runs side by side, on threads or on a cluster's workers."""

import threading
import time
import warnings
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from dataclasses import replace
from multiprocessing import TimeoutError as NotYetError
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

Advance = Callable[[float], None]
Finished = Generator[tuple[Labels, bytes], None, None]


def run_missing(runs: StoredRuns) -> None:
    """Do the runs that have not finished, storing each as soon as it ends."""
    design, missing, client = runs.design, runs.missing(), parallel.workers().client
    if not missing:
        return
    at_once, cores = runs_at_once(design, missing)
    if kept := len(runs.labels) - len(missing):
        progress.say(f"Keeping the finished runs: {kept:,} of {len(runs.labels):,}.")
    with progress.task("Timing the sampler"):
        progress.say(forecast(design, missing, at_once, cores))
    with progress.task(f"Training {len(missing):,} models", len(missing)) as advance:
        if client is None:
            finished = _on_threads(design, missing, at_once, cores // at_once, advance)
        else:
            finished = _on_cluster(design, missing, client, advance)
        with closing(finished):
            for labels, packed in finished:
                runs.add(labels, packed)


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


def _on_threads(design: Design, runs: list[Labels], at_once: int, threads: int, advance: Advance) -> Finished:
    stop = threading.Event()

    def after_sweep() -> None:
        if stop.is_set():
            raise CancelledError
        advance(1 / (design.job.settings.train.sweeps + 1))

    # Unlike an executor, this pool never waits for its threads, so Ctrl-C answers at once.
    with ThreadPool(at_once) as pool:
        finished = pool.imap_unordered(lambda labels: (labels, _execute(design, labels, threads, after_sweep)), runs)
        try:
            with suppress(StopIteration):
                while True:
                    with suppress(NotYetError):
                        yield finished.next(parallel.POLL_SECONDS)
        finally:
            stop.set()


def _on_cluster(design: Design, runs: list[Labels], client: Any, advance: Advance) -> Finished:
    """All runs are queued at once, so that workers which join later get their share."""
    from distributed import KilledWorker

    # As a task's result, the corpus travels to each worker once, and comes back by itself if its holders die.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(lambda: design, pure=False)
    pending = {client.submit(_execute, shared, dict(labels), pure=False): labels for labels in runs}
    try:
        while pending:
            time.sleep(parallel.POLL_SECONDS)
            for future in [future for future in pending if future.done()]:
                yield pending.pop(future), future.result()
                advance(1)
    except KilledWorker as error:
        raise ConnectionError("Workers keep dying on one run. See their logs; they may need more memory.") from error
    finally:
        for future in (shared, *pending):
            future.release()
