"""Restoring, replacing and erasing lose nothing and expose nobody, in either store."""

import pytest

import fofgraph
from tests.support.cli import SAMPLE
from tests.support.graphs import follows_in, graph_of, rows_in

JOSE, DECOMPOSED = "José", "Jose\u0301"


@pytest.fixture
def file(tmp_path):
    def write(text, name="f.csv"):
        (path := tmp_path / name).write_text(text)
        return path

    return write


def crowd(size, first=0):
    return "source,target\n" + "".join(f"{n},{n + 1}\n" for n in range(first, first + size))


@pytest.mark.parametrize("word", ["account", "user", "id"])
def test_an_export_with_ids_like_a_header_comes_back_whole(store, cli, tmp_path, word):
    cli("add", "follow", "me", word)
    cli("add", "block", "me", "foe")
    cli("export", "-o", backup := tmp_path / "b.csv")
    assert backup.stat().st_mode & 0o777 == 0o600
    assert rows_in(fofgraph.read(backup).graph) == rows_in(store.graph())
    assert "already" in cli("load", backup).err


def test_an_export_starts_with_what_must_not_be_cut_off(cli, file):
    cli("load", file("source,target\na,b\nb,c\n"), "--undirected")
    for edit in (
        "add block a c",
        "add avoid a spam.example",
        "add private b",
        "add user d",
        "remove user gone",
    ):
        cli(*edit.split())
    rows = [line.split(",") for line in cli("export").out.splitlines()]
    assert rows[1] == ["setting", "rows", str(len(rows) - 1), ""]
    kinds = ["kind", "setting", "erased", "block", "avoid", "private", "follow", "user"]
    assert list(dict.fromkeys(row[0] for row in rows)) == kinds


def test_an_empty_or_cut_off_replacement_needs_force(store, cli, file):
    cli("load", file(crowd(1000)))
    backup = cli("export").out
    assert "--force" in cli.error("load", file(backup[: backup.index("follow,990")]), "--replace")
    assert "cut off" in cli.error("load", file(crowd(799)), "--replace")
    for empty in ("source,target\n", "kind,source,target,time\n", "kind,source,target,time\nhidden,5,,\n"):
        cli.error("load", file(empty), "--replace")
    assert len(store.graph().follows) == 1000
    assert "Added 0 follows, removed 200, and kept 0" in cli("load", file(crowd(800)), "--replace").err
    cli("load", file(crowd(1000)), "--replace")
    cli("load", file(crowd(600, first=500)), "--replace")  # a sixth of it is new
    cli("load", file(crowd(1000)), "--replace")
    cli("load", file(crowd(10)), "--replace", "--force")
    cli("load", file("kind,source,target,time\nhidden,5,,\n"), "--replace", "--force")
    assert rows_in(store.graph()) == {("user", "5"), ("hidden", "5")}


def test_replacing_friendships_needs_a_direction(store, cli, file):
    cli("load", file("source,target\na,b\nb,shy\n"), "--undirected")
    cli("add", "private", "shy")
    newer = file("source,target\na,b\nb,shy\nb,c\n")
    assert "--undirected, or --directed" in cli.error("load", newer, "--replace")
    cli("load", newer, "--replace", "--undirected")
    assert cli.candidates("a") == [("c", 1)]
    cli("load", newer, "--replace", "--directed")
    assert cli.candidates("a") == [("c", 1), ("shy", 1)]


@pytest.mark.parametrize("edit", ["add block me zoe", "add hidden zoe", "remove user zoe"])
def test_an_excluded_id_in_another_case_needs_case(store, cli, file, edit):
    cli("load", file("source,target\nme,a\na,zoe\n"))
    cli(*edit.split())
    newer = file("source,target\nme,a\na,Zoe\na,kim\n")
    assert "'Zoe'" in cli.error("load", newer, "--replace")
    cli("load", newer, "--replace", "--case", "fold")
    assert cli.candidates("me") == [("kim", 1)]


def test_a_store_that_folds_case_goes_on_doing_so(store, cli, file):
    cli("load", file("source,target\nMe,a\n"), "--case", "fold")
    cli("load", file("source,target\nme,a\na,zoe\n"), "--replace")
    fofgraph.apply(store, [("add", "hidden", "ZOE")])
    assert cli.candidates("me") == []


def test_an_erased_user_stays_out_until_added(store, cli, tmp_path):
    cli("load", SAMPLE)
    cli("remove", "user", "zoe")
    assert "already" in cli("load", SAMPLE).err
    assert "that named an erased user" in cli("load", SAMPLE, "--replace").err
    assert "Dropped 1 edit" in cli("add", "follow", "ben", "zoe").err
    assert "zoe" not in store.graph().ids
    cli("export", "-o", backup := tmp_path / "b.csv")
    assert "zoe" not in backup.read_text()
    assert fofgraph.read(backup).graph.erased == store.graph().erased != set()
    cli("add", "user", "zoe")
    cli("add", "follow", "ben", "zoe")
    assert ("zoe", 1) in cli.candidates("ana")


def test_an_older_backup_does_not_bring_an_erased_user_back(store, cli, tmp_path):
    cli("load", SAMPLE)
    cli("export", "-o", backup := tmp_path / "b.csv")
    cli("remove", "user", "zoe")
    cli("load", backup, "--replace")
    assert "zoe" not in store.graph().ids


def test_a_list_of_ids_is_not_obeyed_blindly(store, cli, file):
    cli("load", SAMPLE)
    assert "--keep" in cli.error("remove", "user", "--from", file("id,delete\nzoe,yes\nfay,no\n"))
    assert "'ZOE' (stored as 'zoe')" in cli.error("add", "private", "--from", file("id\nben\nZOE\n"))
    assert "Added 0" in cli("add", "block", "--from", file("source,target\n")).err
    assert rows_in(store.graph()) == rows_in(fofgraph.read(SAMPLE).graph)
    cli("remove", "user", "--from", file("id,delete\nzoe,yes\nfay,no\n"), "--keep", "delete=yes")
    assert {"zoe", "fay"} & set(store.graph().ids) == {"fay"}


def test_filling_does_not_count_private_follows(store):
    fofgraph.load(store, graph_of([*follows_in("shy: secret\nb: open"), ("private", "shy"), ("user", "me")]))
    assert [row.candidate for row in fofgraph.suggest(store, "me", fill="popular")] == ["open"]
    assert [
        row["candidate"] for row in fofgraph.suggest_all(store, fill="popular") if row["user"] == "me"
    ] == ["open"]


def test_a_hidden_user_is_not_offered_as_a_near_match(store, cli):
    cli("load", SAMPLE)
    assert "'zoe'" in cli.error("suggest", "zoee")
    cli("add", "hidden", "zoe")
    assert "'zoe'" not in cli.error("suggest", "zoee")


@pytest.mark.parametrize("typed", [JOSE, DECOMPOSED, f"{JOSE}\u200b"])
@pytest.mark.parametrize("stored", [JOSE, DECOMPOSED])  # 0.1.1 stored the second from tables in memory
@pytest.mark.parametrize("way", ["name", "data", "event"])
def test_a_block_finds_its_user_however_the_accents_are_written(home, stored, typed, way):
    with fofgraph.open_store() as store:
        fofgraph.load(store, graph_of([("follow", "me", "a"), ("follow", "a", stored)]))
        if way == "event":
            fofgraph.apply(store, [("add", "block", "me", typed)])
        else:
            fofgraph.add(
                store,
                "block",
                *("me", typed) * (way == "name"),
                data=[("me", typed)] if way == "data" else None,
                exact=True,
            )
        assert (fofgraph.suggest(store, "me"), store.graph().users) == ([], 3)
        fofgraph.load(store, [("me", "a"), ("a", typed), ("a", "b")], replace=True)
        assert [row.candidate for row in fofgraph.suggest(store, "me")] == ["b"]


def test_a_follow_that_is_added_by_name_gets_a_time(store):
    fofgraph.load(store, graph_of([("follow", "a", "b", 1_700_000_000)]))
    fofgraph.add(store, "follow", "b", "c")
    assert store.graph().times.min() == 1_700_000_000 < store.graph().times.max()


def test_explain_refuses_an_unknown_score_whatever_the_verdict():
    with pytest.raises(fofgraph.UsageError, match="bogus"):
        fofgraph.explain(SAMPLE, "ana", "ben", score="bogus")


def test_an_erasure_in_an_export_holds_against_the_files_beside_it(cli, tmp_path):
    cli("load", SAMPLE)
    cli("remove", "user", "zoe")
    cli("export", "-o", backup := tmp_path / "b.csv")
    assert cli.candidates("ana", "--from", backup, "--from", SAMPLE, "--top", "1") == [("fay", 3)]
