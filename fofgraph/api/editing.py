"""Edits. Whatever form they come in, they reach the store as batches of events."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched, count
from typing import Any

lazy from neo4j import Driver

from fofgraph.api.sources import as_store
from fofgraph.base.text import cited, counted
from fofgraph.errors import FofgraphError, InputError, Option, UsageError
from fofgraph.graph.events import Action, Event, checked_events
from fofgraph.graph.graph import EXCLUSION_KINDS, KINDS, PAIR_KINDS, TARGET_KINDS, Graph, Kind
from fofgraph.graph.live.planning import as_stored
from fofgraph.graph.pairs import Pairs
from fofgraph.graph.sets import exclusion_rows
from fofgraph.readers.options import Reading
from fofgraph.recommender.names import Name, as_id
from fofgraph.stores.store import Store
lazy from fofgraph.api.streams import event_batches
lazy from fofgraph.readers import read_kind

BATCH_SIZE = 10_000
MAX_BATCH_SIZE = 1_000_000
_UNKNOWN_KEPT = 100_000  # of a stream that may never end
_IDS_NAMED = 5


@dataclass(frozen=True)
class Change:
    """What an edit did. A friendship counts once."""

    requested: int = 0
    changed: int = 0  # the rest were so already, or dropped
    unknown: tuple[str, ...] = ()  # ids that the store did not have, which `add` has now added
    notes: tuple[str, ...] = ()
    dropped: int = 0  # events that named an erased user


def apply(store: Store | Driver, events: Any, *, batch_size: int | None = None, **options: Any) -> Change:
    """Applies events: mappings of `action`, `kind`, `source`, and where they apply `target`, `time` and `profile`.

    A list is one batch, all or nothing. Any other iterable, a file of JSON Lines or a table, or "-" for standard
    input, is a series of batches of 10,000; if it fails, the batches so far stand.
    """
    if batch_size is not None and not 1 <= batch_size <= MAX_BATCH_SIZE:
        raise UsageError(
            t"{Option('batch_size')} takes a number from 1 to {MAX_BATCH_SIZE:,}.", code="out_of_range"
        )
    if isinstance(events, str | os.PathLike):
        batches = event_batches(events, batch_size or BATCH_SIZE, Reading(**options))
    else:
        events = [events] if isinstance(events, dict | Event) else events
        size = batch_size or (max(len(events), 1) if isinstance(events, Sequence) else BATCH_SIZE)
        parts = zip(count(1, size), batched(events, size, strict=False))
        batches = (checked_events(part, range(first, first + len(part))) for first, part in parts)
    return _commit(as_store(store), batches)


def add(
    store: Store | Driver, kind: Kind, *names: Name, data: Any = None, exact: bool = False, **options: Any
) -> Change:
    """Adds a follow, block, dismiss or avoid, makes a user hidden or private, or lets an erased user back in.

    For many at once, and for profiles, give `data` instead of names: whatever `read` takes, with its options.
    An id in another case or with a leading @, or a name, means its user, unless `exact` is set.
    """
    return _edit(as_store(store), "add", kind, names, data, exact, Reading(**options))


def remove(
    store: Store | Driver, kind: Kind, *names: Name, data: Any = None, exact: bool = False, **options: Any
) -> Change:
    """Undoes `add`. The kind `user` needs the exact id, and erases all that fofgraph holds on them, for good."""
    return _edit(as_store(store), "remove", kind, names, data, exact, Reading(**options))


def _commit(store: Store, batches: Iterable[Sequence[Event]], notes: tuple[str, ...] = ()) -> Change:
    requested = changed = dropped = 0
    unknown: dict[str, None] = {}
    try:
        for batch in batches:
            [outcome] = store.commit([batch])
            requested, changed, dropped = (
                requested + len(batch),
                changed + outcome.changed,
                dropped + outcome.dropped,
            )
            unknown |= dict.fromkeys(outcome.unknown if len(unknown) < _UNKNOWN_KEPT else ())
            if not isinstance(batch, Pairs) and any(event[:2] == ("remove", "user") for event in batch):
                notes += tuple(note for note in store.purge() if note not in notes)
    except FofgraphError as error:
        if requested:
            store.progress.note(f"The first {counted(requested, 'event')} had been applied by then.")
        error.facts["applied"] = requested
        raise
    return Change(requested, changed, tuple(unknown), notes, dropped)


def _edit(
    store: Store,
    action: Action,
    kind: Kind,
    names: tuple[Name, ...],
    data: Any,
    exact: bool,
    reading: Reading,
) -> Change:
    if kind not in KINDS:
        raise UsageError(f"There is no kind {kind!r}; choose from {', '.join(KINDS)}.", code="unknown_kind")
    wanted = None if (action, kind) == ("add", "profile") else 1 + (kind in TARGET_KINDS)
    if len(names) != (wanted if data is None else 0):
        ids = "an id and a group" if kind == "avoid" else "two ids" if wanted == 2 else "one id"
        raise UsageError(
            t"`{action} {kind}` takes {f'either {ids} or ' * bool(wanted)}{Option('data')}.", code="wrong_ids"
        )
    if data is None:
        event = _named(store, action, kind, names, exact or reading.case == "keep" or kind == "user")
        mirrored = kind == "follow" and reading.undirected and not store.settings().undirected
        change = _commit(
            store, [[event, *[event._replace(source=event.target or "", target=event.source)] * mirrored]]
        )
        return replace(change, requested=1, changed=min(change.changed, 1))
    settings, stated = store.settings(), reading.case
    case = "fold" if settings.fold_case else stated or "keep"
    reading = replace(
        reading, undirected=settings.undirected or reading.undirected, directed=False, case=case
    )
    dataset = read_kind(
        "user" if (action, kind) == ("remove", "profile") else kind, data, reading, store.progress
    )
    if not (exact or stated or settings.fold_case) and (
        kind in EXCLUSION_KINDS or (action, kind) == ("remove", "user")
    ):
        _check_spelling(store, dataset.graph)
    batches: Iterable[Sequence[Event]] = (
        Pairs.batches(dataset.graph, action, kind, store.pairs_at_once, both_ways=not settings.undirected)
        if kind in PAIR_KINDS
        else batched(_events_in(dataset.graph, action, kind), BATCH_SIZE, strict=False)
    )
    notes = (*dataset.readings, *(dataset.summary()[-1:] if dataset.bad_rows else ()))
    change = _commit(store, batches, notes)
    if kind == "follow" and dataset.graph.undirected and not settings.undirected:
        return replace(change, requested=change.requested // 2, changed=-(-change.changed // 2))
    return change


def _named(store: Store, action: Action, kind: Kind, names: tuple[Name, ...], exact: bool) -> Event:
    users = [store.match(name, exact) or name for name in map(as_id, names[: 1 + (kind in PAIR_KINDS)])]
    if len(users) == 2 and users[0].lower() == users[1].lower():
        fold_case = store.settings().fold_case
        if as_stored(users[0], fold_case) == as_stored(users[1], fold_case):
            raise UsageError(f"Nobody can {kind} themselves; give two different ids.", code="same_user")
    return checked_events([(action, kind, *users, *names[len(users) :])])[0]


def _check_spelling(store: Store, change: Graph) -> None:
    """An exclusion or erasure of an id that the store has only in another case would protect nobody."""
    try:
        live = store.recommender().live
    except FofgraphError as error:
        if error.code == "no_graph":
            return
        raise
    with live.lock:
        strangers = change.ids.select(live.ids.find_all(list(change.ids)) < 0)
        twins = [
            (user, live.ids[number])
            for user in strangers
            for number in live.ids.spellings(user)[:1]
            if as_stored(live.ids[number], fold_case=False) != user
        ]
    if twins:
        shown = ", ".join(f"{cited(user)} (stored as {cited(stored)})" for user, stored in twins[:_IDS_NAMED])
        more = f" and {len(twins) - _IDS_NAMED:,} more" * (len(twins) > _IDS_NAMED)
        raise InputError(
            t"The graph has {shown}{more} only in another case; spell them as they are stored, "
            t"or give {Option('case', 'keep')} if they are other users.",
            code="case_needed",
            ids=[user for user, _ in twins],
        )


def _events_in(change: Graph, action: Action, kind: Kind) -> Iterator[Event]:
    if kind in EXCLUSION_KINDS:
        yield from (Event(action, *row) for row in exclusion_rows(change) if row[0] == kind)
    else:
        for number, user in enumerate(change.ids):
            # An empty cell deletes the value that the user had in that column.
            profile = dict.fromkeys(change.profiles.columns) | change.profiles.of(number)
            yield Event(action, kind, user, profile=profile if (action, kind) == ("add", "profile") else None)
