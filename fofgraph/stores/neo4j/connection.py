"""Talking to Neo4j, with its failures turned into sentences."""

import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, Protocol

from fofgraph.errors import StoreError
from fofgraph.stores.neo4j.credentials import Credentials

if TYPE_CHECKING:
    from neo4j import Driver, Session

OLDEST_SERVER = (5, 23)  # the first with `CALL (x) { }`
_PATIENCE_SECONDS = 2.0
_OWN_PATIENCE_SECONDS = 60.0  # it is known to be up, so slowness is only a busy machine
OWN_SERVER = "this home's own server"

Rows = list[list[Any]]
Stamp = tuple[str, str]  # the database's id, and a mark that moves with every write to it

# With no handler at all, Python prints the driver's errors, which we report ourselves.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Run(Protocol):
    def __call__(self, query: str, /, **parameters: Any) -> Rows: ...


class ConnectionLostError(StoreError):
    pass


class Connection:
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
        self._login = login
        self._options: dict[str, Any] = {
            "database": database,
            # In a cluster, writers read from the leader, and so see what they wrote.
            "default_access_mode": "READ" if read_only else "WRITE",
            "notifications_min_severity": "OFF",
        }
        self._patience = _OWN_PATIENCE_SECONDS if address == OWN_SERVER else _PATIENCE_SECONDS
        self._driver: Driver | None = None
        self._connecting = threading.Lock()

    def run(self, query: str, /, **parameters: Any) -> Rows:
        """One transaction, never retried: a write may have gone through although its answer was lost."""
        with self._session() as session:
            return session.run(query, parameters).values()

    def read(self, query: str, /, **parameters: Any) -> Rows:
        was_connected = self._driver is not None
        try:
            return self.run(query, **parameters)
        except ConnectionLostError:
            if not was_connected:
                raise
            return self.run(query, **parameters)  # the server may merely have been restarted

    @contextmanager
    def transaction(self) -> Iterator[Run]:
        with self._session() as session, session.begin_transaction() as transaction:
            yield lambda query, /, **parameters: transaction.run(query, parameters).values()

    @contextmanager
    def holding(self, query: str) -> Iterator[None]:
        """Holds the locks that `query` takes, in a transaction that is never committed."""
        with self._session() as session:
            session.begin_transaction().run(query).consume()
            try:
                yield
            finally:
                with suppress(Exception):  # a server that has gone has let go of them anyway
                    session.close()

    def stamp(self) -> Stamp:
        with self._session() as session:
            [[database]] = session.run("CALL db.info() YIELD id RETURN id").values()
            return database, " ".join(sorted(session.last_bookmarks().raw_values))

    def close(self) -> None:
        driver, self._driver = self._driver, None
        if driver is not None and callable(self._login):
            driver.close()

    @contextmanager
    def _session(self) -> Iterator[Session]:
        from neo4j.exceptions import DriverError, Neo4jError

        try:
            with self._connect().session(**self._options) as session:
                yield session
        except DriverError as error:
            self.close()
            raise ConnectionLostError(self._unreachable()) from error
        except Neo4jError as error:
            raise StoreError(self._explain(error.code or "", error.message or "")) from error

    def _connect(self) -> Driver:
        with self._connecting:
            if self._driver is None:
                self._driver = self._open(self._login()) if callable(self._login) else self._login
                try:
                    check_version(_agent(self._driver), self.address)
                except BaseException:
                    with suppress(Exception):
                        self.close()
                    raise
            return self._driver

    def _open(self, credentials: Credentials) -> Driver:
        from neo4j import GraphDatabase

        return GraphDatabase.driver(
            credentials.uri,
            auth=(credentials.username, credentials.password) if credentials.password else None,
            connection_timeout=self._patience,
            connection_acquisition_timeout=self._patience,
            telemetry_disabled=True,
        )

    def _unreachable(self) -> str:
        own = self.address == OWN_SERVER
        way_out = "run the command again" if own else "check that it is running and that NEO4J_URI is right"
        return f"Cannot reach Neo4j at {self.address}; {way_out}, or pass --offline to answer from the cache."

    def _explain(self, code: str, message: str) -> str:
        if code.endswith(("Unauthorized", "AuthenticationRateLimit")):
            return f"Neo4j at {self.address} refused the login; check NEO4J_USERNAME and NEO4J_PASSWORD."
        if code.endswith("DatabaseNotFound"):
            return (
                f"Neo4j at {self.address} has no database {self._options['database']}; check NEO4J_DATABASE."
            )
        if "needs to be restarted" in message:
            restart = "run `fofgraph db stop`" if self.address == OWN_SERVER else "restart it"
            return (
                f"Neo4j at {self.address} has stopped working, as after a full disk; mend that and {restart}."
            )
        cause = message.partition("\n")[0].rstrip(". ")
        return f"Neo4j at {self.address} failed ({cause}); mend that and run the command again."


def _agent(driver: Driver) -> str:
    from neo4j.exceptions import ConfigurationError, ServiceUnavailable, UnsupportedServerProduct

    try:
        return driver.get_server_info().agent
    except (ValueError, ConfigurationError, UnsupportedServerProduct) as error:  # such as an unknown host
        raise ServiceUnavailable(str(error)) from error


def check_version(agent: str, address: str) -> None:
    version = re.search(r"/(\d+)\.(\d+)", agent)
    if version and tuple(map(int, version.groups())) < OLDEST_SERVER:
        oldest = ".".join(map(str, OLDEST_SERVER))
        raise StoreError(
            f"The server at {address} is {agent}, which is too old; upgrade it to {oldest} or later."
        )
