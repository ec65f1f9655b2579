import subprocess
from dataclasses import replace

import pytest
from neo4j import Query

import fofgraph
from fofgraph.stores.neo4j import database
from tests.support.cli import SAMPLE
from tests.support.cypher import Cypher
from tests.support.neo4j import CURRENT, running_neo4j


@pytest.fixture
def loaded(on_neo4j):
    """The sample in Neo4j, open."""
    with fofgraph.open_store() as store:
        fofgraph.load(store, SAMPLE)
        yield store


@pytest.fixture
def elsewhere(loaded, tmp_path):
    """The same database, from another home."""
    with fofgraph.open_store(tmp_path / "elsewhere") as store:
        store.graph()
        yield store


@pytest.fixture
def use(monkeypatch):
    """Makes the database of some credentials the store."""

    def point_at(credentials):
        for name in ("uri", "username", "password"):
            monkeypatch.setenv(f"NEO4J_{name.upper()}", getattr(credentials, name))

    return point_at


class PatientCypher(Cypher):
    def __call__(self, query, **parameters):
        return super().__call__(Query(query, timeout=0), **parameters)


@pytest.fixture(scope="module")
def strict_server(tmp_path_factory):
    """A server that gives a transaction little time and memory, and has a certificate that it signed itself."""
    folder = tmp_path_factory.mktemp("strict")
    (keys := folder / "keys").mkdir()
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout private.key -out public.crt -subj /CN=test"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=keys, check=True)
    settings = (
        "db.transaction.timeout=5s",
        "db.transaction.monitor.check.interval=100ms",
        "db.memory.transaction.max=6m",
        "server.bolt.tls_level=OPTIONAL",
        "dbms.ssl.policy.bolt.enabled=true",
        "dbms.ssl.policy.bolt.client_auth=NONE",
        f"dbms.ssl.policy.bolt.base_directory={keys}",
    )
    release = replace(CURRENT, settings=CURRENT.settings + settings)
    with running_neo4j(folder / "neo4j", release) as credentials, PatientCypher(credentials) as cypher:
        cypher.certificate = keys / "public.crt"
        yield cypher


@pytest.fixture
def strict(strict_server, use):
    """That server, emptied, as the store."""
    strict_server("MATCH ()-[r]->() CALL (r) { DELETE r } IN TRANSACTIONS OF 2000 ROWS")
    strict_server("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 2000 ROWS")
    use(strict_server.credentials)
    return strict_server


@pytest.fixture
def readings(monkeypatch):
    """Grows by one whenever a whole graph is read out of Neo4j."""
    seen, read_graph = [], database.read_graph
    monkeypatch.setattr(database, "read_graph", lambda *arguments: seen.append(1) or read_graph(*arguments))
    return seen
