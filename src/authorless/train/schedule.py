"""When the priors are optimised, and when training stops. Both follow from a state's history and nothing else."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from authorless.data.corpus import Corpus
from authorless.data.priors import Priors
from authorless.data.state import History
from authorless.settings import TrainSettings
from authorless.settings.train import MALLET_PRIORS

WARM_SWEEPS = 120
TRACE_INTERVAL = 10
LEVEL_SLOPE = 0.02 / 100  # nats per token and sweep
TYPICAL_SWEEPS = 350  # for forecasts
MOST_SWEEPS = 1000

Trend = Literal["rising", "level", "falling"]


@dataclass(frozen=True)
class Schedule:
    """The priors stay fixed for `burn_in` sweeps, and are then optimised every `interval`, or never if that is 0.

    An update takes `alpha_steps` steps in α. One step pools the counts of every tenth sweep since the last, as in
    Mallet. Sweeps are numbered from 1, a pilot's included.
    """

    burn_in: int
    interval: int
    alpha_steps: int

    @classmethod
    def of(cls, settings: TrainSettings) -> "Schedule":
        """Mallet's schedule if any of its options is given, and else the warm start's."""
        if settings.starts_warm:
            return cls(WARM_SWEEPS, interval=5, alpha_steps=4)
        given = settings.mallet_priors
        return cls(given.burn_in, given.optimize_interval, alpha_steps=1)

    def updates_after(self, sweep: int) -> bool:
        """Whether the priors are optimised after a sweep."""
        return self.interval > 0 and sweep > self.burn_in and sweep % self.interval == 0

    def pools_after(self, sweep: int) -> bool:
        """Whether a sweep's counts enter the next update."""
        between = self.interval > 0 and sweep > self.burn_in and sweep % min(10, self.interval) == 0
        return between or self.updates_after(sweep)

    def updates_by(self, sweeps: int) -> int:
        """How many updates an unbroken run of so many sweeps makes."""
        return self.interval and max(sweeps // self.interval - self.burn_in // self.interval, 0)

    def trend(self, history: History, tokens: int) -> Trend | None:
        """Where the likelihood has gone lately; None if the run is too short to tell.

        A straight line is fitted to the last 50 sweeps of the trace, or up to 200 on a small corpus, whose trace is
        noisy. All of them must come after the first update of the priors and the last change to the tokens. The line
        is level if its slope is within `LEVEL_SLOPE` of zero, or within twice its own standard error.
        """
        span = 50 if tokens >= 400_000 else 100 if tokens >= 50_000 else 200
        first_update = self.interval and (self.burn_in // self.interval + 1) * self.interval - history.pilot_sweeps
        points = history.trace[-(span // TRACE_INTERVAL + 1) :]
        if not points or points[-1][0] - points[0][0] < span or points[0][0] <= max(first_update, history.changed_at):
            return None
        sweep, value = np.array(points).T
        (slope, _), covariance = np.polyfit(sweep - sweep.mean(), value, 1, cov=True)
        if abs(slope) <= max(LEVEL_SLOPE, 2 * np.sqrt(covariance[0, 0])):
            return "level"
        return "rising" if slope > 0 else "falling"


def first_priors(corpus: Corpus, settings: TrainSettings) -> Priors:
    """The symmetric priors that training starts with.

    A warm start has large ones, under which tokens change topics easily and broad themes form first. With L the mean
    length of a token's page, Σα = 0.15 L, between 5 and 50. Vβ is 0.25 / (1 + (L / 200)²) of a topic's mean size, and β
    lies between 0.01 and 0.5. Long documents get less, as their topics would gather whole documents and not words; more
    would dissolve small topics on any corpus.
    """
    topics, tokens = settings.topic_count, max(len(corpus.word), 1)
    if settings.starts_warm:
        length = int(corpus.lengths @ corpus.lengths) / tokens
        share = 0.25 / (1 + (length / 200) * (length / 200))
        alpha_sum = min(max(0.15 * length, MALLET_PRIORS.alpha_sum), 50)
        beta = min(max(share * tokens / topics / max(len(corpus.vocabulary), 1), MALLET_PRIORS.beta), 0.5)
    else:
        alpha_sum, beta = settings.mallet_priors.alpha_sum, settings.mallet_priors.beta
    return Priors(np.full(topics, alpha_sum / topics), beta)


def expected_sweeps(settings: TrainSettings) -> int:
    """The sweeps that were asked for, or about as many as a model takes to settle."""
    return TYPICAL_SWEEPS if settings.sweeps is None else settings.sweeps
