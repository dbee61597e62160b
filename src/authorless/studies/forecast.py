"""Before a study starts: how many of its runs fit at once, and how long they will take."""

import time
from contextvars import Context
from dataclasses import replace

import numpy as np
import psutil

from authorless.data.corpus import Corpus, Fate
from authorless.run.memory import limits, require_memory
from authorless.runtime import parallel
from authorless.settings import ComputeSettings, TrainSettings
from authorless.studies.design import Design, Labels
from authorless.train import memory_needed, train
from authorless.train.schedule import expected_sweeps

BYTES_PER_TOKEN, BYTES_PER_RUN = 16, 200 << 20  # besides the sampler's: a treated corpus, its topics and measures
TRIAL_TOKENS, TRIAL_SWEEPS = 300_000, 20
SWEEPS_OF_OTHER_WORK = 40  # treating and measuring cost about this much


def runs_at_once(design: Design, runs: list[Labels]) -> tuple[int, int]:
    """How many runs to keep going, and the cores that they share. Short of memory, fewer runs get more threads."""
    workers, corpus = parallel.workers(), design.job.corpus
    if workers.client is not None:
        cores = max(sum(workers.client.nthreads().values()), 1)
        return min(cores, len(runs)), min(cores, len(runs))
    largest = design.settings(max(runs, key=lambda labels: labels["topics"])).train
    needed = memory_needed(corpus, largest) + BYTES_PER_TOKEN * len(corpus.word) + BYTES_PER_RUN
    require_memory(corpus, largest)
    free = min(psutil.virtual_memory().available, *(limit.size - limit.taken for limit in limits(len(corpus.word))))
    room = 1 if largest.device == "gpu" else free // needed
    return max(min(workers.threads, len(runs), room), 1), workers.threads


def forecast(design: Design, runs: list[Labels], at_once: int, cores: int) -> str:
    """A sentence on the work ahead, from timing a few sweeps over a sample of the pages."""
    corpus, settings = design.job.corpus, design.job.settings.train
    sample = _sample(corpus)
    sizes = [labels["topics"] for labels in runs]
    ends = sorted({min(sizes), max(sizes)})
    # A fresh context keeps the trial off the cluster and out of the progress display.
    timed = [Context().run(_seconds_per_token, sample, replace(settings, topics=topics)) for topics in ends]
    piloted = np.array([str(labels.get("treatment")).startswith("guided") for labels in runs])
    sweeps = expected_sweeps(settings) + SWEEPS_OF_OTHER_WORK + piloted * design.job.settings.treat.pilot_sweeps
    seconds = len(corpus.word) * (np.interp(sizes, ends, timed) @ sweeps)
    return (
        f"Training {len(runs):,} models of {len(corpus.word):,} tokens for {expected_sweeps(settings):,} sweeps each, "
        f"{at_once} at a time, will take {in_words(seconds / (1 if settings.device == 'gpu' else cores))}."
    )


def _sample(corpus: Corpus) -> Corpus:
    step = max(len(corpus.word) // TRIAL_TOKENS, 1)
    return corpus.drop_pages(np.cumsum(corpus.lengths > 0) % step > 0, Fate.SHORT)


def _seconds_per_token(sample: Corpus, settings: TrainSettings) -> float:
    """The quickest of a few sweeps on one thread: the later ones are more like those of a long run."""
    ends: list[float] = []
    with parallel.using(ComputeSettings(threads=1)):
        trial = replace(settings, sweeps=max(min(expected_sweeps(settings), TRIAL_SWEEPS), 1), grid=None)
        train(sample, trial, checkpoint=lambda _: ends.append(time.perf_counter()))
    return float(np.diff(ends).min()) / max(len(sample.word), 1)


def in_words(seconds: float) -> str:
    """A rough duration.

    >>> [in_words(seconds) for seconds in (20, 600, 9000)]
    ['a minute or less', 'about 10 minutes', 'about 2.5 hours']
    """
    if seconds < 90:
        return "a minute or less"
    return f"about {seconds / 60:.0f} minutes" if seconds < 5400 else f"about {seconds / 3600:,.1f} hours"
