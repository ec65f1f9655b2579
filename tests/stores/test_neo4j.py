import socket

import pytest

import fofgraph
from fofgraph.stores.neo4j.failures import check_version
from fofgraph.stores.neo4j.meta import NO_META
from tests.support.cli import SAMPLE
from tests.support.graphs import follows_in, graph_of, rows_in

ENGINES = ["neo4j", "networkx", "sparse", "mapreduce", "neo4j"]  # before and after the cache is current


@pytest.fixture
def loaded(on_neo4j, cli):
    cli("load", SAMPLE)


def test_the_model_is_plain(loaded, cypher):
    assert cypher("MATCH (:User {id: 'eli'})-[:FOLLOWS]->(u:User) RETURN u.id ORDER BY u.id") == [
        ["ana"],
        ["ivy"],
        ["zoe"],
    ]
    assert cypher("MATCH (m:FofgraphMeta) RETURN m.format, m.finished") == [[2, True]]
    assert [["User"], ["id"]] in cypher("SHOW UNIQUENESS CONSTRAINTS YIELD labelsOrTypes, properties")


@pytest.mark.parametrize("score", ["common", "adamic-adar", "jaccard"])
def test_edits_by_hand_show_on_every_engine(loaded, cypher, cli, score):
    cypher("""
        MATCH (ana:User {id: 'ana'}), (ben:User {id: 'ben'}), (fay:User {id: 'fay'}), (zoe:User {id: 'zoe'})
        CREATE (ana)-[:FOLLOWS]->(ben), (ben)-[:FOLLOWS]->(fay), (ana)-[:FOLLOWS]->(ana), (ben)-[:FOLLOWS]->(ben),
               (ben)-[:FOLLOWS]->(:User {id: 5}), (ben)-[:FOLLOWS]->(:Page {id: 'page'}),
               (ben)-[:FOLLOWS]->(nameless:User), (ana)-[:FOLLOWS]->(:User)-[:FOLLOWS]->(fay),
               (ana)-[:FOLLOWS]->(:Page {id: 'other'})-[:FOLLOWS]->(fay)
        SET zoe:Hidden""")
    answers = [cli.json("suggest", "ana", "--engine", engine, "--score", score) for engine in ENGINES]
    assert answers == [answers[0]] * len(ENGINES)
    assert {row["candidate"]: row["mutuals"] for row in answers[0]} == {
        "fay": 3,
        "gus": 2,
        "5": 1,
        "hal": 1,
        "ivy": 1,
    }
    everyone = [row for row in cli.json("suggest-all", "--score", score) if row["user"] == "ana"]
    assert everyone == [{name: row[name] for name in everyone[0]} for row in answers[0]]


def test_an_integer_id_made_by_hand_is_the_same_user(loaded, cypher, cli):
    cypher("CREATE (:User {id: 5})")
    cli("add", "follow", "5", "zoe")
    assert cli.candidates("5") == [("fay", 1), ("jon", 1)]
    assert cli.json("stats")["users"] == 14


def test_names_and_reasons(loaded, cli):
    assert cli.json("suggest", "@ANA")[0]["user"] == "ana"
    assert "did you mean 'cara'" in cli.error("suggest", "carla")
    assert "follow nobody" in cli("suggest", "lou").err
    assert cli.candidates("lou", "--fill", "popular", "--top", "1") == [("fay", 0)]


def test_an_empty_database_says_how_to_fill_it(on_neo4j, cli):
    assert "fofgraph load" in cli.error("suggest", "ana")
    assert "fofgraph load" in cli.error("stats")


def test_a_wrong_password_is_not_repeated(loaded, cli, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    sentence = cli.error("load", SAMPLE, "--reverse", "--replace")
    assert "NEO4J_PASSWORD" in sentence
    assert "not-the-password" not in sentence


def test_a_missing_database(loaded, cli, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "elsewhere")
    assert "NEO4J_DATABASE" in cli.error("suggest", "ana")


def test_a_password_in_the_address_is_not_repeated(cli, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", "bolt://neo4j:secret@127.0.0.1:1")
    assert "secret" not in cli.error("suggest", "ana", code=2)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
@pytest.mark.parametrize("listening", [False, True], ids=["refusing", "silent"])
def test_an_unreachable_server_is_never_answered_for(cli, monkeypatch, scheme, listening):
    cli("load", SAMPLE)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        monkeypatch.setenv("NEO4J_URI", f"{scheme}://127.0.0.1:{ours.getsockname()[1]}")
        assert "--offline" in cli.error("suggest", "ana")
        assert "no cache" in cli.error("suggest", "ana", "--offline")


def test_offline_says_when_the_cache_was_taken_and_spares_the_snapshot(neo4j, cli, tmp_path):
    cli("load", SAMPLE, "--reverse")
    snapshot = cli.candidates("ana")
    (env := tmp_path / "aura.txt").write_text(
        f"# Wait 60 seconds\r\nNEO4J_URI={neo4j.uri}\r\nNEO4J_USERNAME=neo4j\r\nNEO4J_PASSWORD={neo4j.password}\r\n"
    )
    assert "--replace" in cli.error("load", SAMPLE, "--env-file", env)
    cli("load", SAMPLE, "--env-file", env, "--replace")
    assert "taken at 20" in cli("suggest", "ana", "--offline", "--env-file", env).err
    assert cli.candidates("ana", "--offline", "--env-file", env) == cli.candidates("ana", "--from", SAMPLE)
    assert cli.candidates("ana") == snapshot
    cli.error("load", SAMPLE, "--neo4j", "--env-file", env, code=2)


def test_an_edit_reaches_the_cache_under_every_address(loaded, neo4j, cli, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "neo4j")
    cli("remove", "user", "zoe")
    monkeypatch.delenv("NEO4J_DATABASE")
    assert "zoe" not in dict(cli.candidates("ana", "--offline"))


def test_the_cache_is_read_again_only_after_a_change(loaded, cypher, cli, home):
    def cache_after_stats():
        cli("stats")
        [cache] = home.glob("caches/*.snapshot")
        return cache.stat().st_mtime_ns

    first = cache_after_stats()
    assert cache_after_stats() == first
    cypher("CREATE (:User {id: 'new'})")
    assert cache_after_stats() != first


def test_a_damaged_cache_is_taken_anew(loaded, cli, home):
    next(home.glob("caches/*.snapshot")).write_bytes(b"damaged")
    assert cli.json("stats")["users"] == 13


def test_a_newer_format_is_refused(loaded, cypher, cli):
    cypher("MATCH (m:FofgraphMeta) SET m.format = 3")
    assert "upgrade" in cli.error("suggest", "ana")
    assert "upgrade" in cli.error("load", SAMPLE, "--replace")


@pytest.mark.parametrize("agent", ["Neo4j/4.4.40", "Neo4j/5.22.0"])
def test_an_old_server_is_told_so(agent):
    with pytest.raises(fofgraph.StoreError, match="too old"):
        check_version(agent, "bolt://there")
    check_version("Neo4j/5.27-aura", "bolt://there")


def test_replacing_changes_only_what_is_ours(loaded, cypher):
    cypher("""
        MATCH (ana:User {id: 'ana'})-[r:FOLLOWS]->(ben:User {id: 'ben'}), (kim:User {id: 'kim'}), (lou:User {id: 'lou'})
        SET ana.name = 'Ana', r.weight = 3, kim:Admin
        CREATE (lou)-[:WROTE]->(post:Post), (ana)-[:FOLLOWS]->(post), (ana)-[:LIKES]->(ben)""")
    with fofgraph.open_store() as store:
        fofgraph.load(store, graph_of(follows_in("ana: ben\nben: new")), replace=True)
    assert cypher("MATCH (u:User) RETURN u.id, u.name, u:Admin ORDER BY u.id") == [
        ["ana", "Ana", False],
        ["ben", None, False],
        ["kim", None, True],
        ["lou", None, False],
        ["new", None, False],
    ]
    assert sorted(map(str, cypher("MATCH (a)-[r]->(b) RETURN a.id, type(r), b.id, r.weight"))) == [
        "['ana', 'FOLLOWS', 'ben', 3]",
        "['ana', 'FOLLOWS', None, None]",
        "['ana', 'LIKES', 'ben', None]",
        "['ben', 'FOLLOWS', 'new', None]",
        "['lou', 'WROTE', None, None]",
    ]


def test_removing_a_user_leaves_others_data_and_says_so(loaded, cypher, cli):
    cypher("MATCH (u:User {id: 'zoe'}) SET u:Private, u.bio = 'hi' CREATE (u)-[:WROTE]->(:Post)")
    assert "still hangs" in cli("remove", "user", "zoe").err
    assert cypher("MATCH (n {bio: 'hi'})-[r]-() RETURN labels(n), keys(n), type(r)") == [
        [[], ["bio"], "WROTE"]
    ]


def test_the_graph_is_read_back_in_parts_of_which_some_are_empty(on_neo4j, monkeypatch):
    monkeypatch.setattr("fofgraph.stores.neo4j.reading._USERS_A_RECORD", 2)
    graph = graph_of([*follows_in("a: b c d e f\nb: f"), ("block", "e", "a"), ("dismiss", "c", "d")])
    with fofgraph.open_store() as store:
        fofgraph.load(store, graph)
        assert rows_in(store.database.read_as(NO_META)) == rows_in(graph)
