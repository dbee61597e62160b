import os
import signal
import subprocess
import sys
import threading
from contextlib import closing
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import entropy
from support import mallet_state, planted_corpus

from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import State
from authorless.runtime import parallel
from authorless.runtime.errors import UserError
from authorless.settings import ComputeSettings, TrainSettings
from authorless.train import grid_for, log_likelihood, memory_needed, train
from authorless.train.cpu import blocks
from authorless.train.cpu.engine import ThreadEngine
from authorless.train.engine import Histogram, Histograms

QUICK = TrainSettings(sweeps=25, burn_in=4, optimize_interval=12, grid=8)


@pytest.fixture(scope="module")
def corpus():
    return planted_corpus(documents=15)


@pytest.fixture(autouse=True)
def _small_corpora_use_threads_too(monkeypatch):
    monkeypatch.setattr(blocks, "INSTANT_TOKENS", 500)


def everything(state):
    return state.sha256(), state.alpha.tolist(), state.beta, state.sweeps, state.trace


def test_log_likelihood_is_mallets():
    assert log_likelihood(mallet_state()) == pytest.approx(-4.086499, abs=1e-6)


@pytest.mark.parametrize("topics", [6, 300])
def test_a_seed_gives_the_same_model_on_any_number_of_threads(corpus, topics):
    def on(threads, seed=0):
        with parallel.using(ComputeSettings(threads=threads)):
            return everything(train(corpus, replace(QUICK, topics=topics, seed=seed)))

    assert on(1) == on(2) == on(7) == on(64)
    assert on(1)[0] != on(1, seed=1)[0]


def test_a_seed_gives_the_same_model_without_this_processors_vector_instructions(corpus):
    program = (
        "from support import *; from authorless.train import train; from authorless.settings import TrainSettings\n"
        f"for topics in 40, 300: state = train(planted_corpus(documents=15), replace({QUICK!r}, topics=topics)); "
        "print(state.sha256(), state.alpha.tobytes().hex(), state.beta)"
    )
    settings = {"NUMBA_CPU_NAME": "generic", "PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, "-c", "from dataclasses import replace\n" + program]
    printed = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=True).stdout
    here = (train(corpus, replace(QUICK, topics=topics)) for topics in (40, 300))
    assert printed.splitlines() == [f"{state.sha256()} {state.alpha.tobytes().hex()} {state.beta}" for state in here]


@pytest.mark.parametrize("topics", [6, 300])
def test_going_on_from_any_checkpoint_equals_an_unbroken_run(corpus, topics):
    settings, saved = replace(QUICK, topics=topics), []
    unbroken = train(corpus, settings, checkpoint=lambda state: saved.append(state()))
    assert [state.sweeps for state in saved] == list(range(26))
    for start in (saved[0], saved[1], saved[11], saved[12], saved[21], saved[25]):
        assert everything(train(corpus, settings, start=start)) == everything(unbroken)
    shorter = train(corpus, replace(settings, sweeps=21))
    assert everything(train(corpus, settings, start=shorter)) == everything(unbroken)
    assert everything(shorter) == everything(saved[21])


def test_the_trace_is_the_likelihood_of_every_tenth_state(corpus):
    saved = []
    trace = train(corpus, replace(QUICK, topics=70), checkpoint=lambda state: saved.append(state())).trace
    assert dict(trace) == pytest.approx({sweep: log_likelihood(saved[sweep]) for sweep in (10, 20)})


def test_a_model_from_mallet_goes_on_and_stays_as_likely():
    start = mallet_state()
    before = start.sha256()
    after = train(start.corpus, TrainSettings(topics=start.topic_count, sweeps=30), start=start)
    assert after.sha256() != before == start.sha256()
    assert log_likelihood(after) == pytest.approx(log_likelihood(start), abs=0.05)


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: {"priors": Priors(np.ones(7), 0.01)},
        lambda state: {"carry": {"alpha_evidence": np.ones(2)}},
        lambda state: {"carry": {"alpha_evidence": np.full(7, np.nan)}},
    ],
)
def test_a_start_that_does_not_fit_is_refused(damage):
    start = mallet_state()
    with pytest.raises(UserError, match="model to go on from"):
        train(start.corpus, TrainSettings(topics=6), start=replace(start, **damage(start)))


def assert_counts_agree(corpus, settings):
    start = train(corpus, replace(settings, sweeps=0))
    with closing(ThreadEngine(start, settings)) as engine:
        assert np.array_equal(engine.snapshot(), start.topic)
        for sweep in range(settings.sweeps):
            engine.sweep(sweep, start.alpha, start.beta)
        kept, recounted = engine.histograms(), Histograms.of(State(corpus, engine.snapshot(), Priors(start.alpha, 1)))
    words = recounted.word_topic
    words = Histogram.of(np.zeros_like(words.topic), words.count, words.times)
    np.testing.assert_equal(astuple(kept), astuple(replace(recounted, word_topic=words)))


@given(
    st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=70), min_size=1, max_size=8).filter(any),
    st.sampled_from([1, 2, 16, 17, 64, 65, 300, 10_000]),
    st.integers(1, 10),
)
def test_counts_agree_with_assignments(pages, topics, grid):
    assert_counts_agree(Corpus.from_tokens(pages), TrainSettings(topics=topics, grid=grid, sweeps=4))


@pytest.mark.parametrize("topics", [2, 300])
def test_counts_beyond_sixteen_bits_do_not_overflow(topics):
    corpus = Corpus.from_tokens([["a"] * 150_000, ["b"] * 0xFFFF, ["c"] * 255, ["d"] * 256])
    alpha = np.r_[1.0, np.full(topics - 1, 1e-10)]
    start = State(corpus, np.zeros(len(corpus.word), np.uint16), Priors(alpha, 0.01))
    end = train(corpus, TrainSettings(topics=topics, sweeps=10, grid=2), start=start)
    assert end.topic_tokens[0] >= len(corpus.word) - 10
    assert end.trace[-1][1] == pytest.approx(log_likelihood(end))


@pytest.mark.parametrize(("topics", "grid"), [(10, 1), (10, 4), (70, 4)])
def test_planted_themes_are_recovered(topics, grid):
    corpus = planted_corpus(name_share=0, documents=20)
    state = train(corpus, TrainSettings(topics=topics, sweeps=150, grid=grid, alpha_sum=1))
    theme = np.unique([word[:7] for word in corpus.vocabulary], return_inverse=True)[1]
    topic_theme = state.topic_word @ np.eye(6)[theme]
    assert topic_theme.max(axis=1).sum() > 0.98 * len(corpus.word)
    assert set(topic_theme.argmax(axis=1)) == set(range(6))


def test_larger_grids_agree_with_a_grid_of_one():
    corpus = planted_corpus(documents=12, length=60)

    def scores(grid):
        for seed in range(8):
            state = train(corpus, TrainSettings(topics=16, sweeps=120, grid=grid, seed=seed))
            both = state.source_topic().toarray()
            yield log_likelihood(state), entropy(both.sum(0)) + entropy(both.sum(1)) - entropy(both.ravel())

    exact = np.mean(list(scores(1)), axis=0)
    for grid in (4, 16):
        likelihood, information = np.mean(list(scores(grid)), axis=0)
        assert likelihood == pytest.approx(exact[0], abs=0.05)
        assert information == pytest.approx(exact[1], rel=0.05)


@pytest.mark.parametrize("pages", [[[]], [["a"]], [["a", "a"], [], ["a"]], [["a", "b", "c"] * 30], [["a"], ["b"]] * 20])
@pytest.mark.parametrize("topics", [1, 3, 200])
def test_priors_stay_finite_on_tiny_corpora(pages, topics):
    state = train(Corpus.from_tokens(pages), TrainSettings(topics=topics, sweeps=100, burn_in=0, optimize_interval=1))
    numbers = np.r_[state.alpha, state.beta]
    assert (np.isfinite(numbers) & (numbers > 0)).all()
    assert np.isfinite(log_likelihood(state))


def test_the_grid_grows_with_the_corpus(corpus):
    sizes = 0, 30_000, 400_000, 6_000_000, 50_000_000, 500_000_000
    grids = [grid_for(replace(corpus, word=np.broadcast_to(0, size))) for size in sizes]
    assert grids == [1, 1, 8, 16, 64, 128]


def test_the_memory_needed_is_close_to_what_the_tables_take(corpus):
    settings = TrainSettings(topics=500, sweeps=0, grid=2)
    with closing(ThreadEngine(train(corpus, settings), settings)) as engine:
        taken = sum(array.nbytes for array in engine.blocks.tables[:5]) + engine.blocks.slots.nbytes
    assert memory_needed(corpus, settings) == pytest.approx(taken, rel=0.1)


@pytest.fixture
def _ctrl_c_is_heard():
    """A shell starts background jobs with it ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("_ctrl_c_is_heard")
@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs a signal to the main thread")
def test_ctrl_c_ends_the_run_and_its_threads(corpus):
    before = set(threading.enumerate())
    timer = threading.Timer(0.1, signal.pthread_kill, [threading.get_ident(), signal.SIGINT])

    def start_timer(_):
        if timer.ident is None:
            timer.start()

    with parallel.using(ComputeSettings(threads=4)), pytest.raises(KeyboardInterrupt):
        train(corpus, replace(QUICK, sweeps=20_000, topics=2000), checkpoint=start_timer)
    timer.join()
    assert set(threading.enumerate()) <= before
