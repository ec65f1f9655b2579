"""The home's own server as the store. Each start takes seconds, so the tests tell longer stories."""

import pytest

import fofgraph
from fofgraph.graph.events import Event
from fofgraph.stores.neo4j.credentials import Credentials
from fofgraph.stores.neo4j.writing.ownership import holds_foreign_data
from fofgraph.stores.snapshot.file import fingerprint
from tests.support.cli import SAMPLE
from tests.support.cypher import Cypher
from tests.support.neo4j import own_server

PROFILES = {
    "fay": {
        "name": 'F "ay",\\\nX',
        "group": "a;b",
        "last seen": "2024-05-01T12:00Z",
        "share": 0.1,
        "bot": False,
    },
    "gus": {"name": "007", "share": 2, "posts": 2**53 + 1, "bot": True},
}


@pytest.fixture
def server(home):
    yield (server := own_server(home / "neo4j"))
    server.stop()


def test_from_the_snapshot_to_neo4j_and_through_replacements(server, cli, home):
    cli("load", SAMPLE)
    cli("add", "block", "ana", "zoe")
    with fofgraph.open_store() as old:
        fofgraph.apply(
            old, [("add", "profile", user, None, None, profile) for user, profile in PROFILES.items()]
        )
        fofgraph.apply(
            old, [("add", "avoid", "ana", "a;b"), ("add", "avoid", "ana", "c"), ("remove", "user", "x")]
        )
        with old.syncing():
            old.commit([[Event("add", "hidden", "kim")]], by_sync=True)
        graph, snapshot, expected = (
            old.graph(),
            (home / "graph.snapshot").read_bytes(),
            cli.json("suggest", "ana"),
        )
        assert "own Neo4j" in cli("load", SAMPLE, "--neo4j").err
        with pytest.raises(fofgraph.StoreError, match="open the store again"):
            old.graph()
    assert (cli.json("stats")["store"], cli.json("suggest", "ana")) == ("neo4j", expected)
    assert "--replace" in cli.error("load", SAMPLE, "--reverse")

    with fofgraph.open_store() as kept_open:
        meta, database, *_ = kept_open.database.look()
        imported = kept_open.database.read_as(meta)
        assert (fingerprint(imported), list(imported.synced), meta.writes) == (
            fingerprint(graph),
            list(graph.synced),
            0,
        )
        cli("load", SAMPLE, "--reverse", "--replace")
        assert fofgraph.suggest(kept_open, "lou")[0].candidate == "gus"
        assert kept_open.database.look().database != database  # an import took its place

    with Cypher(Credentials.from_env_file(server.status().env_file)) as cypher:
        cypher("MATCH (u:User {id: 'ana'}) SET u.score = 0.5")
        assert "over Bolt" in cli("load", SAMPLE, "--replace").err
        assert cypher("MATCH (u:User {id: 'ana'}) RETURN u.score") == [[0.5]]

    with fofgraph.open_store() as service:
        service.confirm()
        server.stop()
        with pytest.raises(fofgraph.StoreError, match="Cannot reach"):
            service.confirm()
    assert cli.json("suggest", "ana", "--offline") == expected
    assert not server.running
    assert "Starting Neo4j" in cli("suggest", "ana").err
    assert (home / "graph.snapshot").read_bytes() == snapshot
    assert "separate store" in cli("remove", "user", "cara").err
    assert b"cara" not in (home / "graph.snapshot").read_bytes()


def test_without_java_the_snapshot_stays_the_store(cli, monkeypatch, tmp_path):
    cli("load", SAMPLE)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    assert "Java" in cli.error("load", SAMPLE, "--neo4j")
    assert cli.json("stats")["store"] == "snapshot"


@pytest.mark.parametrize(
    ("change", "undo"),
    [
        ("CREATE (:Post)", None),
        ("MATCH (u:User {id: 'ana'}) SET u:Admin", None),
        ("MATCH (u:User {id: 'ana'}) SET u.rank = 1", None),
        ("MATCH (u:User {id: 'ana'}) CREATE (u)-[:LIKES]->(u)", None),
        ("MATCH (:User {id: 'ana'})-[r:FOLLOWS]->() SET r.score = 1", None),
        ("CREATE INDEX theirs FOR (u:User) ON u.name", "DROP INDEX theirs"),
    ],
)
def test_what_an_import_would_discard_is_noticed(on_neo4j, cypher, change, undo):
    with fofgraph.open_store() as store:
        fofgraph.load(store, SAMPLE)
        fofgraph.add(store, "private", "ben")
        fofgraph.suggest_all(store).write_back()
        assert not holds_foreign_data(store.database.connection, store.database.look().meta)
        cypher(change)
        noticed = holds_foreign_data(store.database.connection, store.database.look().meta)
        if undo:
            cypher(undo)
        assert noticed
