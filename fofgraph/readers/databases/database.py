"""What PostgreSQL and SQLite have in common."""

from abc import ABC, abstractmethod
from collections.abc import Generator
from typing import NamedTuple

import polars as pl

from fofgraph.base.text import printable
from fofgraph.errors import InputError

MEND_THE_QUERY = "give one SELECT, of tables and columns that are there"


class Table(NamedTuple):
    """A table or a view."""

    schema: str
    name: str
    columns: list[str]  # those that may be read
    needs_schema: bool = False  # whether its name alone does not find it

    @property
    def called(self) -> str:
        return f"{self.schema}.{self.name}" if self.needs_schema else self.name

    def query(self) -> str:
        return f"SELECT {', '.join(map(quoted, self.columns))} FROM {quoted(self.schema)}.{quoted(self.name)}"


class Database(ABC):
    """One read-only transaction: every query sees the database as it was at the same moment."""

    product: str

    def __init__(self, name: str) -> None:
        self.name = name  # for messages, so without a password

    @abstractmethod
    def tables(self) -> list[Table]: ...

    @abstractmethod
    def rows(self, query: str, what: str) -> Generator[pl.DataFrame]:
        """Checks the query at once, and runs it later. There is always a batch. `what` names the query in messages.

        Of several queries, read each to its end in turn. Close the batches before the database.
        """

    def unreadable(self, what: str, cause: str, way_out: str) -> InputError:
        return InputError(
            f"Could not read {what} from {self.name}: {printable(cause)}; {way_out}.",
            code="query_failed",
            database=self.name,
            cause=cause,
        )


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def subquery(query: str) -> str:
    """In brackets nothing but a SELECT can stand. The line break ends a comment."""
    return f"({query.strip().rstrip(';')}\n)"


def distinct(names: list[str]) -> list[str]:
    """A query may give two columns one name, and a frame may not.

    >>> distinct(["id", "id", "time"])
    ['id_1', 'id_2', 'time']
    """
    return [f"{name}_{place}" if names.count(name) > 1 else name for place, name in enumerate(names, 1)]
