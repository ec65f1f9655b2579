"""Group commit: the batches that arrive during one transaction share the next, and its wait for the disk."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fofgraph.errors import InputError
from fofgraph.graph.events import Event
from fofgraph.graph.live.planning import Outcome
from fofgraph.service.limits import BUSY_GATHER_SECONDS, BUSY_QUESTIONS, GATHER_SECONDS, MAX_EVENTS
from fofgraph.stores.store import Store

type _Waiting = tuple[list[Event], asyncio.Future[Outcome]]


class Committer:
    def __init__(self, store: Callable[[], Store]) -> None:
        self.questions = 0  # that the worker got since the last commit began
        self._store = store
        self._waiting: deque[_Waiting] = deque()
        self._draining: asyncio.Task[None] | None = None
        self._expected, self._gathered = 0, asyncio.Event()
        self._writer = ThreadPoolExecutor(1, "commit")
        self._purger = ThreadPoolExecutor(1, "purge")

    async def commit(self, batch: list[Event]) -> Outcome:
        """Returns once the batch is durable, and any user that it erases has left the store's files."""
        loop = asyncio.get_running_loop()
        self._waiting.append((batch, committed := loop.create_future()))
        if len(self._waiting) >= self._expected:
            self._gathered.set()
        self._draining = self._draining or loop.create_task(self._drain())
        outcome: Outcome = await committed
        if any(event.kind == "user" and event.action == "remove" for event in batch):
            await loop.run_in_executor(self._purger, self._store().purge)
        return outcome

    def close(self) -> None:
        self._writer.shutdown()
        self._purger.shutdown()

    async def _drain(self) -> None:
        while self._waiting:
            group, events = [], 0
            while self._waiting and events < MAX_EVENTS:
                group.append(self._waiting.popleft())
                events += len(group[-1][0])
            self.questions = 0
            await self._commit_together(group)
            await self._gather(len(group))
        self._draining = None

    async def _gather(self, answered: int) -> None:
        """Clients that were just answered tend to send more, and waiting for them halves the commits."""
        self._expected = len(self._waiting) + answered
        self._gathered.clear()
        seconds = BUSY_GATHER_SECONDS if self.questions >= BUSY_QUESTIONS else GATHER_SECONDS
        timer = asyncio.get_running_loop().call_later(seconds, self._gathered.set)
        await self._gathered.wait()
        timer.cancel()

    async def _commit_together(self, group: list[_Waiting]) -> None:
        batches = [batch for batch, _ in group]
        try:
            outcomes = await asyncio.get_running_loop().run_in_executor(
                self._writer, self._store().commit, batches
            )
        except Exception as error:
            if isinstance(error, InputError) and len(group) > 1:  # only the batch at fault is to fail
                for waiting in group:
                    await self._commit_together([waiting])
            else:
                for _, committed in group:
                    committed.set_exception(error)
        else:
            for (_, committed), outcome in zip(group, outcomes, strict=True):
                committed.set_result(outcome)
