"""Collapsed Gibbs samplers on equal tokens, priors, sweeps and threads. Only the sampling is timed.

A peer's process imports nothing of ours until its memory has been read.
"""

import contextlib
import io
import re
import runpy
import signal
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import mallet
from benchmarks.plan import SAMPLERS, Case, Places
from benchmarks.processes import Stopwatch, own_peak_mb

ALPHA_SUM, BETA, INTERVAL, BURN_IN = 5.0, 0.01, 20, 50


def measure(case: Case, places: Places, limit: float) -> dict[str, Any]:
    """`seconds`, `peak_mb` and `ll_per_token`. An alarm ends the process of a peer that samples past the limit."""
    folder = places.cache / case.shape / "arrays"
    offsets, words = np.load(folder / "offsets.npy"), np.load(folder / "vocabulary.npy", mmap_mode="r")
    sizes = {"tokens": int(offsets[-1]), "pages": len(offsets) - 1, "types": len(words)}
    samplers = dict(zip(SAMPLERS, (_authorless, _study, _mallet, _tomotopy, _topica), strict=True))
    return sizes | samplers[case.tool](case, places, folder, limit)


@contextlib.contextmanager
def _limited(seconds: float) -> Iterator[Stopwatch]:
    signal.setitimer(signal.ITIMER_REAL, seconds)
    with Stopwatch() as watch:
        yield watch
    signal.setitimer(signal.ITIMER_REAL, 0)


def _pages(folder: Path) -> Iterator[list[str]]:
    word, words = np.load(folder / "word.npy", mmap_mode="r"), np.load(folder / "vocabulary.npy").astype(object)
    return (words[word[start:end]].tolist() for start, end in pairwise(np.load(folder / "offsets.npy")))


def _authorless(case: Case, places: Places, folder: Path, limit: float) -> dict[str, Any]:
    from authorless.runtime import parallel
    from authorless.settings import ComputeSettings, TrainSettings
    from authorless.train import compile_kernels, log_likelihood, train
    from benchmarks.inputs import Inputs

    corpus = Inputs(places, case.shape).corpus()
    priors = {"alpha_sum": ALPHA_SUM, "beta": BETA, "optimize_interval": INTERVAL, "burn_in": BURN_IN}
    settings = TrainSettings(topics=case.topics, sweeps=case.sweeps, **priors)
    with parallel.using(ComputeSettings(threads=case.threads)):
        compile_kernels(settings)
        with Stopwatch() as watch:
            state = train(corpus, settings)
        return {"seconds": watch.seconds, "peak_mb": own_peak_mb(), "ll_per_token": log_likelihood(state)}


def _study(case: Case, places: Places, folder: Path, limit: float) -> dict[str, Any]:
    """It times itself, after a first sweep that compiles, and prints the likelihood by the same formula."""
    study = runpy.run_path(str(places.shared / "studies" / "cpu_sampler.py"))
    corpus = {name: np.load(folder / f"{name}.npy") for name in ("word", "offsets", "vocabulary")}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        study["train"](corpus, case.topics, case.sweeps, case.threads)
    rate, likelihood = re.search(r"([\d.]+) M tokens/s, LL/token (\S+),", printed.getvalue()).groups()
    seconds = len(corpus["word"]) * case.sweeps / float(rate) / 1e6
    return {"seconds": seconds, "peak_mb": own_peak_mb(), "ll_per_token": float(likelihood)}


def _mallet(case: Case, places: Places, folder: Path, limit: float) -> dict[str, Any]:
    """It is timed from the line that it logs when its counts are set up, to the one after its last sweep."""
    done = mallet.run(
        places.mallet,
        *("train-topics", "--input", folder.with_name("mallet") / "corpus.mallet", "--num-topics", case.topics),
        *("--num-iterations", case.sweeps, "--num-threads", case.threads, "--alpha", ALPHA_SUM, "--beta", BETA),
        *("--optimize-interval", INTERVAL, "--optimize-burn-in", BURN_IN),
        *("--random-seed", 1, "--show-topics-interval", 0),
    )
    began = next(when for when, line in done.lines if line.startswith("total tokens"))
    ended, last = [(when, line) for when, line in done.lines if "LL/token" in line][-1]
    return {
        "seconds": ended - began,
        "peak_mb": done.peak_mb,
        "ll_per_token": float(last.split()[-1].replace(",", ".")),
    }


def _tomotopy(case: Case, places: Places, folder: Path, limit: float) -> dict[str, Any]:
    import tomotopy

    model = tomotopy.LDAModel(k=case.topics, alpha=ALPHA_SUM / case.topics, eta=BETA, seed=1)
    model.optim_interval, model.burn_in = INTERVAL, BURN_IN
    for page in _pages(folder):
        model.add_doc(page)
    model.train(0, workers=case.threads)
    with _limited(limit) as watch:
        model.train(case.sweeps, workers=case.threads)
    peak = own_peak_mb()

    from dataclasses import replace

    from authorless.data.priors import Priors
    from authorless.data.state import State
    from authorless.interop.python_models import from_python
    from authorless.train import log_likelihood
    from benchmarks.inputs import Inputs

    found = from_python(model, None)
    corpus = replace(Inputs(places, case.shape).corpus(), word=found.word, vocabulary=found.vocabulary)
    likelihood = log_likelihood(State(corpus, found.topic, Priors(found.alpha, found.beta)))
    return {"seconds": watch.seconds, "peak_mb": peak, "ll_per_token": likelihood}


def _topica(case: Case, places: Places, folder: Path, limit: float) -> dict[str, Any]:
    """Its exact sampler, without the further sweeps and stored draws that it makes by default."""
    import topica

    corpus = topica.Corpus.from_documents(list(_pages(folder)))
    priors = {"alpha_sum": ALPHA_SUM, "beta": BETA, "optimize_interval": INTERVAL, "burn_in": BURN_IN}
    model = topica.LDA(case.topics, sampler="sparse", num_threads=case.threads, seed=1, **priors)
    with _limited(limit) as watch:
        model.fit(corpus, iters=case.sweeps, num_samples=1, sample_interval=0, keep_theta_draws=False, progress=False)
    likelihood = model.log_likelihood() / corpus.total_tokens
    return {"seconds": watch.seconds, "peak_mb": own_peak_mb(), "ll_per_token": likelihood}
