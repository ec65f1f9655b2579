"""What one process answers from: the store, kept warm and confirmed, and threads for heavy work."""

import asyncio
import os
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fofgraph.errors import FofgraphError, Message, StoreError
from fofgraph.recommender import Recommender
from fofgraph.service import limits
from fofgraph.service.committing import Committer
from fofgraph.service.replies import Refusal, unavailable
from fofgraph.service.setup import Setup


class Worker:
    def __init__(self, setup: Setup, loop: asyncio.AbstractEventLoop) -> None:
        self._open_store = setup.open_store
        self.store = setup.open_store()
        self.roster = setup.roster
        self.committer = Committer(lambda: self.store)
        self.started = asyncio.Event()  # set after the first try to warm up, whatever came of it
        self._offline = setup.offline
        self._loop = loop
        self.warm = False
        self._confirmed_until = 0.0
        self._reported: str | None = None
        self._heavy = ThreadPoolExecutor(limits.HEAVY_THREADS, "heavy")
        self._waiting = 0
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="watch", daemon=True)
        self._watcher.start()

    def recommender(self) -> Recommender:
        """With every edit that this home has acknowledged."""
        self.check_confirmed()
        return self.store.cached_recommender()

    def check_confirmed(self) -> None:
        now = time.monotonic()
        if self.store.refreshing and self._confirmed_until:  # Neo4j is there, and sending a newer graph
            self._confirmed_until = now + limits.MAX_UNCONFIRMED_SECONDS
        if now > self._confirmed_until and not self._offline:
            raise unavailable(
                "The store cannot confirm that answers would be current; try again.", "unconfirmed"
            )

    async def on_thread[T](self, work: Callable[..., T], *arguments: object) -> T:
        if self._waiting >= limits.MAX_WAITING:
            raise Refusal(
                429, "Too many heavy requests are waiting; try again.", ("retry-after", "1"), code="busy"
            )
        self._waiting += 1
        try:
            return await self._loop.run_in_executor(self._heavy, work, *arguments)
        finally:
            self._waiting -= 1

    def report(self, error: Exception) -> None:
        """Tells whoever runs the service, unless it is the same trouble as last time."""
        if repr(error) == self._reported:
            return
        self._reported = repr(error)
        if isinstance(error, FofgraphError):
            self._log(error.message)
        else:
            for line in "".join(traceback.format_exception(error)).splitlines():
                self._log(line)

    def close(self) -> None:
        self._stopping.set()
        self._heavy.shutdown()
        self.committer.close()
        self._watcher.join(limits.MAX_UNCONFIRMED_SECONDS)
        self.store.close()

    def _log(self, message: Message) -> None:
        self.store.progress.advise(t"Worker {os.getpid()}: {message}")

    def _watch(self) -> None:
        """Also keeps an idle worker caught up, so that its next answer is quick."""
        while not self._stopping.is_set():
            try:
                if self._confirm() or self._offline:
                    self._warm_up()
            except Exception as error:
                self.report(error)
                if isinstance(error, StoreError) and error.code == "store_changed":
                    self._reopen()
            if not self.started.is_set():
                self._loop.call_soon_threadsafe(self.started.set)
            self._stopping.wait(limits.CONFIRM_EVERY_SECONDS)

    def _reopen(self) -> None:
        """The home has moved its graph into Neo4j."""
        self._confirmed_until = 0.0
        old, self.store = self.store, self._open_store()
        old.close()

    def _confirm(self) -> bool:
        try:
            self.store.confirm()
        except FofgraphError as error:
            self._confirmed_until = 0.0
            self.report(error)
            return False
        if self._reported and not self._confirmed_until:
            self._reported = None
            self._log("The store answers again.")
        self._confirmed_until = time.monotonic() + limits.MAX_UNCONFIRMED_SECONDS
        return True

    def _warm_up(self) -> None:
        self.store.cached_recommender().warm()
        if not self.warm:
            self.warm = True
            self._confirm()  # the first warming can take longer than a confirmation lasts
            self.roster.join()
