"""The `guided` treatment: thin names, train a short pilot, and thin further only what formed source-specific topics."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from authorless.data.arrays import Array
from authorless.data.corpus import Corpus
from authorless.data.state import State
from authorless.run.guided.ladder import RATIOS, Ladder, Rung
from authorless.run.guided.record import Record, recorded, restored_pilot, restored_rung
from authorless.run.memory import require_memory
from authorless.runtime import progress
from authorless.settings import Settings
from authorless.settings.treatment_names import Treatment
from authorless.train import train
from authorless.treat.rates import Usage
from authorless.treat.subsample import thin

FIRST_RUNG_SHARE = 0.4  # of the pilot's sweeps; topics have to form before they can be judged


class Guide:
    """Finds the stop rates of each source column in turn.

    Args:
        start: a record to go on from. The result is that of an unbroken run.
        checkpoint: called after each sweep of the pilot, with a function that builds the current record.
    """

    def __init__(self, settings: Settings, start: Record, checkpoint: Callable[[Callable[[], Record]], None]) -> None:
        self.start, self.checkpoint = start, checkpoint
        self.level, self.seed = Treatment.named(settings.treat.treatment).level, settings.train.seed
        # Priors that adapt early and often let a short pilot find the small topics of a long run.
        self.training = replace(settings.train, seed=self.seed ^ 1 << 62, burn_in=10, optimize_interval=5)
        self.stops = np.linspace(FIRST_RUNG_SHARE, 1, len(RATIOS)) * settings.treat.pilot_sweeps
        self.earlier_columns: Mapping[str, Array] = {}

    def __call__(self, corpus: Corpus, column: str, usage: Usage, spared: Array) -> Array:
        """The stop rate of each entry of `usage`. Those that `spared` marks stay at 0."""
        require_memory(corpus, self.training)
        ladder, place = Ladder(corpus, column, usage, self.level), corpus.catalogue.source_columns.index(column)
        topics = self.training.topics
        rung = restored_rung(self.start, place, len(spared), topics) or ladder.top(spared, topics)
        pilot: State | None = None
        with progress.task("Guiding the treatment with a pilot model", len(RATIOS) - rung.number) as advance:
            while not rung.is_last:
                # The same seed drops the same tokens at the same rate, so each rung's tokens are among the last one's.
                thinned = thin(corpus, column, usage, ladder.rates(rung), self.seed)
                if not len(thinned.word):
                    break
                # This lets go of the last rung's tokens before training.
                pilot = pilot.follow(thinned) if pilot else restored_pilot(self.start, place, thinned)
                training = replace(self.training, sweeps=round(self.stops[rung.number]))
                pilot = train(thinned, training, start=pilot, checkpoint=partial(self._offer, place, rung))
                rung = ladder.below(rung, pilot)
                advance(1)
        if column != corpus.catalogue.source_columns[-1]:
            self.earlier_columns = {**self.earlier_columns, **recorded(place, rung)}
        return ladder.rates(rung)

    def _offer(self, place: int, rung: Rung, pilot: Callable[[], State]) -> None:
        self.checkpoint(lambda: {**self.earlier_columns, **recorded(place, rung, pilot())})
