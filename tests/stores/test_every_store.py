"""What holds in the snapshot and in Neo4j alike."""

import numpy as np
import pytest

import fofgraph
from fofgraph.stores.snapshot.file import fingerprint
from tests.support.cli import SAMPLE, finish, start
from tests.support.graphs import AWKWARD_IDS, follows_in, graph_of, rows_in


def test_another_graph_needs_replace_and_the_same_one_changes_nothing(store, cli):
    cli("load", SAMPLE)
    cli("add", "block", "ana", "stranger")
    before = fingerprint(store.graph())
    assert "already" in cli("load", SAMPLE).err
    assert "already" in cli("load", SAMPLE, "--replace").err
    for other in ("--reverse", "--undirected"):
        assert "--replace" in cli.error("load", SAMPLE, other)
    assert fingerprint(store.graph()) == before


def test_replacing_keeps_exclusions_and_follows_the_case(store):
    exclusions = [("block", "Ana", "Old"), ("dismiss", "Ana", "Bo"), ("hidden", "Bo"), ("private", "Ana")]
    fofgraph.load(store, graph_of([("follow", "Ana", "Gone"), *exclusions]))
    fofgraph.load(store, graph_of([("follow", "ana", "bo")], fold_case=True), replace=True)
    folded = [tuple(map(str.lower, row)) for row in exclusions]
    assert rows_in(store.graph()) == rows_in(graph_of([("follow", "ana", "bo"), *folded]))

    fofgraph.load(store, graph_of([("follow", "ANA", "Bo")]), replace=True)
    assert {("private", "ANA"), ("block", "ANA", "old"), ("hidden", "Bo")} <= rows_in(store.graph())


def test_replacing_brings_the_new_times(store):
    fofgraph.load(store, graph_of([("follow", "a", "b", 1), ("follow", "a", "c", 2), ("follow", "b", "c")]))
    new = graph_of([("follow", "a", "b"), ("follow", "a", "c", 7), ("follow", "c", "d", 9)])
    assert fofgraph.load(store, new, replace=True).changed
    assert fingerprint(store.graph()) == fingerprint(new)


def test_exclusions_may_come_before_the_graph(store, cli):
    assert "typo" in cli("add", "hidden", "zoe").err
    cli("load", SAMPLE)
    assert cli.candidates("ana", "--top", "1") == [("fay", 3)]


@pytest.mark.parametrize("edit", ["follow ana zoe", "block zoe ana", "dismiss ana zoe", "hidden zoe"])
def test_edits_are_idempotent_and_undone(store, cli, edit):
    cli("load", SAMPLE)
    before = cli.candidates("ana")
    assert "Added 1" in cli("add", *edit.split()).err
    assert "Added 0" in cli("add", *edit.split()).err
    assert "zoe" not in dict(cli.candidates("ana")) | dict(cli.candidates("ana", "--offline"))
    assert "Removed 1" in cli("remove", *edit.split()).err
    assert "Removed 0" in cli("remove", *edit.split()).err
    assert cli.candidates("ana", "--offline") == cli.candidates("ana") == before


def test_edits_remember_friendships_and_case(store, cli, tmp_path):
    fofgraph.load(store, graph_of(follows_in("a: b"), undirected=True, fold_case=True))
    cli("add", "follow", "B", "New")
    (file := tmp_path / "more.csv").write_text("source,target,time\nNEW,Far,5\nnew,b,6\n")
    assert "Added 1 follow; 1 already there" in cli("add", "follow", "--from", file).err
    assert cli.candidates("FAR") == [("b", 1)]
    assert np.count_nonzero(store.graph().times == 5) == 2
    cli("remove", "follow", "b", "A")
    assert rows_in(store.graph()) == rows_in(graph_of([*follows_in("new: b far"), ("user", "a")], True))


def test_a_block_finds_its_user_in_another_spelling(store, cli):
    cli("load", SAMPLE)
    assert "'zoe'" in cli("add", "block", "Ana", "@ZOE").err
    assert ("block", "ana", "zoe") in rows_in(store.graph())


def test_a_ruined_id_does_not_become_a_user(store, cli):
    cli("load", SAMPLE)
    assert "9.06E+17" in cli.error("add", "block", "ana", "9.06E+17")


def test_single_ids_from_a_file(store, cli, tmp_path):
    cli("load", SAMPLE)
    (file := tmp_path / "ids.txt").write_text("zoe\nfay\n")
    cli("add", "hidden", "--from", file)
    assert cli.candidates("ana", "--top", "1") == [("gus", 2)]
    cli("remove", "user", "--from", file)
    assert (store.graph().counts()["user"], store.graph().counts()["hidden"]) == (11, 0)


def test_a_removed_user_leaves_nothing_behind(store, cli, home):
    cli("load", SAMPLE)
    for edit in ("follow ana forgetme", "block forgetme ben", "dismiss cara forgetme", "private forgetme"):
        cli("add", *edit.split())
    assert "Removed 0" in cli("remove", "user", "ForgetMe").err
    assert "Removed 1" in cli("remove", "user", "forgetme").err
    assert not [file for file in home.rglob("*") if file.is_file() and b"forgetme" in file.read_bytes()]
    assert rows_in(store.graph()) == rows_in(fofgraph.read(SAMPLE).graph)


@pytest.mark.parametrize("ending", ["csv", "json", "jsonl", "parquet"])
@pytest.mark.parametrize("undirected", [False, True])
def test_export_and_load_lose_nothing(store, tmp_path, ending, undirected):
    ids = [*AWKWARD_IDS, "'=x", "line\nbreak", "#tag", "source", "AL", "a\tb"]
    rows = [
        ("follow", a, b, *([place] if place % 2 else []))
        for place, (a, b) in enumerate(zip(ids, ids[3:], strict=False))
    ]
    rows += [
        ("block", "=1+1", "ghost"),
        ("dismiss", "7", "007"),
        ("hidden", "NA"),
        ("private", "😀"),
        ("user", "lone"),
    ]
    fofgraph.load(store, graph := graph_of(rows, undirected))
    fofgraph.export(store, tmp_path / f"all.{ending}")
    assert fingerprint(fofgraph.read(tmp_path / f"all.{ending}").graph) == fingerprint(graph)


def test_writers_at_once_lose_no_edit(store, cli):
    cli("load", SAMPLE)
    writers = [start("add", "follow", "newcomer", user) for user in ("ana", "ben", "ana", "cara")]
    outcomes = list(map(finish, writers))
    assert sorted("Added 1" in outcome.err for outcome in outcomes) == [False, True, True, True]
    assert (store.graph().users, len(store.graph().follows)) == (14, 45)


def test_of_two_loads_at_once_one_wins_whole(store):
    loads = [start("load", SAMPLE), start("load", SAMPLE, "--reverse")]
    codes = [finish(load).code for load in loads]
    assert sorted(codes) == [0, 1]
    assert rows_in(store.graph()) == rows_in(fofgraph.read(SAMPLE, reverse=codes[1] == 0).graph)
