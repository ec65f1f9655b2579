"""Reads PostgreSQL through ADBC, which turns a binary COPY straight into Arrow batches."""

import os
import re
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import date
from functools import partial
from itertools import chain
from urllib.parse import quote, unquote_to_bytes

import polars as pl
import pyarrow as pa
from adbc_driver_manager import AdbcConnection, AdbcStatement, Error
from adbc_driver_postgresql import connect

from fofgraph.base.text import printable
from fofgraph.errors import InputError
from fofgraph.readers.databases.database import MEND_THE_QUERY, Database, Table, distinct, subquery
from fofgraph.readers.databases.urls import Url, parsed

# Without the keepalives, a read from a server that has vanished would wait for two hours.
_DEFAULTS = ("fallback_application_name=fofgraph", "keepalives_idle=30", "keepalives_interval=10")

# With row security off, a table whose policy would hide rows is an error, not a part of the table.
_BEGIN = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL row_security = off"

_TABLES = """
SELECT nspname::text, relname::text, array_agg(attname::text ORDER BY attnum), NOT pg_table_is_visible(c.oid)
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND attnum > 0 AND NOT attisdropped
  AND nspname !~ '^pg_' AND nspname <> 'information_schema' AND has_column_privilege(c.oid, attnum, 'SELECT')
GROUP BY c.oid, nspname, relname ORDER BY relname, nspname
"""

# Columns of any other type, such as uuid, come as the text that a CSV export would hold.
_READ_AS_THEY_ARE = frozenset(
    {"int2", "int4", "int8", "float4", "float8", "numeric", "bool", "text", "varchar"}
    | {"date", "timestamp", "timestamptz", "_int2", "_int4", "_int8"}
)

_BATCHES_AHEAD = 6  # of 16 MB each

_NO_PRIVILEGE = "42501"
_GRANT = "let the role SELECT every column that the query names, and every row"


class Postgres(Database):
    """Uses the driver's plain interface: its DB-API imports pandas, which takes longer than a small sync."""

    product = "PostgreSQL"

    def __init__(self, name: str, connection: AdbcConnection, stack: ExitStack) -> None:
        super().__init__(name)
        # The worker makes every call that may wait, so that a signal can stop us meanwhile.
        self._connection, self._worker = connection, stack.enter_context(ThreadPoolExecutor(1))
        self._stack, self._unsent = stack, list[Generator[pl.DataFrame | None]]()
        with self._statement(_BEGIN, "the tables") as statement:
            self._worker.submit(statement.execute_update).result()

    def tables(self) -> list[Table]:
        return [Table(*row) for batch in self.rows(_TABLES, "the tables") for row in batch.iter_rows()]

    def rows(self, query: str, what: str) -> Generator[pl.DataFrame]:
        # This also locks the query's tables against TRUNCATE, which even an older snapshot would see.
        with self._statement(f"SELECT * FROM {subquery(query)} AS q", what) as statement:
            schema = pa.schema(self._worker.submit(statement.execute_schema).result())
        types = [field.metadata[b"POSTGRESQL:type"].decode() for field in schema]
        aliases = [f"c{place}" for place in range(len(types))]
        columns = ", ".join(map(_readable, aliases, types, strict=True))
        converted = f"SELECT {columns} FROM {subquery(query)} AS q ({', '.join(aliases)})"
        self._unsent.append(batches := self._batches(converted, what, distinct(schema.names), types))
        return self._in_turn(batches)

    def _in_turn(self, batches: Generator[pl.DataFrame | None]) -> Generator[pl.DataFrame]:
        """The next query is sent as soon as this one ends, so the server works while we digest its rows."""
        if batches in self._unsent:
            self._unsent.remove(batches)
        with closing(batches):
            yield from (batch for batch in batches if batch is not None)
        if self._unsent:
            next(self._stack.enter_context(closing(self._unsent.pop(0))))

    def _batches(
        self, query: str, what: str, names: list[str], types: list[str]
    ) -> Generator[pl.DataFrame | None]:
        """Yields None once the query is sent, and then its rows."""

        def received() -> Iterator[pa.RecordBatch]:
            reader = pa.RecordBatchReader.from_stream(statement.execute_query()[0])
            first = next(reader, None)
            empty = pa.record_batch([pa.nulls(0, field.type) for field in reader.schema], names)
            yield from [empty] if first is None else chain([first], reader)

        with self._statement(query, what) as statement:
            fetch = partial(self._worker.submit, next, received(), None)
            coming = deque(fetch() for _ in range(_BATCHES_AHEAD))
            yield None
            while (batch := coming.popleft().result()) is not None:
                coming.append(fetch())
                yield pl.DataFrame(list(map(_column, names, batch.columns, types, strict=True)))

    @contextmanager
    def _statement(self, sql: str, what: str) -> Iterator[AdbcStatement]:
        statement = AdbcStatement(self._connection)
        try:
            statement.set_sql_query(sql)
            yield statement
        except (Error, pa.ArrowException, OSError) as error:
            # An ERROR is the server's answer to the query. All else means that the connection is gone.
            if (refusal := re.search("ERROR: +(.*)", str(error))) is None:
                raise _unreachable(self.name, _first_line(error)) from None
            denied = getattr(error, "sqlstate", None) == _NO_PRIVILEGE
            raise self.unreadable(what, refusal[1], _GRANT if denied else MEND_THE_QUERY) from None
        except BaseException:
            with suppress(Error):
                self._connection.cancel()
            raise
        finally:
            self._worker.submit(statement.close).result()


@contextmanager
def open_postgres(location: str) -> Iterator[Database]:
    url = parsed(location)
    with ExitStack() as stack:
        try:
            connection = stack.enter_context(AdbcConnection(stack.enter_context(connect(_for_libpq(url)))))
        except Error as error:
            cause = _first_line(error)
            if not cause.startswith(("connection to server", "could not translate host name")):
                cause = re.sub('".*', '"..."', cause)  # libpq quotes the URL where it cannot parse it
            raise _unreachable(url.address, cause) from None
        yield Postgres(url.address, connection, stack)


def _for_libpq(url: Url) -> str:
    """Of two settings with one name, the later counts."""
    patience = [] if "PGCONNECT_TIMEOUT" in os.environ else ["connect_timeout=15"]
    password = [f"password={quote(unquote_to_bytes(url.password), safe='')}"] if url.password else []
    settings = *_DEFAULTS, *patience, *url.settings, *password, "client_encoding=UTF8"
    return f"{url.address}?{'&'.join(settings)}"


def _first_line(error: Exception) -> str:
    return re.sub(
        r"^.*?\[libpq\] (?:Failed to connect: |.*FATAL: +(?=terminating))?", "", str(error)
    ).partition("\n")[0]


def _unreachable(name: str, cause: str) -> InputError:
    return InputError(
        f"Could not read {name}: {printable(cause)}; check that the server runs, the URL, and the password "
        "in PGPASSWORD or ~/.pgpass.",
        code="database_unreachable",
        database=name,
        cause=cause,
    )


def _readable(column: str, type_name: str) -> str:
    if type_name in _READ_AS_THEY_ARE:
        return column
    # `concat` writes a value as COPY does, which a cast to text does not for every type.
    return f"{column}::text[]" if type_name.startswith("_") else f"nullif(concat({column}), '')"


def _column(name: str, values: pa.Array, type_name: str) -> pl.Series:
    if type_name == "numeric":
        return _numbers(pl.Series(name, values.storage))
    column = pl.Series(name, values)
    if not column.dtype.is_temporal():
        return column
    real = column.is_between(*pl.Series([date.min, date.max]).cast(column.dtype))
    return column if real.all() else column.set(~real, None)  # PostgreSQL's `infinity` is no moment


def _numbers(text: pl.Series) -> pl.Series:
    """Whole numbers stay exact: past 64 bits they stay text."""
    if text.str.contains(".", literal=True).any():
        return text.cast(pl.Float64)
    whole = text.cast(pl.Int64, strict=False)
    return whole if whole.null_count() == text.null_count() else text
