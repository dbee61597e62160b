"""The client's hold on the members of a cluster that train one model."""

import asyncio
import time
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from itertools import pairwise
from typing import Any

from authorless.data.arrays import Array
from authorless.runtime import parallel
from authorless.train.cluster.member import CHECK_SECONDS, Member, call
from authorless.train.cpu.layout import GridLayout

GROUPS_IN_FLIGHT = 4


class Team:
    """A `Member` on each worker, with consecutive page groups."""

    def __init__(self, client: Any, layout: GridLayout, lengths: list[Array]) -> None:
        self.client, workers = client, sorted(parallel.wait_for_workers(client))[: layout.grid]
        self.ring = [(worker, f"sampler-{uuid.uuid4().hex}") for worker in workers]
        spans = list(pairwise(rank * layout.grid // len(workers) for rank in range(len(workers) + 1)))
        self.homes = [(rank, group) for rank, (first, end) in enumerate(spans) for group in range(end - first)]
        self.members = [
            client.submit(
                Member, layout, first, lengths[first:end], rank, self.ring, key=key, workers=[worker], actor=True
            )
            for rank, ((first, end), (worker, key)) in enumerate(zip(spans, self.ring, strict=True))
        ]

    def wait_until_ready(self) -> None:
        """Wait for every member to be made."""
        for member in self.members:
            while not member.done():
                self._check_workers()
                time.sleep(0.01)
            if member.status == "error":
                self._check_workers()  # Dask has errors of its own for an actor whose worker has died
                raise member.exception()

    def all(self, method: str, *arguments: Any) -> list[Any]:
        """Call every member at once."""
        return self._results([self._start(rank, method, *arguments) for rank in range(len(self.ring))])

    def by_group(self, method: str, arguments: Iterable[tuple[Any, ...]]) -> Iterator[Any]:
        """Call the member of each page group in turn. Only a few groups' arguments and results are held at a time."""
        pending: deque[Future[Any]] = deque()
        for (rank, group), rest in zip(self.homes, arguments, strict=True):
            pending.append(self._start(rank, method, group, *rest))
            if len(pending) == GROUPS_IN_FLIGHT:
                yield from self._results([pending.popleft()])
        yield from self._results(list(pending))

    def release(self) -> None:
        """Let go of the members, which ends whatever they are doing."""
        for member in self.members:
            member.release()

    def _start(self, rank: int, method: str, *arguments: Any) -> Future[Any]:
        worker, key = self.ring[rank]

        # The client may have no route to the workers, as with a tunnel to a cluster's login node.
        async def through_scheduler(**message: Any) -> Any:
            return await self.client.scheduler.proxy(worker=worker, msg={"op": "actor_execute", **message})

        calling = call(through_scheduler, key, method, *arguments)
        return asyncio.run_coroutine_threadsafe(calling, self.client.loop.asyncio_loop)

    def _results(self, calls: list[Future[Any]]) -> list[Any]:
        while True:
            done, running = wait(calls, CHECK_SECONDS, FIRST_EXCEPTION)
            for finished in done:
                finished.result()
            if not running:
                return [finished.result() for finished in calls]
            self._check_workers()

    def _check_workers(self) -> None:
        if lost := {worker for worker, _ in self.ring} - set(self.client.nthreads()):
            raise ConnectionError(f"the worker at {min(lost)} is gone")
