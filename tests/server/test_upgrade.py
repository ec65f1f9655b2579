"""A home that fofgraph 0.1.1 wrote on Neo4j 5.26 opens whole.

`home-0.1.1.tar.zst` is such a home, less its logs: the sample was loaded with `--neo4j`, the edits in EDITS were
made one by one, and the server got SIGKILL, so that those are only in its transaction log.
"""

import tarfile
from pathlib import Path

import pytest

import fofgraph
from tests.support.cli import SAMPLE
from tests.support.cypher import Cypher
from tests.support.graphs import rows_in
from tests.support.neo4j import CURRENT, LONG_TERM, own_server

EDITS = [
    *(("block", "ana", "gus"), ("dismiss", "ana", "hal"), ("follow", "dev", "kim")),
    *(("hidden", "ivy"), ("private", "eli")),
]
VERSION = "CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN versions[0]"


@pytest.fixture
def server(home):
    server = own_server(home / "neo4j")
    with tarfile.open(Path(__file__).with_name("home-0.1.1.tar.zst")) as archive:
        archive.extractall(home)
    yield server
    server.stop()


def assert_whole(cli, server, release):
    assert cli.candidates("ana") == [("fay", 3), ("zoe", 3), ("kim", 1)]
    with fofgraph.open_store() as store:
        assert set(rows_in(store.graph())) == {*rows_in(fofgraph.read(SAMPLE).graph), *EDITS}
    with Cypher(server.start()) as cypher:
        assert cypher(VERSION) == [[release.version.replace(".0", ".")]]
        assert cypher("MATCH ()-[f:FOLLOWS]->() RETURN count(f)") == [[43]]


def test_after_a_kill(cli, server):
    assert_whole(cli, server, CURRENT)


def test_while_the_old_server_runs_and_after_it_has_stopped(cli, server, home):
    own_server(home / "neo4j", LONG_TERM).start()
    assert_whole(cli, server, LONG_TERM)
    cli("add", "follow", "kim", "ana")
    cli("db", "stop")
    assert "ben" in dict(cli.candidates("kim"))
    cli("remove", "follow", "kim", "ana")
    assert_whole(cli, server, CURRENT)
