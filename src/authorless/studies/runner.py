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

from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.runtime import parallel, progress
from authorless.settings import ComputeSettings
from authorless.store.states import pack
from authorless.studies.design import Design, Labels
from authorless.studies.forecast import forecast, runs_at_once
from authorless.studies.stored_runs import StoredRuns
from authorless.train import train
from authorless.train.schedule import expected_sweeps

Advance = Callable[[float], None]
Finished = Generator[tuple[Labels, bytes], None, None]

ROUNDS = 3


def run_missing(design: Design, runs: StoredRuns) -> None:
    """Do the runs that have not finished, storing each as soon as it ends."""
    missing, client = runs.missing(), parallel.workers().client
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


def _execute(design: Design, labels: Labels, threads: int, after_sweep: Callable[[], None]) -> bytes:
    """One run, packed for storing."""
    began, trained = time.perf_counter(), []

    def train_once(given: Corpus | State) -> State:
        corpus, pilot = (given.corpus, given) if isinstance(given, State) else (given, None)
        state = train(corpus, design.settings(labels).train, start=pilot, checkpoint=lambda _: after_sweep())
        trained.append(replace(state, carry={}))
        return trained[0]

    with parallel.using(ComputeSettings(threads=threads)):
        tables = design.run(labels, train_once)
    # A state is of no use without its prepared corpus, and only the study's is stored.
    kept = (state for state in trained if state.corpus.prepared is design.job.corpus.prepared)
    return pack(next(kept, None), tables, time.perf_counter() - began)


def _on_threads(design: Design, runs: list[Labels], at_once: int, threads: int, advance: Advance) -> Finished:
    stop = threading.Event()

    def after_sweep() -> None:
        if stop.is_set():
            raise CancelledError
        advance(1 / (expected_sweeps(design.job.settings.train) + 1))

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
    """Dask repeats a run whose worker dies, but gives it up after a few deaths, even if it was only waiting its turn.

    Such runs get another round.
    """
    for _ in range(ROUNDS):
        lost = []
        with closing(_round(design, runs, client)) as ended:
            for labels, future in ended:
                try:
                    packed = future.result()
                except parallel.lost_work():
                    lost.append(labels)
                else:
                    yield labels, packed
                    advance(1)
        if not (runs := lost):
            return
    raise ConnectionError(
        f"the cluster keeps losing {len(runs):,} of the runs. See the workers' logs; they may need more memory."
    )


def _round(design: Design, runs: list[Labels], client: Any) -> Generator[tuple[Labels, Any], None, None]:
    """Each run with its future, as that ends. All are queued at once, so workers that join later get their share."""
    # As a task's result, the corpus travels to each worker once, and comes back by itself if its holders die.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        shared = client.submit(lambda: design, pure=False)
    pending = {
        client.submit(_execute, shared, dict(labels), 1, _stop_if_unwanted, pure=False): labels for labels in runs
    }
    try:
        while pending:
            time.sleep(parallel.POLL_SECONDS)
            for future in [future for future in pending if future.done()]:
                yield pending.pop(future), future
            if pending:
                parallel.wait_for_workers(client)
    finally:
        for future in (shared, *pending):
            future.release()


def _stop_if_unwanted() -> None:
    """Dask cannot stop a task's thread, so without this an interrupted study would keep the workers busy."""
    from distributed import get_worker

    worker = get_worker()
    if worker.state.tasks[worker.get_current_task()].state == "cancelled":
        raise CancelledError
