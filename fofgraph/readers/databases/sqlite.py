"""Reads a SQLite file, even while its app writes to it."""

import sqlite3
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import polars as pl

from fofgraph.readers.databases.database import MEND_THE_QUERY, Database, Table, distinct, quoted, subquery
from fofgraph.readers.databases.urls import shown

_BATCH_ROWS = 2**16
_WAIT_FOR_WRITER = 30  # seconds
_CHECK_THE_FILE = "give a postgresql:// URL, or a SQLite file that no writer keeps locked"


class Sqlite(Database):
    product = "SQLite"
    connection: sqlite3.Connection

    def tables(self) -> list[Table]:
        listing = (
            "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' "
            "ORDER BY name"
        )
        tables = []
        with self.explaining("the tables"):
            for (name,) in self.connection.execute(listing).fetchall():
                with suppress(sqlite3.OperationalError):  # a broken view, or a table of an extension
                    tables.append(Table("main", name, self._columns(quoted(name))))
        return tables

    def rows(self, query: str, what: str) -> Generator[pl.DataFrame]:
        with self.explaining(what):
            names = self._columns(subquery(query))
        return self._batches(query, what, distinct(names))

    def _columns(self, source: str) -> list[str]:
        described = self.connection.execute(f"SELECT * FROM {source} LIMIT 0").description
        names = [column[0] for column in described]
        # SQLite calls a second `id` `id:1`.
        return [stem if (stem := name.rpartition(":")[0]) in names else name for name in names]

    def _batches(self, query: str, what: str, names: list[str]) -> Generator[pl.DataFrame]:
        with self.explaining(what):
            cursor = self.connection.execute(f"SELECT * FROM {subquery(query)}")
            if not (rows := cursor.fetchmany(_BATCH_ROWS)):
                yield pl.DataFrame(schema=dict.fromkeys(names, pl.String))
            while rows:
                yield pl.DataFrame(
                    [_column(name, [row[at] for row in rows]) for at, name in enumerate(names)]
                )
                rows = cursor.fetchmany(_BATCH_ROWS)

    @contextmanager
    def explaining(self, what: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            in_query = getattr(error, "sqlite_errorname", "SQLITE_ERROR") == "SQLITE_ERROR"
            way_out = MEND_THE_QUERY if in_query else _CHECK_THE_FILE
            raise self.unreadable(what, str(error), way_out) from None


@contextmanager
def open_sqlite(path: str) -> Iterator[Database]:
    database = Sqlite(shown(path))
    with database.explaining("the tables"):
        uri = f"{Path(path).absolute().as_uri()}?mode=ro"
        database.connection = sqlite3.connect(uri, uri=True, timeout=_WAIT_FOR_WRITER, autocommit=False)
    with closing(database.connection):
        yield database


def _column(name: str, values: list[Any]) -> pl.Series:
    """In SQLite each value has a type of its own. A column of several is text, as in a CSV export."""
    types = set(map(type, values)) - {type(None)}
    if types == {int}:
        return pl.Series(name, values, pl.Int64)
    if float in types and types <= {int, float}:
        return pl.Series(name, values, pl.Float64)
    return pl.Series(name, values if types == {str} else list(map(_text, values)), pl.String)


def _text(value: object) -> str | None:
    return None if value is None else value.hex() if isinstance(value, bytes) else str(value)
