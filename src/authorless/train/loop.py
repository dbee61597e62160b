"""The training loop: sweeps, updates of the priors, the trace and checkpoints."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import numpy as np

from authorless.data.arrays import allocate, uniforms
from authorless.data.corpus import SHARD_TOKENS, Corpus
from authorless.data.priors import Priors
from authorless.data.state import History, State
from authorless.runtime import parallel, progress
from authorless.runtime.errors import UserError
from authorless.settings import TrainSettings
from authorless.train import optimise
from authorless.train.engine import Engine
from authorless.train.grid import grid_for
from authorless.train.likelihood import likelihood_of, page_lengths

Checkpoint = Callable[[Callable[[], State]], None]

TRACE_INTERVAL = 10
EVIDENCE = "alpha_evidence"  # its name in `State.carry`
FIRST_TOPICS_STREAM = 0x70_1C5


def train(
    corpus: Corpus, settings: TrainSettings, *, start: State | None = None, checkpoint: Checkpoint | None = None
) -> State:
    """Fit LDA by collapsed Gibbs sampling, up to `settings.sweeps` sweeps in all.

    Args:
        start: a state of this corpus to go on from. The result is that of an unbroken run.
        checkpoint: called before the first sweep and after each, with a function that builds the current state.
            That function is of use only until the call returns.

    >>> corpus = Corpus.from_tokens([["sea", "ship"] * 9, ["court", "law"] * 9])
    >>> train(corpus, TrainSettings(topics=2, sweeps=20))
    <State: 2 topics after 20 sweeps, 36 tokens>
    """
    settings = replace(settings, grid=settings.grid or grid_for(corpus))
    start = _first_state(corpus, settings) if start is None else _checked(start, corpus, settings)
    with (
        progress.task(f"Training {settings.topics} topics", max(settings.sweeps - start.sweeps, 0)) as advance,
        closing(_engine(start, settings)) as engine,
    ):
        chain = _Chain(engine, start, settings)
        while True:
            if checkpoint is not None:
                checkpoint(chain.state)
            if chain.sweeps >= settings.sweeps:
                return chain.state()
            chain.step()
            advance(1)


def is_finished(state: State, settings: TrainSettings) -> bool:
    """Whether `train` would make no more sweeps from a state."""
    return state.sweeps >= settings.sweeps


def compile_kernels(settings: TrainSettings) -> None:
    """Compile what `train` needs, or load it from the cache, so that a timing can leave that out."""
    if settings.device == "gpu":
        from authorless.train.gpu import require

        require()
    corpus = Corpus.from_tokens([["a", "b"] * 8] * 4)
    with progress.task("Compiling the sampler"):
        grid = 1
        if (client := parallel.workers().client) is not None:
            grid = min(max(len(client.nthreads()), 2), settings.grid or 2)  # a group for each worker
        train(corpus, replace(settings, sweeps=1, burn_in=0, optimize_interval=1, grid=grid))


def memory_needed(corpus: Corpus, settings: TrainSettings) -> int:
    """About how many bytes the sampler takes on one machine, besides the corpus and the topics that it returns."""
    from authorless.train.cpu.blocks import size_in_bytes

    return size_in_bytes(corpus.lengths, corpus.word_counts, settings.topics, settings.grid or grid_for(corpus))


def _engine(start: State, settings: TrainSettings) -> Engine:
    if settings.device == "gpu":
        from authorless.train.gpu import GpuEngine

        return GpuEngine(start, settings)
    if (client := parallel.workers().client) is not None and settings.grid != 1:
        from authorless.train.cluster.engine import ClusterEngine

        return ClusterEngine(start, settings, client)
    from authorless.train.cpu.engine import ThreadEngine

    return ThreadEngine(start, settings)


def _first_state(corpus: Corpus, settings: TrainSettings) -> State:
    """Every token in a random topic."""
    topic = allocate(len(corpus.word), np.uint16)
    for first in range(0, len(topic), SHARD_TOKENS):
        part = topic[first : first + SHARD_TOKENS]
        part[:] = uniforms(settings.seed, FIRST_TOPICS_STREAM, first, len(part)) * settings.topics
    return State(corpus, topic, Priors(np.full(settings.topics, settings.alpha_sum / settings.topics), settings.beta))


def _checked(start: State, corpus: Corpus, settings: TrainSettings) -> State:
    if start.topic_count != settings.topics:
        raise UserError(
            f"--topics is {settings.topics}, but the model to go on from has {start.topic_count}. "
            "Keep its number of topics, or train afresh."
        )
    if len(start.topic) != len(corpus.word):
        raise UserError("The model to go on from does not give each token of this corpus a topic. Train afresh.")
    evidence = start.carry.get(EVIDENCE, np.zeros(start.topic_count + 1))
    if evidence.shape != (start.topic_count + 1,) or not (np.isfinite(evidence) & (evidence >= 0)).all():
        raise UserError("The model to go on from has a damaged record of its last sweeps. Train afresh.")
    return replace(start, corpus=corpus, topic=np.asarray(start.topic, np.uint16))


class _Chain:
    """An engine, with the priors and the record of the sweeps so far."""

    def __init__(self, engine: Engine, start: State, settings: TrainSettings) -> None:
        self.engine, self.settings, self.corpus = engine, settings, start.corpus
        self.priors, self.sweeps, self.trace = start.priors, start.sweeps, list(start.trace)
        self.updates, self.changed_at = start.history.updates, start.history.changed_at
        self.pilot_sweeps = start.history.pilot_sweeps
        self.evidence = start.carry.get(EVIDENCE, np.zeros(start.topic_count + 1))
        self.lengths = page_lengths(start.corpus)

    def step(self) -> None:
        """Sweep once. Like Mallet, pool the evidence for α over every tenth sweep since its last update."""
        self.sweeps += 1
        number = self.pilot_sweeps + self.sweeps
        self.engine.sweep(number, self.priors.alpha, self.priors.beta)
        interval = self.settings.optimize_interval
        optimizing = interval > 0 and number > self.settings.burn_in
        updating = optimizing and number % interval == 0
        pooling = updating or (optimizing and number % min(10, interval) == 0)
        tracing = self.sweeps % TRACE_INTERVAL == 0
        if not (pooling or tracing):
            return
        counts, word_count = self.engine.histograms(), len(self.corpus.vocabulary)
        if pooling:
            self.evidence = self.evidence + optimise.alpha_evidence(counts, self.lengths, self.priors.alpha)
        if updating:
            alpha = optimise.next_alpha(self.priors.alpha, self.evidence)
            self.priors = replace(
                self.priors, alpha=alpha, beta=optimise.next_beta(self.priors.beta, counts, word_count)
            )
            self.evidence, self.updates = np.zeros_like(self.evidence), self.updates + 1
        if tracing:
            self.trace.append((self.sweeps, likelihood_of(counts, self.lengths, word_count, self.priors)))

    def state(self) -> State:
        topic, carry = self.engine.snapshot(), {EVIDENCE: self.evidence}
        stop = "asked" if self.sweeps >= self.settings.sweeps else None
        history = History(self.sweeps, tuple(self.trace), self.updates, self.changed_at, stop, self.pilot_sweeps)
        return State(self.corpus, topic, self.priors, history, carry)
