"""Events in Neo4j: one transaction reads the few rows that they name, plans on those, and writes the difference."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fofgraph.graph.graph import NO_TIME
from fofgraph.graph.live import LiveGraph, present_time
from fofgraph.graph.live.delta import Delta
from fofgraph.graph.live.planning import Outcome, as_stored, plan
from fofgraph.graph.sets import select_users
from fofgraph.stores.neo4j.cache import records
from fofgraph.stores.neo4j.cache.records import Batches, Record
from fofgraph.stores.neo4j.connection import Connection, Run
from fofgraph.stores.neo4j.meta import FORMAT_VERSION, Meta, new_token
from fofgraph.stores.neo4j.profiles import with_columns
from fofgraph.stores.neo4j.schema import LEAVING
from fofgraph.stores.neo4j.writing import erasing, outdated
from fofgraph.stores.neo4j.writing.difference import Contents, Difference
from fofgraph.stores.neo4j.writing.excerpt import read_excerpt
from fofgraph.stores.neo4j.writing.locking import TAKE_TURN
from fofgraph.stores.neo4j.writing.ownership import prepare
from fofgraph.stores.neo4j.writing.writer import Chore, Writer

_AT_ONCE = 1000  # of a chore's deletions, in the edit's own transaction
_BEGIN = f"{TAKE_TURN} RETURN properties(meta), EXISTS {{ (:{LEAVING}) }}"
_SOME_TIME = """MATCH ()-[r:FOLLOWS]->() WITH r.time AS time LIMIT 100000
    WITH time WHERE time IS :: INTEGER NOT NULL RETURN coalesce(max(time), $none)"""


class Edited(NamedTuple):
    before: Meta
    batches: Batches  # as they were applied
    outcomes: list[Outcome]
    record: Record  # for the home's own cache. If nothing changed, it has the number and token of `before`
    chores: list[Chore]  # that are left for further transactions
    leftovers: list[str]  # the element ids of erased users' nodes that hold others' data


class _Rollback(Exception):
    """Carries the result, or None if the database has to be prepared first."""


def commit(connection: Connection, admit: Callable[[Run, Meta], Batches], by_sync: bool) -> Edited:
    """`admit` gives the batches, once the writers' lock is held."""
    prepared = False

    def work(run: Run) -> Edited:
        [[stored, anyone_leaving]] = run(_BEGIN)
        meta = Meta.decoded(stored, connection.address)
        assert meta
        meta.check_finished(connection.address)
        if stored.get("format") != FORMAT_VERSION:
            if not prepared:
                raise _Rollback(None)
            [[latest]] = run(_SOME_TIME, none=int(NO_TIME))
            meta = replace(
                meta, format=FORMAT_VERSION, latest=latest, generation=meta.generation or new_token()
            )
        return _edit(run, meta, admit(run, meta), by_sync, anyone_leaving)

    while True:
        try:
            return connection.write(work, waits=True)
        except _Rollback as rollback:
            if isinstance(edited := rollback.args[0], Edited):
                return edited
        prepare(connection)
        prepared = True


def _edit(run: Run, before: Meta, batches: Batches, by_sync: bool, anyone_leaving: bool) -> Edited:
    events = [event for batch in batches for event in batch]
    stored, now = read_excerpt(run, before, events), present_time(before.latest)
    live = LiveGraph(stored.graph)
    delta, outcomes = plan(live, batches, by_sync=by_sync, now=now)
    outcome, delicate = records.summary(outcomes), bool(delta.erased or delta.synced)
    record = Record(before.sequence, before.head, before.head, "", now, by_sync, outcome, delicate)
    if not len(delta):
        raise _Rollback(
            Edited(before, batches, outcomes, record, erasing.chores(before) * anyone_leaving, [])
        )
    live.apply(delta)
    meta, chores, leftovers, exact = _write(run, before, stored, live, delta)

    erased = [e.source for e in events if (e.action, e.kind) == ("remove", "user")]
    if erased:
        records.delete_records(run, {as_stored(user, meta.fold_case) for user in erased})
    meta = records.after_record(meta, batches)
    text, incomplete = records.encoded(batches, meta.fold_case, live.erased)
    record = record._replace(number=meta.sequence, token=meta.head, batches=text, outcome=outcome * exact)
    # An event that was dropped for an earlier erasure is missed by nobody.
    records.write_record(run, meta, record._replace(outcome="") if incomplete and delta.erased else record)

    chores += erasing.chores(meta) * (anyone_leaving or bool(live.ids.gone))
    while chores and run(chores[0].query, limit=_AT_ONCE, **chores[0].parameters)[0][0] < _AT_ONCE:
        del chores[0]
    return Edited(before, batches, outcomes, record, chores, leftovers)


def _write(
    run: Run, meta: Meta, stored: Contents, live: LiveGraph, delta: Delta
) -> tuple[Meta, list[Chore], list[str], bool]:
    """The new meta, the chores, the leftovers, and whether Neo4j now holds just what `live` does."""
    writer, leftovers = Writer(run), []
    gone = np.isin(np.arange(len(stored.nodes)), list(live.ids.gone))
    if gone.any():
        leftovers = erasing.retire(writer, meta, stored, stored.nodes[gone])
        stored = Contents(select_users(stored.graph, ~gone), stored.nodes[~gone], stored.written)
    difference = Difference(stored, live.folded())
    known = meta.profile_columns
    meta = with_columns(run, meta, difference.columns)
    if meta.written_back_score:
        outdated.delete_rows_along(writer, difference, difference.old)
    exact = difference.write(writer, meta) and set(meta.shared_columns) <= set(known)
    meta = replace(meta, latest=int(delta.of("follow")["time"].max(initial=meta.latest)))
    if not meta.written_back_score:
        return meta, [], leftovers, exact
    # The learned score looks further than two follows, so any row may rest on an account that goes silent.
    if meta.written_back_score == "learned" and (gone.any() or len(delta.of("private"))):
        return replace(meta, written_back=False), [outdated.DELETE_ALL], leftovers, exact
    outdated.delete_rows_along(writer, difference, difference.new)
    return meta, outdated.chores(difference, meta), leftovers, exact
