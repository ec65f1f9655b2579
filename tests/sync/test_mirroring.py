"""What a sync changes, and what it leaves, in every store."""

import pytest

import fofgraph
from fofgraph.errors import InputError, StoreError
from tests.sync.contents import EXCLUSIONS, contents, edit, sync


def test_the_store_ends_as_the_source_is(store, app):
    app.holds(follow="ana bo 1, bo cy 2, cy di 3", profile="ana Ana near, bo Bo, cy Cy far", **EXCLUSIONS)
    assert sync(store, app).added == dict.fromkeys(EXCLUSIONS, 1) | {"follow": 3, "user": 4, "profile": 3}
    app.holds(follow="ana bo 1, bo cy 5, di 7 6", profile="ana Ana, cy Cy far, 7 Seven", hidden="7")
    app.holds(block="cy ana", avoid="ana near", dismiss="")
    before, last = contents(store), store.last_sync()
    foreseen = sync(store, app, dry_run=True)
    assert (contents(store), store.last_sync()) == (before, last)
    synced = sync(store, app)
    for report in (foreseen, synced):
        assert report.added == dict.fromkeys(["follow", "block", "avoid", "hidden", "user", "profile"], 1)
        assert report.updated == {"follow": 1, "profile": 1}
        assert report.removed == dict.fromkeys(
            ["follow", "block", "dismiss", "avoid", "hidden", "profile"], 1
        )
    assert contents(store) == {
        *("follow ana bo 1", "follow bo cy 5", "follow di 7 6"),
        *("block cy ana", "avoid ana near", "hidden 7", "private bo"),
        *("profile ana Ana", "profile cy far Cy", "profile 7 Seven"),
    }
    assert not sync(store, app).changed
    assert store.last_sync() > last


@pytest.mark.parametrize("added", ["before", "after", "never"])
def test_only_exclusions_that_nobody_else_added_are_lifted(store, app, added):
    exclusions = {f"{kind} {row}" for kind, row in EXCLUSIONS.items()}
    adding = [f"add {exclusion}" for exclusion in exclusions]
    app.holds(follow="ana bo", **EXCLUSIONS)
    edit(store, *adding * (added == "before"))
    sync(store, app)
    edit(store, *adding * (added == "after"))
    edit(store, "remove user nobody")  # which folds the log
    fofgraph.load(store, [("ana", "cy")], replace=True)
    app.holds(**dict.fromkeys(EXCLUSIONS, ""))
    synced = sync(store, app)
    assert contents(store) == {"follow ana bo"} | (set() if added == "never" else exclusions)
    assert synced.kept == ({} if added == "never" else dict.fromkeys(EXCLUSIONS, 1))


def test_a_kind_without_a_query_is_left_alone(store, app):
    app.holds(follow="ana bo", profile="ana Ana", block="ana cy", hidden="cy")
    sync(store, app)
    app.holds(follow="", profile="", block="", hidden="bo")
    sync(store, app, queries={"hidden": app.queries["hidden"]})
    assert contents(store) == {"follow ana bo", "profile ana Ana", "block ana cy", "hidden bo"}


def test_an_erased_user_stays_out(store, app):
    app.holds(follow="ana bo, bo cy", profile="cy Cy", hidden="cy")
    queries = app.queries | {"user": "SELECT 'cy'"}
    sync(store, app, queries=queries)
    edit(store, "remove user cy")
    assert sync(store, app, queries=queries).dropped == 3
    assert list(store.graph().ids) == ["ana", "bo"]
    edit(store, "add user cy")
    sync(store, app)
    assert contents(store) == {"follow ana bo", "follow bo cy", "profile cy Cy", "hidden cy"}


def test_the_settings_of_the_store_apply_until_others_are_given(store, app):
    app.holds(follow="Ana bo", private="BO", hidden="ana")
    sync(store, app, undirected=True, case="fold")
    app.holds(follow="bo ANA, Cy bo")
    assert sync(store, app).added == {"follow": 1, "user": 1}
    friends = {"follow ana bo", "follow bo ana", "follow bo cy", "follow cy bo"}
    assert contents(store) == friends | {"private bo", "hidden ana"}
    app.holds(hidden="")
    sync(store, app, directed=True)
    assert contents(store) == {"follow bo ana", "follow cy bo", "private bo"}


def test_an_excluded_id_in_another_case_stops_the_sync(store, app):
    app.holds(follow="ana bo, bo Cy")
    sync(store, app)
    edit(store, "add block ana Cy")
    app.holds(follow="ana bo, bo cy")
    with pytest.raises(StoreError, match="only by case"):
        sync(store, app)
    sync(store, app, case="fold")
    assert contents(store) == {"follow ana bo", "follow bo cy", "block ana cy"}


@pytest.mark.parametrize(
    ("loss", "code"),
    [
        ("DELETE FROM follow", "no_follows"),
        ("DELETE FROM follow WHERE rowid > 790", "cut_off"),
        ("DELETE FROM hidden WHERE rowid > 490", "cut_off"),
        ("DELETE FROM block", "cut_off"),
        ("DELETE FROM profile", "cut_off"),
    ],
)
def test_a_suspicious_read_changes_nothing_unless_it_is_forced(app, loss, code):
    many, some = (",".join(f"u{number} x" for number in range(size)) for size in (1000, 100))
    app.holds(follow=many, hidden=many, block=some, profile=some)
    with fofgraph.open_store() as store:
        sync(store, app)
        before = contents(store)
        app.execute(f"{loss}; INSERT INTO private VALUES ('x')")
        with pytest.raises(StoreError) as caught:
            sync(store, app)
        assert (caught.value.code, contents(store)) == (code, before)
        assert sync(store, app, force=True).removed


def test_columns_count_by_their_place(app):
    queries = {
        "follow": "SELECT 'ana' AS followee, 'bo' AS follower",
        "profile": "SELECT 'cy' AS handle, 'ana' AS user_id",
    }
    with fofgraph.open_store() as store:
        sync(store, app, queries=queries)
        assert contents(store) == {"follow ana bo", "profile cy ana"}


def test_a_bad_row_changes_nothing(app):
    app.holds(follow="ana bo", block="ana")
    with fofgraph.open_store() as store:
        with pytest.raises(InputError, match=r"block query.*an id is missing"):
            sync(store, app)
        assert store.last_sync() is None
        assert sync(store, app, skip_bad_rows=True).bad_rows == 1


def test_a_file_mirrors_follows_and_an_export_every_kind(cli, tmp_path):
    (follows := tmp_path / "follows.csv").write_text("follower,followee\nana,bo\nbo,cy\n")
    (export := tmp_path / "export.csv").write_text("kind,source,target\nfollow,ana,bo\nblock,ana,cy\n")
    assert cli("sync", export, "--dry-run").out == "Would add 1 follow, 1 block and 3 users.\n"
    cli("sync", export)
    assert cli("sync", follows).err == "Added 1 follow.\n"
    assert cli.candidates("ana") == []
    export.write_text("kind,source,target\nfollow,ana,bo\nfollow,bo,cy\n")
    assert cli("sync", export).err == "Removed 1 block.\n"
    assert cli.candidates("ana") == [("cy", 1)]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("blocks = 'SELECT a, b FROM block'", "'blocks', which is none of"),
        ("block = 'SELECT a FROM block'", "gives 1 column; select who blocks"),
        ("hidden = 'SELECT a, a FROM hidden'", "gives 2 columns"),
        ("block = 'SELECT a, c FROM block'", "no such column: c"),
        ("follow = SELECT", "cannot be read as TOML"),
        ("[follow]", "no SQL for follow"),
        ("", "no queries"),
    ],
)
def test_a_faulty_queries_file_is_explained(cli, app, tmp_path, text, named):
    (tmp_path / "queries.toml").write_text(text)
    assert named in cli.error("sync", app.path, "--queries", tmp_path / "queries.toml")


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "--print",
        "x --preset twitter",
        "x --preset mastodon --queries q",
        "x --preset mastodon --reverse",
        "x --every 0",
        "- --every 1",
    ],
)
def test_wrong_usage(cli, arguments):
    cli.error("sync", *arguments.split(), code=2)
