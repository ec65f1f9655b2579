"""Finds the table that was asked for, or says which ones could be meant."""

from fofgraph.base.text import cited
from fofgraph.errors import InputError, Option
from fofgraph.readers.databases.database import Database, Table
from fofgraph.readers.detect.names import named_pairs, twin_pair
from fofgraph.readers.options import Reading

_MOST_LISTED = 12


def chosen_query(database: Database, reading: Reading) -> str:
    if reading.query is not None:
        return reading.query
    tables = database.tables()
    if reading.table is None:
        cause, code = f"is a {database.product} database", "table_needed"
    elif table := _find(tables, reading.table):
        return table.query()
    else:
        cause, code = f"has no table {cited(reading.table)} that can be read", "unknown_table"
    likely = sorted(filter(_has_pairs, tables), key=lambda table: not _has_telling_name(table))
    if likely:
        listing = f"These tables look like follows: {_listed(likely)}."
    elif tables:
        listing = f"No table looks like follows; there are {_listed(tables)}."
    else:
        listing = "It has no tables that can be read."
    raise InputError(
        t"{database.name} {cause}; choose the rows with {Option('table')} or {Option('query')}. {listing}",
        code=code,
        database=database.name,
        tables=[table.called for table in likely or tables],
    )


def _find(tables: list[Table], wanted: str) -> Table | None:
    """By its exact name, or else by a name that only it has in some other case."""
    for spelled in (str, str.lower):
        fitting = [
            table
            for table in tables
            if spelled(wanted) in (spelled(table.called), spelled(f"{table.schema}.{table.name}"))
        ]
        if len(fitting) == 1:
            return fitting[0]
    return None


def _has_telling_name(table: Table) -> bool:
    return any(word in table.name.lower() for word in ("follow", "friend", "subscri", "edge"))


def _has_pairs(table: Table) -> bool:
    named = named_pairs(table.columns) or twin_pair(table.columns)
    return bool(named) or (_has_telling_name(table) and len(table.columns) > 1)


def _listed(tables: list[Table]) -> str:
    more = f" and {len(tables) - _MOST_LISTED} more" * (len(tables) > _MOST_LISTED)
    return ", ".join(cited(table.called) for table in tables[:_MOST_LISTED]) + more
