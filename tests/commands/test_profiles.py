"""Names, filters, avoided groups and newcomers, as the commands give them."""

import json

import pytest

import fofgraph
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES
from tests.equivalence.contract import crowd, reference
from tests.support.environment import public_file
from tests.support.graphs import graph_of, rows_in

FOLLOWS = "source,target\n1,2\n1,3\n2,4\n3,4\n2,5\n3,5\n2,6\n3,7\n"
USERS = """id,name,group,lang,age,seen,bot
1,Ana,home.example,en,30,2026-03-01,false
2,Ben,home.example,en,41,2026-03-01,false
3,,home.example,de,9,2025-12-31,false
4,=Zoe(),spam.example,en,100,2026-01-02T10:00:00Z,true
5,Fay,,de,18,2026-01-02,false
6,Gus,home.example,en,9,2025-06-01,false
7,Gus,other.example,,,,
"""


@pytest.fixture
def loaded(store, cli, tmp_path):
    (tmp_path / "follows.csv").write_text(FOLLOWS)
    (tmp_path / "users.csv").write_text(USERS)
    cli("load", tmp_path / "follows.csv", "--users", tmp_path / "users.csv")
    return store


def test_filters(loaded, cli):
    def found(*options):
        one = "".join(candidate for candidate, _ in cli.candidates("1", *options))
        assert one == "".join(
            row["candidate"] for row in cli.json("suggest-all", *options) if row["user"] == "1"
        )
        return one

    assert found("--where", "age >= 18") == "45"  # as text, 100 would be less and 9 more
    assert found("--where", "seen>2026-01-02") == "4"
    assert found("--where", "lang!=en") == "5"
    assert found("--where", "bot=false", "--where", "age<18", "--top", "1") == "6"
    assert found("--same", "lang", "--exclude", "4") == "6"
    assert found("--where", "name=x' OR 1=1 //") == ""
    assert found("--same", "lang", "--fill", "popular", "--min-mutuals", "2", "--top", "3") == "46"
    cli("add", "avoid", "Ana", "spam.example")
    assert found() == found("--fill", "popular") == "567"
    assert "'age', 'bot', 'group', 'lang', 'name', 'seen'" in cli.error(
        "suggest", "1", "--same", "x`y", code=2
    )
    assert "give a number" in cli.error("suggest", "1", "--where", "age>old", code=2)
    assert "COLUMN OP VALUE" in cli.error("suggest", "1", "--where", "age", code=2)


def test_rows_have_names_and_shown_columns(loaded, cli):
    [row] = cli.json("suggest", "ana", "--top", "1", "--show", "seen", "--show", "age")
    assert row == {
        "user": "1",
        "rank": 1,
        "candidate": "4",
        "score": 2,
        "mutuals": 2,
        "via": ["2", "3"],
        "name": "=Zoe()",
        "via_names": ["Ben", None],
        "seen": "2026-01-02T10:00:00Z",
        "age": 100,
    }
    assert cli("suggest", "1", "--top", "1").out.split()[-7:] == ["1", "4", "=Zoe()", "2", "2", "Ben,", "3"]
    assert "'=Zoe()" in cli("suggest", "1", "--format", "csv").out
    assert cli("suggest-all", "--top", "1", "--show", "age").out.splitlines()[1] == "1,1,4,2,2,'=Zoe(),100"
    best = fofgraph.suggest(loaded, "1", show="age")
    assert (best[1].name, best[1].via_names, best[1].profile["age"]) == ("Fay", ("Ben", None), 18)
    assert best.to_arrow()["age"].to_pylist() == [100, 18, 9, None]
    assert "'6' or '7'" in cli.error("suggest", "Gus")
    with pytest.raises(fofgraph.UnknownUserError):
        fofgraph.suggest(loaded, "Ana", exact=True)


def test_explain_names_the_rule(loaded, cli):
    def why(candidate, *options):
        found = cli.json("explain", "1", candidate, *options)
        return found["verdict"], found["summary"].partition(": ")[2]

    assert why("6", "--where", "bot=false", "--where", "age>=18") == (
        "filtered",
        "they fail the rule `age >= 18`.",
    )
    assert why("5", "--same", "lang") == ("filtered", "they lack the same lang.")
    assert why("5", "--exclude", "5") == ("filtered", "they were excluded by their id.")
    assert cli.json("explain", "1", "6", "--same", "lang")["rank"] == 2
    cli("add", "avoid", "1", "spam.example")
    assert why("4") == ("avoided", "1 avoids their group.")


def test_profiles_survive_an_export_and_a_replacement_and_go_with_their_user(loaded, cli, tmp_path):
    def profiles(graph):
        return {row for row in rows_in(graph) if row[0] in ("profile", "avoid")}

    cli("add", "avoid", "1", "spam.example")
    (file := tmp_path / "more.csv").write_text("id,age,city\n5,19,Oslo\n6,,Rome\n")
    before = profiles(loaded.graph())
    cli("add", "profile", "--from", file)
    assert profiles(loaded.graph()) ^ before == {
        *(("profile", "5", "age", 18), ("profile", "5", "age", 19), ("profile", "6", "age", 9)),
        *(("profile", "5", "city", "Oslo"), ("profile", "6", "city", "Rome")),
    }
    before = profiles(loaded.graph())
    cli("export", "-o", tmp_path / "b.csv")
    file.write_text("source,target\n1,2\n2,8\n")
    cli("load", file, "--replace")
    assert profiles(fofgraph.read(tmp_path / "b.csv").graph) == profiles(loaded.graph()) == before
    cli("remove", "user", "5")
    cli("remove", "profile", "6")
    assert profiles(loaded.graph()) == {row for row in before if row[1] not in "56"}


def test_somebody_who_is_not_in_the_graph(loaded, cli):
    assert [
        (row["user"], row["candidate"]) for row in cli.json("suggest", "--follows", "2,3", "--top", "1")
    ] == [(None, "4")]
    assert cli.candidates("new", "--fill", "popular", "--where", "bot=false", "--top", "2") == [
        ("5", 0),
        ("2", 0),
    ]
    assert "'9'" in cli.error("suggest", "--follows", "2,9")
    cli.error("suggest", "1", "--follows", "2", code=2)
    cli.error("suggest", code=2)


@pytest.mark.parametrize("undirected", [False, True])
def test_a_newcomer_gets_the_rows_of_a_user_with_their_follows(store, undirected):
    rows, followed = crowd(seed=1), ["0", "2", "10", "Zoë", "120"]
    fofgraph.load(store, graph_of(rows, undirected))
    joined = graph_of([*rows, *(("follow", "new", other) for other in followed)], undirected)
    for score in FORMULA_SCORES:
        [expected] = reference(joined, ["new"], Ranking(score=score))
        for engine in (None, "networkx", "sparse", "mapreduce"):
            found = fofgraph.suggest(store, follows=followed, score=score, engine=engine)
            assert found == [row._replace(user=None) for row in expected] != []


def test_a_graph_without_names_has_the_rows_that_it_always_had(cli, tmp_path):
    (file := tmp_path / "follows.csv").write_text(FOLLOWS)
    assert list(cli.json("suggest", "1", "--from", file)[0]) == [
        "user",
        "rank",
        "candidate",
        "score",
        "mutuals",
        "via",
    ]
    assert "names" not in json.dumps(cli.json("explain", "1", "4", "--from", file))


def test_github_users_go_by_their_names():
    graph = fofgraph.read(
        public_file("musae_git_edges.csv"), users=public_file("musae_git_target.csv"), undirected=True
    )
    rows = fofgraph.suggest(graph, "Eiryyy", where="ml_target=1", show="ml_target")
    unfiltered = fofgraph.suggest(graph, "0", top=None, show="ml_target")
    assert (
        [row.name for row in rows]
        == [row.name for row in unfiltered if row.profile["ml_target"] == 1][:10]
        != []
    )
