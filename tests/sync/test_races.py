"""A sync that races with edits, and one that is killed."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fofgraph
from fofgraph.errors import StoreError
from fofgraph.stores import syncing
from tests.sync.contents import EXCLUSIONS, contents, edit, sync


class Meanwhile(fofgraph.Progress):
    """Does something once, when the source has been read and nothing is written yet."""

    def __init__(self, action):
        self.actions = [action]

    @contextmanager
    def step(self, description, total=None):
        if description == "Comparing" and self.actions:
            self.actions.pop()()
        yield lambda done: None


def sync_while(app, action):
    with fofgraph.open_store(progress=Meanwhile(action)) as store:
        return sync(store, app)


def edits_stand(store, app, editor):
    rows = {"follow": "cy di", **EXCLUSIONS}
    everything = {f"{kind} {row}" for kind, row in rows.items()}
    app.holds(**rows | {"follow": "ana bo, cy di"})
    sync(store, app)

    # The source loses everything, while edits that change nothing say that it is wanted.
    app.holds(**dict.fromkeys(rows, "") | {"follow": "ana bo"})
    assert not sync_while(app, lambda: edit(editor, *(f"add {row}" for row in everything))).changed
    assert contents(store) == everything | {"follow ana bo"}

    # The source gains everything, while edits that change nothing say that it is not wanted.
    edit(store, *(f"remove {row}" for row in everything))
    app.holds(**rows | {"follow": "ana bo, cy di, di ana"})
    sync_while(app, lambda: edit(editor, *(f"remove {row}" for row in everything), "remove user nobody"))
    assert contents(store) == {"follow ana bo", "follow di ana"}

    sync(store, app)
    assert contents(store) == everything | {"follow ana bo", "follow di ana"}


def test_an_edit_made_during_the_read_stands(store, app):
    edits_stand(store, app, store)


def test_so_does_one_from_another_home(on_neo4j, app, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("FOFGRAPH_HOME", str(tmp_path / "other"))
        other = fofgraph.open_store()
    with other, fofgraph.open_store() as store:
        edits_stand(store, app, other)


def test_so_does_one_by_hand_in_neo4j(on_neo4j, cypher, app):
    app.holds(follow="ana bo, bo cy")
    by_hand = "MATCH (a {id: 'ana'})-[f]->(b), (c {id: 'cy'}) DELETE f CREATE (a)-[:BLOCKS]->(c), (c)-[:FOLLOWS]->(b)"
    with fofgraph.open_store() as store:
        sync(store, app)
        app.holds(hidden="bo")
        sync_while(app, lambda: cypher(by_hand))
        assert contents(store) == {"follow bo cy", "follow cy bo", "block ana cy", "hidden bo"}
        assert sync(store, app).kept == {"block": 1}


@pytest.mark.parametrize("first", [True, False])
def test_edits_stand_against_follows_and_profiles(store, app, first):
    if not first:
        app.holds(follow="ed ana")
        sync(store, app)
    app.holds(follow="ana bo, bo cy, bo di", profile="bo Bo, di Di", block="ana ed")

    def edits():
        edit(store, "remove follow ana bo", "add follow ana cy", "remove user di", "add block ana ed")
        fofgraph.apply(
            store, [{"action": "add", "kind": "profile", "source": "bo", "profile": {"name": "B"}}]
        )

    sync_while(app, edits)
    assert contents(store) == {"follow bo cy", "follow ana cy", "profile bo B", "block ana ed"}
    app.holds(block="")
    assert sync(store, app).kept == {"block": 1}


def test_a_load_during_the_read_stands(store, app):
    app.holds(follow="ana bo")
    sync(store, app)
    app.holds(follow="ana cy")
    with pytest.raises(StoreError) as caught:
        sync_while(app, lambda: fofgraph.load(store, [("di", "ed")], replace=True))
    assert (caught.value.code, contents(store)) == ("sync_overtaken", {"follow di ed"})


USERS = ["ana", "bo", "cy", "7"]
_USER, _GROUP = st.sampled_from(USERS), st.sampled_from(["near", "far"])


def _rows(*columns, fewest=0, most=2):
    return (
        st.sets(st.tuples(*columns).map(" ".join), min_size=fewest, max_size=most).map(sorted).map(",".join)
    )


SOURCES = st.fixed_dictionaries(
    {
        "follow": _rows(_USER, _USER, fewest=6, most=12),
        "block": _rows(_USER, _USER),
        "dismiss": _rows(_USER, _USER),
        "avoid": _rows(_USER, _GROUP),
        "hidden": _rows(_USER),
        "private": _rows(_USER),
        "profile": st.dictionaries(_USER, _GROUP).map(lambda d: ",".join(f"{u} {u} {d[u]}" for u in d)),
    }
)


@pytest.mark.slow
@settings(max_examples=25)
@given(old=SOURCES, new=SOURCES)
def test_wherever_it_stops_no_exclusion_is_weaker_than_both_sides_had_it(tmp_path_factory, app, old, new):
    def protections(store):
        """Avoided groups count as the users whom they reach."""
        rows = [row.split() for row in contents(store)]
        members = [(row[1], row[2]) for row in rows if row[0] == "profile"]
        avoids = [(row[1], row[2]) for row in rows if row[0] == "avoid"]
        reached = {("reach", a, b) for a, group in avoids for b, own in members if own == group}
        return {tuple(row) for row in rows if row[0] in EXCLUSIONS} | reached

    def synced_store(source):
        app.holds(**source)
        patch.setenv("FOFGRAPH_HOME", str(tmp_path_factory.mktemp("home")))
        sync(store := fofgraph.open_store(), app)
        return store

    def follows(store):
        return {row for row in contents(store) if row.startswith("follow")}

    with pytest.MonkeyPatch.context() as patch, synced_store(old) as store, synced_store(new) as fresh:
        had, wanted, commit = protections(store), protections(fresh), store.commit
        old_follows, new_follows = follows(store), follows(fresh)

        def checked(*arguments, **options):
            outcomes = commit(*arguments, **options)
            assert had & wanted <= protections(store)
            # Nor is a follow that only one side has ever without that side's protections.
            assert follows(store) <= old_follows or wanted <= protections(store)
            assert follows(store) <= new_follows or {p for p in had if p[0] != "reach"} <= protections(store)
            return outcomes

        patch.setattr(syncing, "BATCH", 1)
        patch.setattr(store, "commit", checked)
        sync(store, app)
        assert contents(store) == contents(fresh)


KILLED_AFTER_ONE_COMMIT = """
import json, os, sys, fofgraph
from contextlib import contextmanager
from fofgraph.stores import syncing

class Killer(fofgraph.Progress):
    @contextmanager
    def step(self, description, total=None):
        yield lambda done: description == "Writing the changes" and os.kill(os.getpid(), 9)

syncing.BATCH = 3
fofgraph.sync(fofgraph.open_store(progress=Killer()), sys.argv[1], queries=json.loads(sys.argv[2]))
"""


@pytest.mark.slow
def test_after_a_kill_the_store_answers_and_the_next_sync_goes_on(store, app):
    app.holds(follow="ana bo, bo cy", block="ana cy", private="bo")
    sync(store, app)
    app.holds(follow="ana bo, bo cy, bo di, ana cy, cy di", block="", private="cy", hidden="cy, di")
    codes = []
    for _ in range(4):
        done = subprocess.run(
            [sys.executable, "-c", KILLED_AFTER_ONE_COMMIT, app.path, json.dumps(app.queries)]
        )
        edit(store, "add follow ana bo")
        assert fofgraph.suggest(store, "ana").records() == []
        codes.append(done.returncode)
    assert codes == [-signal.SIGKILL] * 3 + [0]
    assert not sync(store, app).changed
