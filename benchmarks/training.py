"""Collapsed Gibbs samplers on equal tokens and threads, each scored on the same held-out text by the same code.

Only the sampling is timed. A peer's process imports nothing of ours until its memory has been read.
"""

import contextlib
import re
import signal
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks import mallet
from benchmarks.plan import SAMPLERS, TRIAL_SHARE, Case, Places
from benchmarks.processes import Stopwatch, own_peak_mb

ALPHA_SUM, BETA, INTERVAL, BURN_IN = 5.0, 0.01, 20, 50
SCORING_INTERVAL = 20


def measure(case: Case, places: Places, limit: float | None) -> dict[str, Any]:
    """`seconds`, `peak_mb` and `held_out`; for us also a `curve` of sweeps, seconds and held-out likelihood.

    For a peer, `limit` is the time that its first sweeps may take before an alarm ends its process. For us, it is a
    held-out likelihood at which to stop.
    """
    folder = places.cache / case.shape / "arrays"
    offsets, words = np.load(folder / "offsets.npy"), np.load(folder / "vocabulary.npy", mmap_mode="r")
    sizes = {"tokens": int(offsets[-1]), "pages": len(offsets) - 1, "types": len(words)}
    samplers = dict(zip(SAMPLERS, (_authorless, _mallet, _tomotopy, _topica), strict=True))
    return sizes | samplers[case.tool](case, places, folder, limit)


@contextlib.contextmanager
def _limited(seconds: float | None) -> Iterator[None]:
    signal.setitimer(signal.ITIMER_REAL, seconds or 0)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)


def _pages(folder: Path) -> Iterator[list[str]]:
    word, words = np.load(folder / "word.npy", mmap_mode="r"), np.load(folder / "vocabulary.npy").astype(object)
    return (words[word[start:end]].tolist() for start, end in pairwise(np.load(folder / "offsets.npy")))


def _scored(case: Case, places: Places, found: Any) -> float:
    """The held-out likelihood of a peer's last topics and priors, given as `Assignments` or a Mallet state file."""
    from authorless.data.priors import Priors
    from authorless.data.state import State
    from authorless.interop.mallet_state import read_state
    from authorless.measure.heldout import held_out
    from benchmarks.inputs import Inputs

    inputs, found = Inputs(places, case.shape), read_state(found) if isinstance(found, Path) else found
    corpus = replace(inputs.corpus(), word=found.word, vocabulary=found.vocabulary)
    state = State(corpus, found.topic, Priors(found.alpha, found.beta))
    return held_out(state, inputs.corpus("test-"), unseen="skip").per_token


class _Reached(Exception):
    """Ends a run that has reached its goal."""


def _authorless(case: Case, places: Places, folder: Path, goal: float | None) -> dict[str, Any]:
    """The default schedule. The clock stands still while a state is scored."""
    from authorless.measure.heldout import held_out
    from authorless.runtime import parallel
    from authorless.settings import ComputeSettings, TrainSettings
    from authorless.train import compile_kernels, train
    from authorless.train.schedule import Schedule
    from benchmarks.inputs import Inputs

    corpus, test = (Inputs(places, case.shape).corpus(prefix) for prefix in ("", "test-"))
    settings = TrainSettings(topics=case.topics, sweeps=case.sweeps, seed=int(case.variant or 0))
    curve, made, watch, result = [], iter(range(case.sweeps + 1)), Stopwatch(), {}

    def score(current: Any) -> None:
        sweeps = next(made)
        if sweeps == case.sweeps or (sweeps and sweeps % (SCORING_INTERVAL * (1 if sweeps < 400 else 3)) == 0):
            with watch.paused():
                result.setdefault("peak_mb", own_peak_mb())
                curve.append((sweeps, watch.seconds, held_out(current(), test, unseen="skip").per_token))
                if goal is not None and curve[-1][2] >= goal:
                    raise _Reached

    with parallel.using(ComputeSettings(threads=case.threads)):
        compile_kernels(settings, corpus)
        with contextlib.suppress(_Reached), watch:
            history = train(corpus, settings, checkpoint=score).history
            earlier = (replace(history, trace=history.trace[:end]) for end in range(1, len(history.trace) + 1))
            level = (then for then in earlier if Schedule.of(settings).trend(then, len(corpus.word)) == "level")
            result["default_sweeps"] = next(level, history).trace[-1][0]
    return result | {"seconds": curve[-1][1], "held_out": curve[-1][2], "curve": curve}


def _mallet(case: Case, places: Places, folder: Path, limit: float | None) -> dict[str, Any]:
    """It is timed from the line that it logs when its counts are set up, to the one after its last sweep."""
    with TemporaryDirectory() as scratch:
        done = mallet.run(
            places.mallet,
            *("train-topics", "--input", folder.with_name("mallet") / "corpus.mallet", "--num-topics", case.topics),
            *("--num-iterations", case.sweeps, "--num-threads", case.threads, "--alpha", ALPHA_SUM, "--beta", BETA),
            *("--optimize-interval", INTERVAL, "--optimize-burn-in", BURN_IN),
            *("--random-seed", 1, "--show-topics-interval", 0, "--output-state", state := Path(scratch) / "state.gz"),
        )
        began = next(when for when, line in done.lines if line.startswith("total tokens"))
        times = {int(found[1]): when - began for when, line in done.lines if (found := re.match(r"<(\d+)> LL", line))}
        return {
            "seconds": times[case.sweeps],
            "trial_seconds": times[round(TRIAL_SHARE * case.sweeps)],
            "peak_mb": done.peak_mb,
            "held_out": _scored(case, places, state),
        }


def _tomotopy(case: Case, places: Places, folder: Path, limit: float | None) -> dict[str, Any]:
    import tomotopy

    model = tomotopy.LDAModel(k=case.topics, alpha=ALPHA_SUM / case.topics, eta=BETA, seed=1)
    model.optim_interval, model.burn_in = INTERVAL, BURN_IN
    for page in _pages(folder):
        model.add_doc(page)
    model.train(0, workers=case.threads)
    trial, watch = round(TRIAL_SHARE * case.sweeps), Stopwatch()
    with _limited(limit), watch:
        model.train(trial, workers=case.threads)
    result = {"trial_seconds": watch.seconds}
    with watch:
        model.train(case.sweeps - trial, workers=case.threads)
    result |= {"seconds": watch.seconds, "peak_mb": own_peak_mb()}

    from authorless.interop.python_models import from_python

    return result | {"held_out": _scored(case, places, from_python(model, None))}


def _topica(case: Case, places: Places, folder: Path, limit: float | None) -> dict[str, Any]:
    """Its exact sampler, without the further sweeps and stored draws that it makes by default."""
    import topica

    corpus = topica.Corpus.from_documents(list(_pages(folder)))
    priors = {"alpha_sum": ALPHA_SUM, "beta": BETA, "optimize_interval": INTERVAL, "burn_in": BURN_IN}

    def fitted(sweeps: int) -> tuple[Any, float]:
        model = topica.LDA(case.topics, sampler="sparse", num_threads=case.threads, seed=1, **priors)
        with Stopwatch() as watch:
            model.fit(corpus, iters=sweeps, num_samples=1, sample_interval=0, keep_theta_draws=False, progress=False)
        return model, watch.seconds

    with _limited(limit):  # it cannot go on from a state, so the trial is a run of its own
        _, trial_seconds = fitted(round(TRIAL_SHARE * case.sweeps))
    model, seconds = fitted(case.sweeps)
    result = {"seconds": seconds, "trial_seconds": trial_seconds, "peak_mb": own_peak_mb()}
    with TemporaryDirectory() as scratch:
        model.save_state(str(state := Path(scratch) / "state.gz"))
        return result | {"held_out": _scored(case, places, state)}
