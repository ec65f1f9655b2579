"""What one process answers from: its store, and threads for heavy work."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fofgraph.recommender import Recommender
from fofgraph.service.committing import Committer
from fofgraph.service.limits import HEAVY_THREADS, MAX_WAITING
from fofgraph.service.replies import Refusal
from fofgraph.service.setup import Setup
from fofgraph.service.watching import Watcher


class Worker:
    """Only the event loop calls it."""

    def __init__(self, setup: Setup, loop: asyncio.AbstractEventLoop) -> None:
        self.roster = setup.roster
        self.started = asyncio.Event()
        self.watcher = Watcher(setup, lambda: loop.call_soon_threadsafe(self.started.set))
        self.committer = Committer(lambda: self.watcher.store)
        self._offline = setup.offline
        self._loop = loop
        self._current: Recommender | None = None
        self._heavy = ThreadPoolExecutor(HEAVY_THREADS, "heavy")
        self._waiting = 0

    def recommender(self) -> Recommender:
        """With every edit that this home had acknowledged when the caller's request arrived.

        The loop runs things in the order of their arrival. So all that it runs before `_forget` arrived before
        this look at the store, and can share it.
        """
        self.committer.questions += 1
        if self._current is None:
            if not self._offline:
                self.watcher.check_confirmed()
            self._loop.call_soon(self._forget)
            self._current = self.watcher.store.cached_recommender()
        return self._current

    def _forget(self) -> None:
        self._current = None

    async def on_thread[T](self, work: Callable[..., T], *arguments: object) -> T:
        if self._waiting >= MAX_WAITING:
            message = "Too many heavy requests are waiting; try again."
            raise Refusal(429, message, ("retry-after", "1"), code="busy")
        self._waiting += 1
        try:
            return await self._loop.run_in_executor(self._heavy, work, *arguments)
        finally:
            self._waiting -= 1

    def close(self) -> None:
        self._heavy.shutdown()
        self.committer.close()
        self.watcher.close()
