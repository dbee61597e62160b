"""Sampling one model on a Dask cluster, with the grid and the kernel of one machine, and so with the same result."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from authorless.data.arrays import Array, allocate
from authorless.data.state import State
from authorless.runtime import progress
from authorless.runtime.errors import UserError
from authorless.settings import TrainSettings
from authorless.train.cluster.member import CHECK_SECONDS
from authorless.train.cluster.team import Team
from authorless.train.cpu.layout import GridLayout
from authorless.train.engine import Histogram, Histograms
from authorless.train.grid import page_groups

Result = TypeVar("Result")

MOST_FAILURES_IN_A_ROW = 4
COPY_SHARE = 0.02  # of the time, for copies of the topics to start again from


class ClusterEngine:
    """An `Engine` whose blocks are spread over the workers.

    Now and then it copies the topics to the client. If a worker is lost, the workers that are left start from that copy
    and repeat the sweeps since, which come out the same.
    """

    def __init__(self, start: State, settings: TrainSettings, client: Any) -> None:
        self.client, self.corpus, self.layout = client, start.corpus, GridLayout.of(start, settings)
        self.groups = page_groups(self.corpus, self.layout.grid)
        self.team: Team | None = None
        self.copy, self.sweeps_since = start.topic, list[tuple[int, Array, float]]()
        self.bytes_moved = 0  # between workers, in the last sweep
        began = time.perf_counter()
        self._surely(lambda team: None)
        self._plan_next_copy(began)

    def sweep(self, number: int, alpha: Array, beta: float) -> None:
        if time.perf_counter() > self.next_copy:
            self.snapshot()
        self.bytes_moved = sum(self._surely(lambda team: team.all("sweep", number, alpha, beta)))
        self.sweeps_since.append((number, alpha, beta))

    def histograms(self) -> Histograms:
        pages, words, totals = zip(*self._surely(lambda team: team.all("histograms")), strict=True)
        return Histograms(Histogram.merged(pages), Histogram.merged(words), totals[0][: self.layout.topics].copy())

    def snapshot(self) -> Array:
        began, topic = time.perf_counter(), allocate(len(self.corpus.word), np.uint16)

        def fetch(team: Team) -> None:
            by_word = team.by_group("topics_of", [()] * len(self.groups))
            self.layout.restore(self.corpus, self.groups, by_word, topic)

        self._surely(fetch)
        self.copy, self.sweeps_since = topic, []
        self._plan_next_copy(began)
        return topic

    def close(self) -> None:
        if self.team is not None:
            self.team.release()
        self.team = None

    def _plan_next_copy(self, began: float) -> None:
        now = time.perf_counter()
        self.next_copy = now + (now - began) / COPY_SHARE

    def _surely(self, work: Callable[[Team], Result]) -> Result:
        """Do some work with a team that is up to date, forming a new one whenever a worker fails."""
        failures = 0
        while True:
            try:
                return work(self.team or self._new_team())
            except BaseException as error:
                self.close()
                # A worker that came back at its old address answers with a KeyError for the member that it lost.
                if not isinstance(error, OSError | KeyError):
                    raise
                if (failures := failures + 1) == MOST_FAILURES_IN_A_ROW:
                    raise UserError(
                        f"The cluster failed {failures} times in a row ({error}). Look in the workers' logs: if they "
                        "ran out of memory, give each more or start more of them."
                    ) from error
                progress.say(f"The cluster failed ({error}). Repeating {len(self.sweeps_since)} sweeps.")
                time.sleep(failures * CHECK_SECONDS)  # for the scheduler to notice too

    def _new_team(self) -> Team:
        self.team = team = Team(self.client, self.layout, [np.diff(group.offsets) for group in self.groups])
        team.wait_until_ready()
        list(
            team.by_group("load", ((self.corpus.word[group.tokens], self.copy[group.tokens]) for group in self.groups))
        )
        team.all("count")
        for sweep in self.sweeps_since:
            team.all("sweep", *sweep)
        return team
