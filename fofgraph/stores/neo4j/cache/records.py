"""The records of recent edits, on (:FofgraphEdit) nodes, from which a cache catches up."""

import json
from collections.abc import Collection, Sequence, Set
from dataclasses import replace
from typing import Any, NamedTuple

from fofgraph.graph.erasure import erased_among, erasure_of, erasures_naming
from fofgraph.graph.events import Event, checked_events
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.planning import Outcome, as_stored
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.meta import WRITE_META, Meta, new_token
from fofgraph.stores.neo4j.writing.excerpt import named_in

# A record's number is the one before plus its weight: its events, and a share for being a node.
KEPT = 250_000
_NODE_WEIGHT = 50
_MOST_SEARCHED = 50  # erased ids, past which deleting every record is quicker than searching them

type Batches = Sequence[Sequence[Event]]


class Record(NamedTuple):
    number: int
    token: str
    previous: str  # the token of the record before
    batches: str  # as JSON. An erased user is named by their hash, under the kind "erased"
    now: int  # the time for follows that have none
    by_sync: bool
    outcome: str  # what a replay has to come to, or "" if it cannot give what Neo4j holds
    delicate: bool  # it changed erasures or sync marks, so it cannot be replayed twice

    def events(self, live: LiveGraph | None) -> list[list[Event]]:
        """An erasure of somebody whom `live` lacks is left out, and the outcome then differs."""
        batches = json.loads(self.batches)
        erasures = {row["source"] for batch in batches for row in batch if row["kind"] == "erased"}
        users = _users_by_erasure(live, erasures) if erasures and live else {}

        def resolved(batch: list[dict[str, str]]) -> list[Event]:
            named = (
                row if row["kind"] != "erased" else row | {"kind": "user", "source": users.get(row["source"])}
                for row in batch
            )
            return checked_events(row for row in named if row["source"] is not None)

        return list(map(resolved, batches))


RECORD_KEYS = list(Record._fields)


def summary(outcomes: Sequence[Outcome]) -> str:
    return f"{sum(each.changed for each in outcomes)} {sum(len(each.unknown) for each in outcomes)}"


def after_record(meta: Meta, batches: Batches) -> Meta:
    return replace(meta, sequence=meta.sequence + _NODE_WEIGHT + sum(map(len, batches)), head=new_token())


def encoded(batches: Batches, fold_case: bool, erased: Set[str]) -> tuple[str, bool]:
    """The batches without any id that is `erased`, and whether an event had to be left out for that."""

    def row(event: Event) -> dict[str, Any] | None:
        names = [as_stored(name, fold_case) for name in named_in(event)]
        if (event.action, event.kind) == ("remove", "user"):
            return {"action": "remove", "kind": "erased", "source": erasure_of(names[0], fold_case)}
        if erased and any(erasures_naming(name, erased) for name in names):
            return None
        # Each id is there in its stored form, so that a later erasure finds the record.
        return event.to_json() | dict(zip(("source", "target"), names, strict=False))

    rows = [list(map(row, batch)) for batch in batches]
    text = json.dumps(
        [list(filter(None, batch)) for batch in rows], ensure_ascii=False, separators=(",", ":")
    )
    return text, any(None in batch for batch in rows)


def write_record(run: Run, meta: Meta, record: Record) -> None:
    """Also writes `meta`, and prunes the oldest records."""
    query = f"""{WRITE_META}
        CREATE (record:FofgraphEdit) SET record = $record
        WITH meta MATCH (old:FofgraphEdit) WHERE old.number <= $oldest DELETE old"""
    run(query, meta=meta.properties(), record=record._asdict(), oldest=meta.sequence - KEPT)


def delete_records(run: Run, naming: Collection[str] | None = None) -> None:
    """All of them, or at least those that name these ids."""
    texts = [json.dumps(user, ensure_ascii=False) for user in naming or ()]
    if naming is None or len(texts) > _MOST_SEARCHED:
        run("MATCH (record:FofgraphEdit) DELETE record")
    else:
        query = "MATCH (record:FofgraphEdit) WHERE any(text IN $texts WHERE record.batches CONTAINS text) DELETE record"
        run(query, texts=texts)


def records_between(run: Run, sequence: int, head: str, meta: Meta | None = None) -> list[Record] | None:
    """Those after the one with that number and token, up to the last of `meta` or of all. None if any is gone."""
    query = "MATCH (r:FofgraphEdit) WHERE $after < r.number <= $last RETURN properties(r) ORDER BY r.number"
    records = [Record(**row) for [row] in run(query, after=sequence, last=meta.sequence if meta else 2**62)]
    tokens = [head, *(record.token for record in records)]
    unbroken = [record.previous for record in records] == tokens[:-1] and (
        meta is None or tokens[-1] == meta.head
    )
    return records if unbroken else None


def edits_since(run: Run, sequence: int) -> list[Event]:
    """The recorded events that no sync made, but for erasures."""
    query = "MATCH (r:FofgraphEdit) WHERE r.number > $after AND NOT r.by_sync RETURN properties(r) ORDER BY r.number"
    return [
        event
        for [row] in run(query, after=sequence)
        for batch in Record(**row).events(None)
        for event in batch
    ]


def _users_by_erasure(live: LiveGraph, erasures: Set[str]) -> dict[str, str]:
    ids = live.folded().ids
    return {erasure_of(user, live.fold_case): user for user in ids.select(erased_among(ids, erasures))}
