"""The training loop: sweeps, updates of the priors, the trace and checkpoints."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

from authorless.data.arrays import allocate, uniforms
from authorless.data.corpus import Corpus
from authorless.data.state import History, State, Stop
from authorless.runtime import parallel, progress
from authorless.runtime.errors import UserError
from authorless.settings import TrainSettings
from authorless.train import optimise
from authorless.train.engine import Engine, Histograms
from authorless.train.grid import grid_for
from authorless.train.keywords import first_topics, pseudo_counts
from authorless.train.likelihood import likelihood_of, page_lengths
from authorless.train.schedule import MOST_SWEEPS, TRACE_INTERVAL, TYPICAL_SWEEPS, Schedule, first_priors

Checkpoint = Callable[[Callable[[], State]], None]

EVIDENCE = "alpha_evidence"  # its name in `State.carry`
FIRST_TOPICS_STREAM = 0x70_1C5


def train(
    corpus: Corpus, settings: TrainSettings, *, start: State | None = None, checkpoint: Checkpoint | None = None
) -> State:
    """Fit LDA by collapsed Gibbs sampling, up to `settings.sweeps` sweeps in all, or until the model has settled.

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
    with _progress(start.history, settings) as advance, closing(_engine(start, settings)) as engine:
        chain = _Chain(engine, start, settings)
        while True:
            if checkpoint is not None:
                checkpoint(chain.state)
            if _is_over(chain.history, settings):
                return chain.state()
            chain.step()
            advance()


def is_finished(state: State, settings: TrainSettings) -> bool:
    """Whether `train` would make no more sweeps from a state."""
    return _is_over(state.history, settings)


def _is_over(history: History, settings: TrainSettings) -> bool:
    return history.stop in ("settled", "limit") if settings.sweeps is None else history.sweeps >= settings.sweeps


def compile_kernels(settings: TrainSettings, corpus: Corpus | None = None) -> None:
    """Compile what `train` needs for a corpus, or load it from the cache, so that a timing can leave that out.

    The kernels depend on the number of topics and the lengths of the pages. Without a corpus, they are ordinary pages.
    """
    if settings.device == "gpu":
        from authorless.train.gpu import require

        require()
    from authorless.train.cpu.pages import PageLayout

    lengths = np.array([100]) if corpus is None else corpus.lengths
    toy = Corpus.from_tokens([["a", "b"] * PageLayout.of(lengths, settings.topic_count).toy_length] * 2)
    with progress.task("Compiling the sampler"):
        grid = 1
        if (client := parallel.workers().client) is not None:
            grid = min(max(len(client.nthreads()), 2), settings.grid or 2)  # a group for each worker
        train(toy, replace(settings, sweeps=1, burn_in=0, optimize_interval=1, grid=grid, keywords=None))


def memory_needed(corpus: Corpus, settings: TrainSettings) -> int:
    """About how many bytes the sampler takes on one machine, besides the corpus and the topics that it returns."""
    from authorless.train.cpu.blocks import size_in_bytes

    return size_in_bytes(corpus.lengths, corpus.word_counts, settings.topic_count, settings.grid or grid_for(corpus))


@contextmanager
def _progress(history: History, settings: TrainSettings) -> Iterator[Callable[[], None]]:
    """A bar, and the function to call after each sweep. It slows down near an end that is only a forecast."""
    asked = settings.sweeps
    left: float = max(TYPICAL_SWEEPS - history.all_sweeps, 100) if asked is None else asked - history.sweeps
    with progress.task(f"Training {settings.topic_count} topics", max(left, 0)) as advance:

        def swept() -> None:
            nonlocal left
            step = min(1, left / 50) if asked is None else 1
            left -= step
            advance(step)

        yield swept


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
    priors = replace(first_priors(corpus, settings), keywords=pseudo_counts(corpus, settings))
    topic = allocate(len(corpus.word), np.uint16)
    for shard in corpus.shards:
        word = corpus.word[shard.tokens]
        uniform = uniforms(settings.seed, FIRST_TOPICS_STREAM, shard.tokens.start, len(word))
        topic[shard.tokens] = first_topics(word, shard, uniform, priors)
    return State(corpus, topic, priors)


def _checked(start: State, corpus: Corpus, settings: TrainSettings) -> State:
    if start.topic_count != settings.topic_count:
        raise UserError(
            f"--topics is {settings.topic_count}, but the model to go on from has {start.topic_count}. "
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
        self.engine, self.asked, self.schedule = engine, settings.sweeps, Schedule.of(settings)
        self.corpus, self.priors, self.history = start.corpus, start.priors, start.history
        self.evidence = start.carry.get(EVIDENCE, np.zeros(start.topic_count + 1))
        self.lengths = page_lengths(start.corpus)

    def step(self) -> None:
        """Sweep once, and then do what the schedule says."""
        self.history = history = replace(self.history, sweeps=self.history.sweeps + 1, stop=None)
        self.engine.sweep(history.all_sweeps, self.priors.alpha, self.priors.beta)
        pooling, tracing = self.schedule.pools_after(history.all_sweeps), history.sweeps % TRACE_INTERVAL == 0
        if pooling or tracing:
            counts = self.engine.histograms()
            if pooling:
                self.evidence = self.evidence + optimise.alpha_evidence(counts, self.lengths, self.priors.alpha)
            if self.schedule.updates_after(history.all_sweeps):
                self._update(counts)
            if tracing:
                value = likelihood_of(counts, self.lengths, len(self.corpus.vocabulary), self.priors)
                self.history = replace(self.history, trace=(*history.trace, (history.sweeps, value)))
        self.history = replace(self.history, stop=self._reason_to_stop(tracing))

    def _update(self, counts: Histograms) -> None:
        alpha = optimise.next_alpha(self.priors.alpha, self.evidence)
        for _ in range(self.schedule.alpha_steps - 1):
            alpha = optimise.next_alpha(alpha, optimise.alpha_evidence(counts, self.lengths, alpha))
        beta = optimise.next_beta(self.priors, counts, len(self.corpus.vocabulary))
        self.priors, self.evidence = replace(self.priors, alpha=alpha, beta=beta), np.zeros_like(self.evidence)
        self.history = replace(self.history, updates=self.history.updates + 1)

    def _reason_to_stop(self, traced: bool) -> Stop | None:
        if self.asked is not None:
            return "asked" if self.history.sweeps >= self.asked else None
        if traced and self.schedule.trend(self.history, len(self.corpus.word)) == "level":
            return "settled"
        return "limit" if self.history.sweeps >= MOST_SWEEPS else None

    def state(self) -> State:
        return State(self.corpus, self.engine.snapshot(), self.priors, self.history, {EVIDENCE: self.evidence})
