"""Profiles as properties, filters in Cypher, and nodes made by hand."""

from datetime import UTC, datetime

import pytest

import fofgraph
from fofgraph.graph.rules import OPERATORS, parse_rule
from fofgraph.graph.scores import FORMULA_SCORES
from fofgraph.stores.neo4j.schema import query_text
from tests.support.cli import SAMPLE
from tests.support.graphs import follows_in, graph_of, rows_in

JOINED = datetime(2024, 5, 1, 12, tzinfo=UTC)


def describe(store, **profiles):
    fofgraph.apply(store, [("add", "profile", user, None, None, each) for user, each in profiles.items()])


def properties(cypher, user):
    return cypher("MATCH (u:User {id: $user}) RETURN properties(u)", user=user)[0][0]


def on_both(store, user="ana", **options):
    """The rows from Cypher, which have to be those from the cache."""
    rows = fofgraph.suggest(store, user, engine="neo4j", **options).records()
    assert rows == fofgraph.suggest(store, user, engine="networkx", **options).records()
    return rows


def test_profiles_are_properties_that_outlive_a_replacement(loaded, cypher):
    describe(
        loaded, zoe={"name": "Zoe", "group": "x.example", "joined": JOINED, "posts": 3}, ben={"name": "Ben"}
    )
    assert (
        on_both(loaded, show="joined")[0].items() >= {"name": "Zoe", "joined": "2024-05-01T12:00:00Z"}.items()
    )
    fofgraph.suggest_all(loaded).write_back()
    cypher("MATCH (u:User {id: 'ana'}) SET u.avoids = ['x.example']")
    for query in ("suggest", "written_back"):
        assert "zoe" not in str(cypher(query_text(query), user="ana", top=10))
    assert on_both(loaded, "Ben", score="jaccard")[0]["user"] == "ben"

    fofgraph.load(loaded, graph_of(follows_in("a: b")), replace=True)
    zoe = {"id": "zoe", "name": "Zoe", "group": "x.example", "joined": JOINED, "posts": 3}
    assert (properties(cypher, "zoe"), properties(cypher, "ana")) == (
        zoe,
        {"id": "ana", "avoids": ["x.example"]},
    )
    assert fofgraph.remove(loaded, "user", "zoe").notes == ()
    assert cypher("MATCH (n) WHERE n.posts IS NOT NULL RETURN n") == []


def test_what_others_wrote_stays_even_in_a_column_of_ours(loaded, cypher):
    cypher("MATCH (u:User {id: 'zoe'}) SET u.name = 'Theirs', u.age = 30, u.secret = 's'")
    assert on_both(loaded)[0]["name"] == "Theirs"
    describe(loaded, fay={"name": "Fay", "age": 40}, gus={"age": 50})
    assert [row["candidate"] for row in on_both(loaded, where="age < 45")] == ["zoe", "fay"]
    with pytest.raises(fofgraph.UsageError, match="the columns are 'age', 'name'"):
        fofgraph.suggest(loaded, "ana", show="secret")

    fofgraph.apply(
        loaded, [("remove", "profile", "zoe"), ("remove", "profile", "fay"), ("remove", "user", "gus")]
    )
    assert properties(cypher, "zoe") == {"id": "zoe", "name": "Theirs", "age": 30, "secret": "s"}
    assert cypher("MATCH (n) WHERE n.age > 30 OR n.fofgraph_wrote IS NOT NULL RETURN n") == []
    assert on_both(loaded)[0]["name"] == "Theirs"


def test_cypher_compares_as_the_rules_do(on_neo4j, cypher):
    values = ["a", "a\uff5e", "a😀", "a😀b", "😀" * 99, "10", 10, 2**53, 2**53 + 1, 2.5, True, False, JOINED]
    rows = [("follow", "me", "f"), *(("follow", "f", f"c{n:02}") for n in range(len(values) + 3))]
    rows += [("profile", f"c{n:02}", "x`) //", value) for n, value in enumerate(values)]
    with fofgraph.open_store() as store:
        fofgraph.load(store, graph_of(rows))
        by_hand = "[date('2024-05-01'), datetime('2024-05-01T14:00+02:00'), [1]]"
        cypher(f"UNWIND [0, 1, 2] AS n MATCH (u:User {{id: 'c' + (13 + n)}}) SET u.`x``) //` = {by_hand}[n]")
        values += [datetime(2024, 5, 1, tzinfo=UTC), JOINED, None]
        for text in ("a\uff5e", "a😀", "10", "9007199254740992.0", "true", "2024-05-01T12:00Z"):
            for rule in (f"x`) //{operator}{text}" for operator in OPERATORS):
                expected = [f"c{n:02}" for n, value in enumerate(values) if parse_rule(rule).holds(value)]
                found = fofgraph.suggest(store, "me", where=rule, top=None, engine="neo4j")
                assert [row.candidate for row in found] == expected, rule
        assert on_both(store, "me", show="x`) //", top=None)


def test_a_rule_that_fits_no_value_is_a_mistake(loaded):
    describe(loaded, zoe={"age": 3})
    for rule in ("age > old", "age != old"):
        with pytest.raises(fofgraph.UsageError, match="give a number"):
            fofgraph.suggest(loaded, "ana", where=rule)


@pytest.mark.parametrize("undirected", [False, True])
def test_a_newcomer_gets_the_same_rows_in_cypher(on_neo4j, undirected):
    with fofgraph.open_store() as store:
        fofgraph.load(store, fofgraph.read(SAMPLE, undirected=undirected))
        fofgraph.add(store, "private", "eli")
        for score in FORMULA_SCORES:
            assert on_both(store, None, follows=["ben", "@CARA", "eli"], exclude="Zoe", score=score)


def test_names_are_found_without_the_cache(loaded, cypher, readings):
    cypher("MATCH (u:User {id: 'zoe'}), (c:User {id: 'cara'}) SET u.name = 'Zoë Q', c:Hidden")
    assert [loaded.find(name) for name in ("zoë q", "@BEN")] == ["zoe", "ben"]
    for typo, near in (("benn", ["ben"]), ("carla", [])):
        with pytest.raises(fofgraph.UnknownUserError) as unknown:
            loaded.find(typo)
        assert unknown.value.facts["near"] == near
    assert readings == []


def test_a_twin_is_named_with_the_cypher_that_mends_it(loaded, cypher, cli):
    cli("add", "follow", "42", "ana")
    cypher("""MATCH (ben:User {id: 'ben'}), (zoe:User {id: 'zoe'})
              CREATE (zoe)-[:BLOCKS]->(twin:User:Hidden {id: 42, name: 'Twin'})-[:FOLLOWS]->(ben)""")
    commands = ("suggest ana", "suggest 42", "stats", "add follow 42 zoe")
    [sentence] = {cli.error(*command.split()) for command in commands}
    cypher(sentence.partition(" with: ")[2])
    theirs = {row for row in rows_in(loaded.graph()) if "42" in row}
    assert theirs == {
        *(("user", "42"), ("follow", "42", "ana"), ("follow", "42", "ben")),
        *(("block", "zoe", "42"), ("hidden", "42"), ("profile", "42", "name", "Twin")),
    }
