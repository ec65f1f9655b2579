"""Every file in `cypher/`, on the sample graph."""

import re

import pytest
from neo4j import GraphDatabase
from neo4j.graph import Node, Path, Relationship

import fofgraph
from fofgraph.stores.neo4j.schema import query_text
from fofgraph.stores.neo4j.server.browser import example_values, filled_query, literal, query_names
from tests.support.environment import ROOT
from tests.support.graphs import AWKWARD_IDS

SUGGESTED = [("zoe", 4), ("fay", 3), ("gus", 2), ("hal", 1), ("ivy", 1)]
VIA = [["ben", "cara", "dev"], ["ben", "cara", "dev"], ["ben", "dev"], ["cara"], ["eli"]]
EXPECTED = {
    "suggest": [[name, count, count, via] for (name, count), via in zip(SUGGESTED, VIA, strict=True)],
    "written_back": [[rank, name, count, count] for rank, (name, count) in enumerate(SUGGESTED, 1)],
    "why": [
        ["ben", ["ana", "ben", "cara", "zoe", "dev", "eli"], ["ana", "ben", "zoe"], 4],
        *([mutual, None, ["ana", mutual, "zoe"], 4] for mutual in ("cara", "dev", "eli")),
    ],
    "in_common": [["cara", 1]],
    "follow_back": [["cara", 1], ["ben", 0], ["dev", 0], ["eli", 0]],
    "most_followed": [
        *(["fay", 6], ["zoe", 6], ["ana", 4], ["cara", 4], ["gus", 4]),
        *(["jon", 4], ["dev", 3], ["ben", 2], ["eli", 2], ["hal", 2]),
    ],
}


@pytest.fixture
def driver(neo4j):
    login = neo4j.username, neo4j.password
    with GraphDatabase.driver(neo4j.uri, auth=login, notifications_min_severity="OFF") as driver:
        fofgraph.load(driver, ROOT / "import" / "community.csv")
        yield driver


def plain(value):
    """The value, with ids for its nodes."""
    if isinstance(value, Path | Relationship):
        return plain(list(value.nodes))
    if isinstance(value, list):
        return list(map(plain, value))
    return value["id"] if isinstance(value, Node) else value


def rows(driver, name, **values):
    records = driver.execute_query(query_text(name), example_values(name) | values).records
    return [list(map(plain, record)) for record in records]


def firsts(driver, name, **values):
    return [row[0] for row in rows(driver, name, **values)]


def test_each_file_answers_its_own_example(driver):
    fofgraph.suggest_all(driver).write_back()
    found = {name: rows(driver, name) for name in query_names()}
    assert {name: found.pop(name) for name in EXPECTED} == EXPECTED

    scored = fofgraph.suggest(
        ROOT / "import" / "community.csv", "ana", score="adamic-adar", engine="networkx"
    )
    assert [row[:2] for row in found.pop("suggest_scored")] == [[row.candidate, row.score] for row in scored]
    [[path, chain]] = found.pop("shortest_path")
    assert path == chain
    assert chain in (["ana", first, "gus", "kim", "lou"] for first in ("ben", "dev"))
    drawn = {",".join(follow) for _, follows in found.pop("overview") for follow in follows}
    assert drawn == set((ROOT / "import" / "community.csv").read_text().split()[1:])
    assert found == {}


def test_a_file_gives_the_same_rows_with_its_values_filled_in(driver):
    for name in query_names():
        assert re.match(r"// \w.+\n// :param \{.+\}\n", query_text(name))
        filled = driver.execute_query(filled_query(name, {})).records
        assert [list(map(plain, record)) for record in filled] == rows(driver, name)


def test_a_literal_is_the_text_that_it_was_made_from(driver):
    texts = [*AWKWARD_IDS, "a&b#c", "\\u0022", "\\\\u0027", '\\", 1 //', "$top", "a\nb\0", "\u202e", "'`;"]
    listed = ", ".join(map(literal, texts))
    assert driver.execute_query(f"RETURN [{listed}]").records[0][0] == texts
    assert not set("&#\n\u202e") & set(listed)


def test_private_and_blocked_accounts_explain_nothing(driver):
    fofgraph.add(driver, "private", "ben")
    fofgraph.add(driver, "block", "cara", "ana")
    assert firsts(driver, "why") == ["dev", "eli"]
    assert rows(driver, "shortest_path")[0][1] == ["ana", "dev", "gus", "kim", "lou"]
    assert rows(driver, "shortest_path", other="hal")[0][1] == ["ana", "eli", "ivy", "hal"]
    assert rows(driver, "shortest_path", other="cara") == []
    assert rows(driver, "in_common", user="dev", other="ben") == []
    assert rows(driver, "in_common", other="cara") == []
    assert rows(driver, "in_common", other="hal") == []
    assert firsts(driver, "follow_back") == ["cara", "dev", "eli"]


def test_what_is_not_suggested_is_not_explained_or_followed_back(driver):
    fofgraph.add(driver, "hidden", "fay")
    fofgraph.add(driver, "dismiss", "ana", "gus")
    fofgraph.add(driver, "block", "hal", "ana")
    explained = [
        user for user in ("ana", "cara", "fay", "gus", "hal", "ivy") if rows(driver, "why", candidate=user)
    ]
    assert explained == ["ivy"]
    assert rows(driver, "follow_back", user="ana") == []
    assert rows(driver, "follow_back", user="gus") == [["ben", 1]]


def test_an_avoided_group_is_not_explained_or_followed_back(driver):
    driver.execute_query("MATCH (u:User) WHERE u.id IN ['fay', 'ben'] SET u.group = 'spam.example'")
    driver.execute_query("MATCH (u:User) WHERE u.id IN ['ana', 'zoe'] SET u.avoids = ['spam.example']")
    assert rows(driver, "why", candidate="fay") == []
    assert rows(driver, "why") == EXPECTED["why"]
    assert firsts(driver, "follow_back") == ["cara", "dev", "eli"]


def test_on_friendships_a_private_account_is_never_named(driver):
    fofgraph.add(driver, "private", "zoe")
    questions = [
        ("why", {}),
        ("in_common", {"user": "dev", "other": "eli"}),
        ("shortest_path", {"other": "zoe"}),
    ]
    assert all(rows(driver, name, **values) for name, values in questions)
    driver.execute_query("MATCH (meta:FofgraphMeta) SET meta.undirected = true")
    assert not any(rows(driver, name, **values) for name, values in questions)


def test_a_follow_stored_twice_counts_once(driver):
    driver.execute_query("MATCH (a)-[:FOLLOWS]->(b) WITH a, b CREATE (a)-[:FOLLOWS]->(b)")
    for name in ("why", "in_common", "follow_back"):
        assert rows(driver, name) == EXPECTED[name]
