"""One Dask worker's part in a model: some page groups, which stay, and as many word groups, which move on."""

import asyncio
import weakref
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import Any

import numpy as np
from distributed import get_worker
from distributed.protocol import to_serialize

from authorless.data.arrays import Array
from authorless.train.cluster.packing import pack, unpack
from authorless.train.cpu.blocks import Blocks
from authorless.train.cpu.layout import GridLayout
from authorless.train.engine import Histogram

Address = tuple[str, str]  # a worker, and the key of a `Member` on it

CHECK_SECONDS = 0.2


async def call(send: Callable[..., Awaitable[Any]], key: str, method: str, *arguments: Any) -> Any:
    """Call a member's method through a connection to its worker.

    Dask's `Actor` sends the same message, but its future never ends if the worker has lost the actor. It also starts
    a client on every worker that holds one, and takes about twice as long.
    """
    # Plain values travel in the message itself, which is several times quicker.
    wrapped = [value if isinstance(value, int | str | bytes) else to_serialize(value) for value in arguments]
    reply = await send(actor=key, function=method, args=wrapped, kwargs={})
    if reply["status"] != "OK":
        raise reply["exception"]
    return reply["result"]


def summing_rounds(members: int) -> list[tuple[int, bool]]:
    """How a ring adds up a number from each member, so that all have the sum after log₂ rounds.

    A member knows the sum over a stretch of the ring that begins with itself. Each round doubles that stretch, or comes
    one short of doing so. It is given as how far back each member sends its sum, and whether with its own number in it.

    >>> summing_rounds(5)
    [(1, True), (1, False), (2, False)]
    """
    if members == 1:
        return []
    return [*summing_rounds((members + 1) // 2), (members // 2, members % 2 == 0)]


class Member:
    """A Dask actor, which lasts until the client lets go of it. Its methods run on the worker's event loop."""

    def __init__(
        self, layout: GridLayout, first_group: int, lengths: list[Array], rank: int, ring: list[Address]
    ) -> None:
        self.worker, self.rank, self.ring = get_worker(), rank, ring
        self.blocks = Blocks(layout, first_group, lengths, self.worker.state.nthreads)
        weakref.finalize(self, self.blocks.close)
        self.totals = np.zeros(self.blocks.width, np.int64)
        self.inbox: dict[int, asyncio.Future[tuple[bytes, ...]]] = defaultdict(asyncio.Future)
        self.step = self.bytes_sent = 0

    async def load(self, group: int, word: Array, topic: Array) -> None:
        """Take in a page group's tokens."""
        tokens = await asyncio.to_thread(self.blocks.load, group, word, topic)
        self.totals += tokens

    async def count(self) -> None:
        """Build the word table, by passing it round once. All members must be called together."""
        await asyncio.to_thread(self.blocks.finish_loading)
        self.totals = await self._exchange(self.totals) + self.blocks.layout.keyword_totals
        await self._go_round(lambda phase, totals: self.blocks.count_words(phase))

    async def sweep(self, number: int, alpha: Array, beta: float) -> int:
        """Sample every block, and say how many bytes were sent. All members must be called together."""
        self.bytes_sent, sample = 0, self.blocks.sampler(number, alpha, beta)
        await self._go_round(lambda phase, totals: sample(phase, phase + 1, totals))
        return self.bytes_sent

    async def histograms(self) -> tuple[Histogram, Histogram, Array]:
        """Those of its pages and of its words, and n_k."""
        return *await asyncio.to_thread(self.blocks.histograms), self.totals

    async def topics_of(self, group: int) -> Array:
        """A page group's topics, sorted by word."""
        return self.blocks.topics_of(group)

    async def deliver(self, step: int, *content: bytes) -> None:
        """Take a message from another member."""
        self.inbox[step].set_result(content)

    async def _go_round(self, work: Callable[[int, Array], None]) -> None:
        slots, grid = self.blocks.slots, self.blocks.layout.grid
        for phase in range(grid):
            own_view = self.totals.copy()
            await asyncio.to_thread(work, phase, own_view)
            self.totals += await self._exchange(own_view - self.totals, slots[phase % len(slots)])
        # Each word group is home again, though not in the slot that the next round starts it in.
        if grid % len(slots):
            slots[:] = np.roll(slots, -grid, axis=0)

    async def _exchange(self, own: Array, slot: Array | None = None) -> Array:
        """The sum of all members' `own`. The word group in `slot` goes to the member before, and the next one's comes.

        It shares the sum's first message, which takes the same way, since each message costs about a millisecond.
        """
        others = np.zeros_like(own)
        for distance, with_own in summing_rounds(len(self.ring)):
            self.step += 1
            content = (others + own * with_own).tobytes(), *(() if slot is None else pack(slot))
            _, theirs = await asyncio.gather(self._send(self.rank - distance, content), self._receive())
            others += np.frombuffer(theirs[0], np.int64)
            if slot is not None:
                unpack(theirs[1], theirs[2], slot)
            slot = None
        return own + others

    async def _send(self, rank: int, content: tuple[bytes, ...]) -> None:
        worker, key = self.ring[rank]
        self.bytes_sent += sum(map(len, content))
        await call(self.worker.rpc(worker).actor_execute, key, "deliver", self.step, *content)

    async def _receive(self) -> tuple[bytes, ...]:
        """Wait for a message. If the sender has died, the client lets go of all members, which ends the wait."""
        message = self.inbox[self.step]
        while not message.done():
            if self.ring[self.rank][1] not in self.worker.state.actors:
                raise ConnectionAbortedError("The client has given up this model.")
            await asyncio.wait([message], timeout=CHECK_SECONDS)
        return self.inbox.pop(self.step).result()
