"""Whether a database has changed, and whether anyone but fofgraph has changed it.

Community has no change feed, but its bookmarks hold the number of the last transaction. fofgraph counts its
own, so the difference stands still while nobody else writes. Bookmarks are officially opaque: one that cannot
be read this way is compared whole, so that any write makes the graph be read again.
"""

import re
from base64 import b64decode
from contextlib import suppress
from typing import NamedTuple

from fofgraph.stores.neo4j.connection import Connection
from fofgraph.stores.neo4j.meta import NO_META, READ_META, Meta
from fofgraph.stores.neo4j.schema import OWN_SCHEMA, Schema

# In PackStream: a list that has one database's id and a positive integer, and then an empty list.
_BOOKMARK = re.compile(
    rb"\x91\xcc\x10(.{16})(?:([\x00-\x7f])|\xc9(.{2})|\xca(.{4})|\xcb(.{8}))\x90", re.DOTALL
)
_LOOK = f"CALL db.info() YIELD id RETURN id, {READ_META}"
_TRIES = 20


class Stamp(NamedTuple):
    meta: Meta | None
    database: str  # the id, which a restored copy shares
    others: str  # moves with each write that `meta.writes` does not count
    bookmark: str

    @property
    def origin(self) -> str:
        """The same for two stamps between which there are only recorded edits."""
        return f"{self.database} {(self.meta or NO_META).generation} {self.others}"


def look(connection: Connection, schema: Schema, after: Stamp | None = None) -> Stamp:
    """A write of ours that ends during the look can seem to be another's, but never the other way round."""
    [[database, stored]], bookmark = connection.read_marked(_LOOK, after and after.bookmark)
    meta = Meta.decoded(stored, connection.address) if schema.label == Schema.label else None
    # Records of edits are in fofgraph's own names, so under any others every write counts.
    writes = meta.writes if meta and schema == OWN_SCHEMA else 0
    return Stamp(meta, database, _less(bookmark, writes), bookmark)


def steady_look(connection: Connection, schema: Schema, expected: str | None = None) -> Stamp:
    """Looks until the origin is the `expected` one, or until no write came in between."""
    stamp = look(connection, schema)
    for _ in range(_TRIES):
        if stamp.origin == expected:
            return stamp
        before, stamp = stamp, look(connection, schema, stamp)
        if stamp.bookmark == before.bookmark:
            return stamp
    return stamp._replace(others=f"unsteady {stamp.bookmark}")


def _less(bookmark: str, writes: int) -> str:
    with suppress(ValueError):
        if parts := _BOOKMARK.fullmatch(b64decode(bookmark.removeprefix("FB:"), validate=True)):
            database, number = filter(None, parts.groups())
            return f"{database.hex()}:{int.from_bytes(number) - writes}"
    return bookmark
