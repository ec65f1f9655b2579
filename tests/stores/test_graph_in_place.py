"""A graph that fofgraph did not load."""

import pytest

import fofgraph
from fofgraph.engines import mapreduce
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES
from fofgraph.stores.neo4j.schema import Schema, quoted
from tests.support.graphs import graph_of

PAIRS = [(1, 2), (2, 1), (1, 2), (3, 1), (2, 10), (9, 2), (3, 9), (3, 3), (3, "x"), ("x", 10), (10, 9)]
PEOPLE = ("--label", "Person", "--relationship", "KNOWS", "--id-property", "name")


def create(cypher, schema):
    label, kind, key = map(quoted, (schema.label, schema.relationship, schema.id_property))
    cypher(
        f"UNWIND $pairs AS pair MERGE (a:{label} {{{key}: pair[0]}}) MERGE (b:{label} {{{key}: pair[1]}}) "
        f"CREATE (a)-[:{kind}]->(b)",
        pairs=list(map(list, PAIRS)),
    )


@pytest.mark.parametrize(
    "schema",
    [
        Schema(),
        Schema("Person", "KNOWS", "name"),
        Schema("Person", "KNOWS", "name", undirected=True),
        Schema("a`) DELETE n //:User", "is `friend`->", "full.id {id:", undirected=True),
    ],
    ids=["plain", "directed", "friendships", "hostile"],
)
def test_it_is_answered_in_place_and_never_written_to(on_neo4j, cypher, schema):
    create(cypher, schema)
    graph = graph_of([("follow", str(a), str(b)) for a, b in PAIRS], schema.undirected)
    with fofgraph.open_store(schema=schema) as store:
        before = store.database.look()
        for score in FORMULA_SCORES:
            expected = list(mapreduce.suggest(graph, graph.ids, Ranking(score=score)))
            assert [fofgraph.suggest(store, user, score=score) for user in graph.ids] == expected
            everyone = [tuple(row.values()) for row in fofgraph.suggest_all(store, score=score)]
            assert everyone == [row[:5] for rows in expected for row in rows]
        assert fofgraph.stats(store).follows == len(graph.follows)
        assert store.database.look() == before


def test_the_command_line_names_it_and_cannot_write_back(on_neo4j, cypher, cli):
    create(cypher, Schema("Person", "KNOWS", "name"))
    assert cli.candidates("1", *PEOPLE, "--undirected") == [("9", 2), ("10", 1), ("x", 1)]
    assert "read-only" in cli.error("suggest-all", "--write-back", *PEOPLE, code=2)


@pytest.mark.parametrize(
    "wrong", [(), (*PEOPLE, "--relationship", "LIKES"), (*PEOPLE, "--id-property", "id")]
)
@pytest.mark.parametrize("command", [("suggest", "1"), ("stats",)])
def test_a_schema_that_matches_nothing_lists_what_is_there(on_neo4j, cypher, cli, command, wrong):
    create(cypher, Schema("Person", "KNOWS", "name"))
    sentence = cli.error(*command, *wrong)
    assert all(name in sentence for name in ("(it has Person)", "(KNOWS)", "(name)"))


def test_an_id_that_two_nodes_share_is_refused(on_neo4j, cypher, cli):
    cypher("CREATE (:Person {name: 'jo'})-[:KNOWS]->(:Person {name: 'al'})-[:KNOWS]->(:Person {name: 'jo'})")
    assert "--id-property" in cli.error("suggest", "jo", *PEOPLE)
    assert "--id-property" in cli.error("suggest-all", *PEOPLE)


def test_an_escape_cannot_end_the_quoting():
    with pytest.raises(fofgraph.UsageError):
        Schema(label="a\\u0060) DELETE n //")
