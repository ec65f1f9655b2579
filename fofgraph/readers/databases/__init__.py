"""Reads PostgreSQL and SQLite, and never writes to them."""

from collections.abc import Generator
from contextlib import AbstractContextManager

lazy import polars as pl

from fofgraph.readers.databases.urls import is_url, shown
from fofgraph.readers.options import Reading
lazy from fofgraph.readers.databases.database import Database
lazy from fofgraph.readers.databases.postgres import open_postgres
lazy from fofgraph.readers.databases.sqlite import open_sqlite
lazy from fofgraph.readers.databases.tables import chosen_query

__all__ = ["batches", "is_url", "open_database", "shown"]


def open_database(location: str) -> AbstractContextManager[Database]:
    """The database at a PostgreSQL URL or in a SQLite file, in one read-only transaction."""
    return open_postgres(location) if is_url(location) else open_sqlite(location)


def batches(location: str, reading: Reading) -> Generator[pl.DataFrame]:
    """The rows of `reading.table` or `reading.query`. Without rows, one empty batch names the columns."""
    with open_database(location) as database:
        yield from database.rows(
            chosen_query(database, reading), "the query" if reading.query else "the table"
        )
