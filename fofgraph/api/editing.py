"""Adding and removing follows, exclusions and users."""

import re
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from fofgraph.api.loading import as_store
from fofgraph.api.names import Directory, Name, as_id
from fofgraph.api.sources import as_neo4j
from fofgraph.errors import InputError, UsageError
from fofgraph.graph.edits import Action, Edit, graph_from_rows
from fofgraph.graph.graph import KINDS, PAIR_KINDS, Graph, Kind
from fofgraph.readers import read_kind
from fofgraph.readers.layout import RUINED_ID
from fofgraph.readers.options import Reading
from fofgraph.stores.snapshot.store import SnapshotStore
from fofgraph.stores.store import Settings, Store

if TYPE_CHECKING:
    from neo4j import Driver


@dataclass(frozen=True)
class Change:
    """What an edit did. A friendship counts once."""

    requested: int
    changed: int  # the rest were so already
    unknown: tuple[str, ...]  # ids that the store did not have, which `add` has now added
    notes: tuple[str, ...]


def add(
    store: Store | Driver, kind: Kind, *names: Name, data: Any = None, exact: bool = False, **options: Any
) -> Change:
    """Adds a follow, block or dismiss between two users, or makes one hidden or private.

    For many at once, give `data` instead of names: whatever `read` takes, with its options.
    A name in another case or with a leading @ means its user, unless `exact` is set.
    """
    return _edit(as_store(store), "add", kind, names, data, exact, Reading(**options))


def remove(
    store: Store | Driver, kind: Kind, *names: Name, data: Any = None, exact: bool = False, **options: Any
) -> Change:
    """Undoes `add`. The kind `user` needs the exact id, and erases all that fofgraph holds on them."""
    return _edit(as_store(store), "remove", kind, names, data, exact or kind == "user", Reading(**options))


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
        raise UsageError(f"There is no kind {kind!r}; choose from {', '.join(KINDS)}.")
    if len(names) != (0 if data is not None else 2 if kind in PAIR_KINDS else 1):
        ids = "two ids" if kind in PAIR_KINDS else "one id"
        raise UsageError(f"`{action} {kind}` takes either {ids} or --from FILE.")
    settings = store.settings()
    notes: tuple[str, ...] = ()
    if data is None:
        change = _named(store, kind, names, settings, exact or reading.case == "keep", reading.undirected)
    else:
        case = "fold" if settings.fold_case else reading.case or "keep"
        reading = replace(reading, undirected=settings.undirected or reading.undirected, case=case)
        dataset = read_kind(kind, data, reading, store.progress)
        change, notes = (
            dataset.graph,
            (*dataset.readings, *(dataset.summary()[-1:] if dataset.bad_rows else ())),
        )
    edited = store.edit(Edit(action, kind, change), settings)
    each = 2 if kind == "follow" and change.undirected else 1
    requested, changed = change.counts()[kind] // each, -(-edited.changed // each)
    return Change(requested, changed, tuple(edited.unknown), notes + edited.leftovers)


def _named(
    store: Store, kind: Kind, names: tuple[Name, ...], settings: Settings, exact: bool, both_ways: bool
) -> Graph:
    if neo4j := as_neo4j(store):
        directory = Directory.of_database(neo4j.database, settings.fold_case)
    else:
        stored = store.stored() if isinstance(store, SnapshotStore) else store.graph()
        directory = Directory.of_graph(stored or graph_from_rows([]))
    users = tuple(
        directory.match(name, exact=exact, progress=store.progress) or as_id(name, settings.fold_case)
        for name in names
    )
    if ruined := [user for user in users if re.match(RUINED_ID, user) and not directory.has(user)]:
        raise InputError(f"The id {ruined[0]} has been ruined by a spreadsheet or a float; give it in full.")
    if len(set(users)) < len(users):
        raise UsageError(f"Nobody can {kind} themselves; give two different ids.")
    return graph_from_rows([(kind, users)], undirected=settings.undirected or both_ways)
