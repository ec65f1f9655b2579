import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fofgraph
from fofgraph.stores.neo4j.reading import read_relationships
from fofgraph.stores.neo4j.schema import query_text
from fofgraph.stores.neo4j.writing import write_back
from tests.equivalence.contract import edits
from tests.support.cli import SAMPLE
from tests.support.graphs import graph_of, graph_rows, rows_in

STORED = (
    "MATCH (a)-[s:SHOULD_FOLLOW]->(b) RETURN a.id, s.rank, b.id, s.score, s.mutuals ORDER BY a.id, s.rank"
)


@pytest.fixture
def written(on_neo4j, cli):
    cli("load", SAMPLE)
    assert cli("suggest-all", "--write-back").out == ""


def read_back(cypher, user):
    return [row[1] for row in cypher(query_text("written_back"), user=user, top=10)]


def test_a_run_replaces_the_last(written, cypher, cli):
    assert read_back(cypher, "ana") == ["zoe", "fay", "gus", "hal", "ivy"]
    rows = cli.json("suggest-all", "--write-back", "--top", "2", "--score", "jaccard")
    assert cypher(STORED) == [list(row.values()) for row in rows]


@pytest.mark.parametrize(
    "by_hand",
    [
        "CREATE (a)-[:FOLLOWS]->(b)",
        "CREATE (b)-[:BLOCKS]->(a)",
        "CREATE (a)-[:DISMISSED]->(b)",
        "SET b:Hidden",
        "SET f:Private",
    ],
)
def test_the_query_leaves_out_what_no_longer_holds(written, cypher, by_hand):
    cypher(f"MATCH (a:User {{id: 'ana'}}), (b:User {{id: 'ivy'}}), (f:User {{id: 'eli'}}) {by_hand}")
    assert "ivy" not in read_back(cypher, "ana")
    assert "fay" in read_back(cypher, "ana")


def test_an_edit_spares_the_rows_that_stay_true(written, cypher, cli):
    before = cypher(STORED)
    cli("add", "follow", "ana", "ben")
    cli("add", "dismiss", "ana", "fay")
    assert cypher(STORED) == [row for row in before if (row[0], row[2]) != ("ana", "fay")]


def test_a_second_run_touches_only_the_rows_that_changed(written, cypher, cli):
    cypher("MATCH ()-[s:SHOULD_FOLLOW]->() SET s.first_run = true")
    cypher("MATCH (a:User {id: 'ben'})-[s:SHOULD_FOLLOW {rank: 1}]->(b) CREATE (a)-[:SHOULD_FOLLOW]->(b)")
    cli("add", "dismiss", "ana", "fay")
    rows = cli.json("suggest-all", "--write-back")
    assert cypher(STORED) == [list(row.values()) for row in rows]
    assert cypher("MATCH (a)-[s:SHOULD_FOLLOW]->() WHERE s.first_run IS NULL RETURN a.id, s.rank") == [
        ["ben", 1]
    ]


def test_a_later_run_reads_only_users_whose_rows_changed_or_were_deleted(
    written, cypher, cli, monkeypatch, home
):
    def run():
        looked_at.clear()
        rows = cli.json("suggest-all", "--write-back")
        assert cypher(STORED) == [list(row.values()) for row in rows]
        return {row[0] for row in cypher("MATCH (u) WHERE id(u) IN $nodes RETURN u.id", nodes=looked_at)}

    def reading(read, name, nodes, values):
        looked_at.extend(nodes.tolist())
        return read_relationships(read, name, nodes, values)

    looked_at, everyone = [], {row[0] for row in cypher("MATCH (u:User) RETURN u.id")}
    monkeypatch.setattr(write_back, "read_relationships", reading)
    assert run() == set()
    cli("add", "dismiss", "ana", "fay")
    assert run() == {"ana"}
    for action in ("add", "remove"):  # which leaves the list as it was, and a row deleted
        cli(action, "dismiss", "ana", "zoe")
    assert run() == {"ana"}
    cypher("MATCH (:User {id: 'ben'})-[s:SHOULD_FOLLOW]->() SET s.mutuals = 99")
    assert run() == everyone
    with fofgraph.open_store(home / "another") as other:
        fofgraph.suggest_all(other, score="jaccard").write_back()
    assert run() == everyone
    cli("remove", "user", "zoe")
    cli("add", "follow", "new", "ana")
    assert "new" in run()


def test_avoiding_a_group_deletes_its_rows(written, cypher):
    with fofgraph.open_store() as store:
        for user, other in (("zoe", "x"), ("fay", "y")):
            events = [("add", "profile", user, None, None, {"group": other}), ("add", "avoid", "ana", other)]
            for event in events if user == "zoe" else reversed(events):
                fofgraph.apply(store, [event])
    assert [row[2] for row in cypher(STORED) if row[0] == "ana"] == ["gus", "hal", "ivy"]


def test_replacing_the_graph_deletes_them(written, cypher, cli):
    cli("load", SAMPLE, "--reverse", "--replace")
    assert cypher(STORED) == []


@settings(max_examples=25)
@given(rows=graph_rows(), undirected=st.booleans(), data=st.data())
def test_no_untrue_row_outlives_an_edit(on_neo4j, cypher, rows, undirected, data):
    cypher.wipe()
    with fofgraph.open_store() as store:
        fofgraph.load(store, graph_of(rows, undirected))
        fofgraph.suggest_all(store, top=None).write_back()
        for _ in range(3):
            action, kind, users = data.draw(edits(rows_in(store.graph())))
            getattr(fofgraph, action)(store, kind, *users, exact=True)
            true = {
                (row["user"], row["candidate"], row["mutuals"])
                for row in fofgraph.suggest_all(store, top=None)
            }
            assert {(row[0], row[2], row[4]) for row in cypher(STORED)} <= true
        everyone = fofgraph.suggest_all(store, top=None)
        everyone.write_back()
        assert sorted(cypher(STORED)) == sorted(list(row.values()) for row in everyone)
