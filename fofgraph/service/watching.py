"""Keeps a worker's store confirmed and warm, from threads of its own."""

import gc
import os
import time
import traceback
from collections.abc import Callable
from threading import Event, Thread

from fofgraph.errors import FofgraphError, Message, StoreError
from fofgraph.service.limits import CONFIRM_EVERY_SECONDS, MAX_UNCONFIRMED_SECONDS
from fofgraph.service.replies import unavailable
from fofgraph.service.setup import Setup


class Watcher:
    def __init__(self, setup: Setup, on_started: Callable[[], object]) -> None:
        """`on_started` is called after the first try to warm up, whatever came of it."""
        self.store = setup.open_store()
        self.warm = False
        self._setup = setup
        self._reachable = False
        self._reported: str | None = None
        self._stopping = Event()
        # Warming may compile for many seconds, and confirming must not wait for that.
        self._confirming = Thread(target=self._repeat, args=[self._confirm], daemon=True)
        self._warming = Thread(target=self._start, args=[on_started], daemon=True)
        self._warming.start()

    def check_confirmed(self) -> None:
        store = self.store
        if not self._reachable or not (
            store.refreshing or time.time() - (store.confirmed or 0) <= MAX_UNCONFIRMED_SECONDS
        ):
            raise unavailable("The store cannot confirm that it is up to date; try again.", "unconfirmed")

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
        for thread in (self._warming, self._confirming):
            if thread.is_alive():
                thread.join(MAX_UNCONFIRMED_SECONDS)
        self.store.close()

    def _log(self, message: Message) -> None:
        self._setup.progress.advise(t"Worker {os.getpid()}: {message}")

    def _start(self, on_started: Callable[[], object]) -> None:
        self._attempt(self._confirm)
        self._confirming.start()
        self._attempt(self._warm_up)
        on_started()
        self._repeat(self._warm_up)

    def _repeat(self, step: Callable[[], None]) -> None:
        while not self._stopping.wait(CONFIRM_EVERY_SECONDS):
            self._attempt(step)

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except Exception as error:
            self.report(error)

    def _confirm(self) -> None:
        try:
            self.store.confirm()
        except Exception:
            self._reachable = False
            raise
        if self._reported and not self._reachable:
            self._reported = None
            self._log("The store answers again.")
        self._reachable = True

    def _warm_up(self) -> None:
        """Also keeps an idle worker caught up, so that it lets go of old files and its next answer is quick."""
        if not (self._reachable or self._setup.offline):
            return
        try:
            self.store.cached_recommender().warm()
        except StoreError as error:
            if error.code != "store_changed":
                raise
            old, self.store = self.store, self._setup.open_store()  # the home has moved into Neo4j
            old.close()
        if not self.warm:
            gc.freeze()  # or each full collection would stop all answers to search Numba's objects
            self.warm = True
            self._setup.roster.join()
