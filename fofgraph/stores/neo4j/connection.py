"""Talking to Neo4j, from any number of threads and from forked processes."""

import ctypes
import logging
import random
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Protocol

lazy from neo4j import Bookmarks, Driver, GraphDatabase, Session, Transaction, exceptions

from fofgraph.base.forking import ForkSafe
from fofgraph.errors import UsageError
from fofgraph.stores.neo4j import failures
from fofgraph.stores.neo4j.credentials import Credentials

_PATIENCE_SECONDS = 12.0  # for a new connection, which takes up to eight round trips
_OWN_PATIENCE_SECONDS = 60.0  # it is known to be up, so slowness is only a busy machine
_IDLE_SECONDS = 5.0  # a connection that has been idle for longer is tested before it is used
_RETRY_SECONDS = 10.0
_NO_TIMEOUT = 0  # which overrides the server's db.transaction.timeout

type Rows = list[list[Any]]

# With no handler at all, Python prints the driver's errors, which we report ourselves.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Run(Protocol):
    def __call__(self, query: str, /, **parameters: Any) -> Rows: ...


class Connection(ForkSafe):
    """Connects on first use. `login` may start a server, and is asked again after a lost connection."""

    def __init__(
        self,
        login: Callable[[], Credentials] | Driver,
        address: str,
        *,
        database: str | None = None,
        read_only: bool = False,
    ) -> None:
        self.address = address
        self.login = login
        self._options: dict[str, Any] = {
            "database": database,
            # In a cluster this reads from the leader, which has everyone's latest edits.
            "default_access_mode": "READ" if read_only else "WRITE",
            "notifications_min_severity": "OFF",
        }
        self._driver: Driver | None = None
        self._credentials: Credentials | None = None
        self._alive = False
        self._inherited = False  # a caller's driver, in a forked process
        self._written: Bookmarks | None = None
        self._connecting = threading.Lock()
        self.watch_forks()

    def read(self, query: str, /, **parameters: Any) -> Rows:
        """One round trip. It may run twice, so it serves for writes only where that does no harm."""
        return self._retrying(lambda session: session.run(query, parameters).values())

    def read_marked(self, query: str, after: str | None = None, /, **parameters: Any) -> tuple[Rows, str]:
        """Also gives the database's bookmark. With `after`, it waits until all up to that one can be seen."""

        def attempt(session: Session) -> tuple[Rows, str]:
            rows = session.run(query, parameters).values()
            return rows, " ".join(sorted(session.last_bookmarks().raw_values))

        return self._retrying(attempt, Bookmarks.from_raw_values(after.split()) if after else None)

    def write[T](self, work: Callable[[Run], T], *, waits: bool = False) -> T:
        """Runs `work` in one transaction, and again if that failed for a passing reason.

        `work` has to change something. A commit whose answer was lost is not tried again.
        `waits` lets it wait for a lock however long.
        """

        def attempt(session: Session) -> T:
            before = session.last_bookmarks().raw_values
            with session.begin_transaction(timeout=_NO_TIMEOUT if waits else None) as transaction:
                result = work(_run_in(transaction))
            # A server that stops rolls back and says SUCCESS unasked, which the driver takes for the commit's.
            if (after := session.last_bookmarks()).raw_values == before:
                raise exceptions.IncompleteCommit("The commit gave no bookmark.")
            # A direct connection has one server, which would keep us waiting if restored to before this mark.
            if not (self._credentials and self._credentials.uri.startswith("bolt")):
                self._written = after
            return result

        return self._retrying(attempt)

    @contextmanager
    def holding(self, query: str) -> Iterator[None]:
        """Holds the locks that `query` takes, in a transaction that is never committed."""

        def attempt(_: Session) -> Session:
            session = self._connect().session(**self._options)
            try:
                session.begin_transaction(timeout=_NO_TIMEOUT).run(query).consume()
            except BaseException:
                session.close()
                raise
            return session

        holder = self._retrying(attempt)
        try:
            yield
        finally:
            with suppress(exceptions.DriverError, exceptions.Neo4jError):  # then the locks are gone anyway
                holder.close()

    def close(self) -> None:
        driver, self._driver, self._alive = self._driver, None, False
        if driver is not None and callable(self.login):
            driver.close()

    def after_fork(self, in_child: bool) -> None:
        if in_child:
            # The sockets are the parent's too, and the driver would say goodbye on them when it is collected.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._driver))
            self._driver, self._alive, self._connecting = None, False, threading.Lock()
            self._inherited = not callable(self.login)

    def _retrying[T](self, attempt: Callable[[Session], T], after: Bookmarks | None = None) -> T:
        pause, give_up = 0.01, None
        while True:
            was_alive = self._alive
            try:
                with self._connect().session(bookmarks=after or self._written, **self._options) as session:
                    return attempt(session)
            except exceptions.Neo4jError as error:
                failure = failures.server_error(error, self.address, self._options["database"])
                again, cause = failures.is_passing(error), error
                # A server that has just started is slow to plan its first queries.
                if "TimedOut" in error.code:
                    again = give_up is None
                if "Bookmark" in error.code:  # the database has been restored to an earlier state
                    again, self._written = after is None, None
            except exceptions.DriverError as error:
                self._alive = False
                failure, cause = failures.connection_error(error, self.address), error  # type: ignore[assignment]
                electing = isinstance(error, exceptions.WriteServiceUnavailable)
                # The server may merely have been restarted.
                again = electing or (was_alive and error.is_retryable() and not failures.is_timeout(error))
            give_up = give_up or time.monotonic() + _RETRY_SECONDS
            if not again or time.monotonic() > give_up:
                raise failure from cause
            time.sleep(pause * random.uniform(0.5, 1.5))
            pause = min(2 * pause, 1.0)

    def _connect(self) -> Driver:
        if self._alive and (driver := self._driver):
            return driver
        with self._connecting:
            driver = self._driver = self._current_driver()
        try:
            agent = driver.get_server_info().agent
        except (ValueError, exceptions.ConfigurationError) as error:  # such as an unknown host
            raise exceptions.ServiceUnavailable(str(error)) from error
        failures.check_version(agent, self.address)
        self._alive = True
        return driver

    def _current_driver(self) -> Driver:
        if self._inherited:
            raise UsageError(
                "A Neo4j driver cannot be shared across a fork; make the driver and open the store in each worker.",
                code="forked_driver",
            )
        if not callable(self.login):
            return self.login
        credentials = self.login()
        if self._driver is not None and credentials == self._credentials:
            return self._driver  # other threads may be using it, and it mends its own connections
        self.close()
        self._credentials = credentials
        patience = _OWN_PATIENCE_SECONDS if self.address == failures.OWN_SERVER else _PATIENCE_SECONDS
        return GraphDatabase.driver(
            credentials.uri,
            auth=(credentials.username, credentials.password) if credentials.password else None,
            connection_timeout=patience,
            connection_acquisition_timeout=patience,
            liveness_check_timeout=_IDLE_SECONDS,
            max_connection_pool_size=-1,  # waiting for a free connection would count as silence
            telemetry_disabled=True,
        )


def _run_in(transaction: Transaction) -> Run:
    return lambda query, /, **parameters: transaction.run(query, parameters).values()
