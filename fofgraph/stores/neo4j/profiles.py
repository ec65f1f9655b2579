"""Profiles as the properties of users' nodes."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from fofgraph.graph.values import GROUP, NAME, Value
from fofgraph.stores.neo4j.connection import Run
from fofgraph.stores.neo4j.meta import Meta

# In a column that others write too, a node lists under this key what fofgraph may delete from it.
WRITTEN = "fofgraph_wrote"

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def value_of(node: str, column: str) -> str:
    """Cypher for a profile value, or null where the property holds none. A date is [its Unix seconds]."""
    return f"""head([v IN [{node}[{column}]] | CASE
        WHEN v IS NULL OR v = '' THEN null
        WHEN {column} IN ['{NAME}', '{GROUP}'] THEN toStringOrNull(v)
        WHEN v IS :: STRING | BOOLEAN | INTEGER THEN v
        WHEN v IS :: FLOAT THEN CASE WHEN v - v = 0 THEN v END
        WHEN v IS :: ZONED DATETIME THEN [v.epochSeconds]
        WHEN v IS :: LOCAL DATETIME THEN [datetime({{datetime: v, timezone: 'UTC'}}).epochSeconds]
        WHEN v IS :: DATE THEN [datetime({{date: v, timezone: 'UTC'}}).epochSeconds]
    END])"""


def avoids_of(node: str) -> str:
    return f"[group IN toStringList([] + coalesce({node}.avoids, [])) WHERE group <> '']"


def decoded(value: Any) -> Value | None:
    """What `value_of` gave, as the engines hold it."""
    if isinstance(value, list):
        seconds = timedelta(seconds=min(max(value[0], -62_135_596_800), 253_402_300_799))  # Python's years
        return _EPOCH + seconds
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 2**63
    return int(value) if whole else value


def held_columns(run: Run, columns: Collection[str]) -> list[str]:
    """Those in which some user has a value. It scans the users only for a key that is in use elsewhere."""
    query = """CALL db.propertyKeys() YIELD propertyKey AS key
        WITH key WHERE key IN $columns
        CALL (key) { MATCH (u:User) WHERE u[key] IS NOT NULL RETURN 1 AS held LIMIT 1 }
        RETURN collect(key)"""
    return sorted(run(query, columns=list(columns))[0][0]) if columns else []


def with_columns(run: Run, meta: Meta, columns: Iterable[str]) -> Meta:
    """Takes on the columns that are about to be written."""
    new = set(columns).difference(meta.columns, meta.shared_columns)
    if not new:
        return meta
    shared = held_columns(run, new)
    return replace(
        meta,
        columns=(*meta.columns, *sorted(new.difference(shared))),
        shared_columns=(*meta.shared_columns, *shared),
    )


def own_changes(changes: Mapping[str, Any], meta: Meta, written: Collection[str]) -> dict[str, Any]:
    """The changes to one node, less the deletions of what fofgraph did not write there."""
    own = {
        key: value
        for key, value in changes.items()
        if value is not None or key == "avoids" or key in meta.columns or key in written
    }
    now = {key for key in (*written, *own) if key in meta.shared_columns and own.get(key, True) is not None}
    return own if now == set(written) else own | {WRITTEN: sorted(now) or None}
