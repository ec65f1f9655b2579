"""The edits made in a home while a sync reads its source. They stand, whatever the source says."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

from fofgraph.base.files import PRIVATE, atomic_file, is_locked, locked
from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError
from fofgraph.graph.events import Event, checked_events
from fofgraph.graph.graph import PAIR_KINDS, Settings
from fofgraph.graph.live.planning import as_stored
from fofgraph.stores.home import Home

_LOADED = "a load came"


class Journal:
    """Whoever records or reads holds the writers' lock of the store."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._file, self._lock, self._last = (
            home.folder / f"sync.{end}" for end in ("journal", "lock", "last")
        )

    @contextmanager
    def keeping(self, progress: Progress) -> Iterator[None]:
        """One sync at a time. If the block ends without an error, its start is the time of the last sync."""
        with self._home.changing():
            pass
        with locked(self._lock, lambda: progress.note("Waiting for another sync to finish.")):
            began = datetime.now(UTC)
            try:
                with self._home.changing():
                    self._file.unlink(missing_ok=True)
                    self._file.touch(PRIVATE)
                yield
            finally:
                self._file.unlink(missing_ok=True)
            with self._home.changing(), atomic_file(self._last) as file:
                file.write(began.isoformat().encode())

    def last_sync(self) -> datetime | None:
        with suppress(FileNotFoundError):
            return datetime.fromisoformat(self._last.read_text())
        return None

    def record(self, batches: Iterable[Sequence[Event]] | None, settings: Settings) -> None:
        """Before the batches are committed. None stands for a load."""
        try:
            file = self._file.open("r+b")
        except FileNotFoundError:
            return
        with file:
            if not is_locked(self._lock):  # the sync was killed
                self._file.unlink(missing_ok=True)
                return
            events = [event for batch in batches or () for event in batch]
            erased = {_key(e, settings)[1] for e in events if (e.action, e.kind) == ("remove", "user")}
            if erased:  # the erasure itself stands by its hash, and the id may stay nowhere
                events = [e for e in (*self._read(), *events) if erased.isdisjoint(_key(e, settings)[1:])]
                overtaken = _LOADED.encode() in file.read().splitlines()
                file.truncate(file.seek(0))
                batches = None if overtaken else batches
            lines = [json.dumps(event.to_json()) for event in events] + [_LOADED] * (batches is None)
            file.seek(0, 2)
            file.write("".join(f"\n{line}" for line in lines).encode())

    def _read(self) -> list[Event]:
        lines = self._file.read_text().splitlines()
        events = []
        for line in lines:
            with suppress(ValueError):  # a writer that was killed here has committed nothing
                events.append(json.loads(line))
        return checked_events(events)

    def edits(self) -> list[Event]:
        if _LOADED in self._file.read_text().splitlines():
            raise StoreError("A load replaced the graph during the sync; sync again.", code="sync_overtaken")
        return self._read()


def untouched(
    batches: Iterable[Sequence[Event]], edits: Sequence[Event], settings: Settings
) -> list[list[Event]]:
    """A sync's batches without the events on anything that was edited."""
    touched = {_key(edit, settings) for edit in edits} | {
        _key(edit._replace(kind="profile"), settings) for edit in edits if edit.profile
    }
    return [
        [event for event in batch if not touched or _key(event, settings) not in touched] for batch in batches
    ]


def _key(event: Event, settings: Settings) -> tuple[str | None, ...]:
    source = as_stored(event.source, settings.fold_case)
    if event.kind not in PAIR_KINDS or event.target is None:
        return event.kind, source, event.target
    ends = [source, as_stored(event.target, settings.fold_case)]
    return event.kind, *(sorted(ends) if settings.undirected and event.kind == "follow" else ends)
