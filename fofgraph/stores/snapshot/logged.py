"""A snapshot and its log, which any number of processes read and edit. docs/live.md says how.

A snapshot names its log, so the one rename that installs a snapshot switches both.
"""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from glob import escape
from pathlib import Path
from threading import Lock, Thread

from fofgraph.base.files import is_locked, locked, new_file, sync_folder
from fofgraph.base.forking import ForkSafe
from fofgraph.errors import StoreError
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Graph
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.delta import NOTHING, Delta
from fofgraph.graph.live.folding import fold, rebased
from fofgraph.graph.live.planning import Outcome, plan
from fofgraph.stores.snapshot.file import Notes, Snapshot, damaged, identity_of, read_snapshot, write_snapshot
from fofgraph.stores.snapshot.log import Log

# The log is folded once it has this many entries and changes, or one for so many follows if that is more.
LEAST_FOLDED = 10_000
FOLLOWS_A_CHANGE = 32
_PATIENCE = 4  # at this many times that, writers wait for the fold
# A steady trickle is folded at a quarter of that, since it can afford to, and so the overlay stays small.
TRICKLE_SECONDS, _TRICKLE_SHARE = 60, 4


class _Opened:
    def __init__(self, snapshot: Snapshot, log: Path | None) -> None:
        self.identity, self.notes, self.live = snapshot.identity, snapshot.notes, LiveGraph(snapshot.graph)
        # Two connections, so that no reader waits for a writer's fsync.
        self.reader = Log(log) if log else None
        self.writer = Log(log) if log else None
        self.entries, self.since = 0, time.monotonic()
        self.erasures = False  # whether the files still hold an erased id

    def take(self, number: int, delta: Delta, notes: Notes | None) -> None:
        self.live.apply(delta)
        self.entries, self.notes = number, self.notes | (notes or {})
        self.erasures = bool(self.live.ids.gone)

    def fullness(self) -> float:
        size, limit = self.entries + len(self.live.history), len(self.live.base.follows) // FOLLOWS_A_CHANGE
        trickling = time.monotonic() - self.since > TRICKLE_SECONDS
        due = self.erasures or (trickling and size >= max(LEAST_FOLDED, limit // _TRICKLE_SHARE))
        return max(size / max(LEAST_FOLDED, limit), due)


class LoggedGraph(ForkSafe):
    """Threads may share it. `replace`, `commit` and `delete` go inside `writing`, and may raise OSError."""

    def __init__(self, path: Path, write_lock: Path | None = None) -> None:
        self.path, self._name = path, os.fspath(path)
        self._write_lock, self._fold_lock = write_lock or self._beside("lock"), self._beside("fold.lock")
        self._opened: _Opened | None = None
        self._catching_up, self._appending = Lock(), Lock()
        self._folder: Thread | None = None
        self.watch_forks()

    def _beside(self, ending: str) -> Path:
        return self.path.with_name(f"{self.path.name}.{ending}")

    def current(self) -> LiveGraph | None:
        """With every edit that has been acknowledged. None if nothing is stored."""
        opened = self._current()
        return opened.live if opened else None

    @property
    def notes(self) -> Notes:
        """As of the last call of `current`."""
        return self._opened.notes if self._opened else {}

    def _current(self) -> _Opened | None:
        with self._catching_up:
            try:
                while not self._caught_up():
                    snapshot = read_snapshot(self.path)
                    self._opened = _Opened(
                        snapshot, self._beside(f"{snapshot.log}.log") if snapshot.log else None
                    )
            except FileNotFoundError:
                self._opened = None
            except OSError as error:
                message = f"Cannot read {self.path} ({error.strerror}); check FOFGRAPH_HOME."
                raise StoreError(message, code="cannot_read") from error
            return self._opened

    def _caught_up(self) -> bool:
        """False if another snapshot has to be opened. That is asked last, as a fold deletes the old log."""
        if (opened := self._opened) is None or opened.live.interrupted:
            return False
        try:
            news, failure = opened.reader.after(opened.entries) if opened.reader else None, None
        except sqlite3.Error as error:
            news, failure = None, error
        if identity_of(os.stat(self._name)) != opened.identity:  # noqa: PTH116 (three times as quick)
            return False
        if failure:
            assert opened.reader
            raise damaged(
                self.path,
                f"needs its log of edits, {opened.reader.path.name}, which cannot be read ({failure})",
            )
        if news:
            self._take(opened, *news)
        return True

    def _take(self, opened: _Opened, number: int, delta: Delta, notes: Notes | None) -> None:
        try:
            opened.take(number, delta, notes)
        except BaseException:  # such as Ctrl-C, which may have left half of it applied
            self._opened = None
            raise

    @contextmanager
    def writing(self, lock: AbstractContextManager[None] | None = None) -> Iterator[None]:
        """Keeps out other writers, and afterwards starts a fold if one is due. `lock` takes the same file."""
        with lock or locked(self._write_lock):
            yield
        if (opened := self._opened) and (fullness := opened.fullness()) >= 1:
            if fullness >= _PATIENCE:
                self._fold_if_due()
            elif not (self._folder and self._folder.is_alive()) and not is_locked(self._fold_lock):
                self._folder = Thread(target=self._fold_if_due, name="fofgraph-fold")
                self._folder.start()

    def replace(self, graph: Graph, notes: Notes | None = None) -> None:
        with self._drafted(graph, notes or {}, "draft") as (draft, log):
            self._install(draft, log)

    def commit(
        self,
        batches: Iterable[Sequence[Event]],
        notes: Notes | None = None,
        *,
        by_sync: bool = False,
        now: int | None = None,
    ) -> list[Outcome]:
        """Applies all of the batches or none. `notes` are added to those that are stored, in the same step."""
        opened = self._current()
        delta, outcomes = plan(
            opened.live if opened else LiveGraph(Graph.empty()), batches, by_sync=by_sync, now=now
        )
        if not len(delta) and not notes:
            return outcomes
        # Format 1 has no log, and 0.1.1 has to refuse what has one.
        if opened is None or opened.writer is None:
            self.replace(opened.live.base if opened else Graph.empty(), opened.notes if opened else {})
            opened = self._current()
        assert opened
        assert opened.writer
        number = opened.entries + 1
        with self._appending:
            opened.writer.append(number, delta, notes)
        with self._catching_up:
            if opened.entries < number:
                self._take(opened, number, delta, notes)
        return outcomes

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self._remove_leftovers("")
        self._opened = None

    def purge(self) -> None:
        """Returns once no erased id is left in the files. Do not hold `writing`."""
        while (opened := self._current()) and opened.erasures:
            self.fold()
        if opened:  # a writer that was killed after its fold has left the old log
            with locked(self._fold_lock), locked(self._write_lock):
                self._beside("fold.draft").unlink(missing_ok=True)
                if (opened := self._current()) and opened.reader:
                    self._remove_leftovers(opened.reader.path.name)

    def _fold_if_due(self) -> None:
        # The edits are safe in the log, so a fold that fails, as on a full disk, is merely tried again later.
        with suppress(OSError, StoreError):
            self.fold(only_if_due=True)

    def fold(self, only_if_due: bool = False) -> None:
        """Makes a snapshot of all so far. Writers wait only while the edits made meanwhile move to its log."""
        with locked(self._fold_lock):
            opened = self._current()
            if opened is None or not opened.entries or (only_if_due and opened.fullness() < 1):
                return
            with self._catching_up:
                history, notes = opened.live.history.since(NOTHING), opened.notes
            opened.live.base.ids.hashes()  # here, rather than in each process that opens the new snapshot
            graph, number = fold(opened.live.base, history)
            with self._drafted(graph, notes, "fold.draft") as (draft, log), locked(self._write_lock):
                if self._current() is opened:  # or a load has overtaken the fold
                    later = rebased(opened.live.history.since(history.size()), graph, number)
                    self._install(draft, log, later, opened.notes if opened.notes != notes else None)

    @contextmanager
    def _drafted(self, graph: Graph, notes: Notes, ending: str) -> Iterator[tuple[Path, str]]:
        """The draft's name is fixed and its writer holds a lock, so what a killed one left is overwritten."""
        draft, log = self._beside(ending), os.urandom(8).hex()
        try:
            with new_file(draft, like=self.path) as file:
                write_snapshot(file, graph, notes, log)
            yield draft, log
        finally:
            draft.unlink(missing_ok=True)

    def _install(
        self, draft: Path, name: str, later: Delta | None = None, notes: Notes | None = None
    ) -> None:
        log = Log(self._beside(f"{name}.log"))
        with new_file(log.path, like=self.path):
            pass
        with self._appending:
            log.create()
            if later or notes:
                log.append(1, later or Delta(), notes)
            log.close()
        sync_folder(self.path.parent)
        draft.replace(self.path)
        sync_folder(self.path.parent)
        self._remove_leftovers(log.path.name)

    def _remove_leftovers(self, log: str) -> None:
        """Older logs and what killed writers left, either of which may hold an id that has been erased."""
        drafts = [self._beside("draft"), self.path.with_suffix(".draft")]  # the second is that of format 1
        drafts += [] if is_locked(self._fold_lock) else [self._beside("fold.draft")]
        for file in [*drafts, *self.path.parent.glob(f"{escape(self.path.name)}.*.log*")]:
            if not (log and file.name.startswith(log)):
                file.unlink(missing_ok=True)

    def close(self) -> None:
        """Waits for a fold that this object began. It can be used again afterwards."""
        if self._folder:
            self._folder.join()
        self.before_fork()
        self.after_fork(in_child=False)

    def before_fork(self) -> None:
        """A SQLite connection must not cross a fork."""
        self._appending.acquire()
        self._catching_up.acquire()
        for log in (self._opened.reader, self._opened.writer) if self._opened else ():
            if log:
                log.close()

    def after_fork(self, in_child: bool) -> None:
        self._catching_up.release()
        self._appending.release()
