"""The snapshot store's log and folds: kills, a full disk, forks, and what stays in the files."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import fofgraph
from fofgraph.stores.snapshot import logged
from tests.support.cli import SAMPLE, files_holding
from tests.support.environment import ROOT
from tests.support.graphs import rows_in

PRELUDE = """
import os, resource, shutil, signal, sys, itertools, fofgraph
from pathlib import Path
from tests.support.cli import SAMPLE, files_holding
from tests.support.graphs import graph_of, rows_in
home = Path(os.environ["FOFGRAPH_HOME"])
"""

# A forked child sends itself SIGKILL at the Nth line that it runs in the store's code, for every N.
KILLED = """
FIRST = [("add", "follow", "ana", "forgetme"), ("add", "block", "ana", "gus")]
BATCH = [("add", "follow", "new", "ana"), ("remove", "follow", "ana", "ben"), ("add", "hidden", "fay")]
STEPS = {
    "edit": lambda store: fofgraph.apply(store, BATCH),
    "fold": lambda store: store.logged.fold(),
    "erase": lambda store: fofgraph.apply(store, [*BATCH, ("remove", "user", "forgetme")]),
}
step, original = STEPS[sys.argv[1]], home.with_name("original")
graph = graph_of([("follow", "ana", "ben"), ("follow", "ben", "fay")])
FILES, READING = ("logged.py", "log.py", "files.py"), ("_current", "_caught_up", "_beside", "after", "locked")
with fofgraph.open_store(original) as store:
    fofgraph.load(store, graph)
    fofgraph.apply(store, FIRST)
    old = rows_in(store.graph())
with fofgraph.open_store(shutil.copytree(original, home)) as store:
    step(store)
    new = rows_in(store.graph())
seen = []
for point in itertools.count():
    shutil.rmtree(home)
    shutil.copytree(original, home)
    if not (child := os.fork()):
        left, store = point, fofgraph.open_store(home)
        store.graph()
        def trace(frame, event, _):
            global left
            if Path(frame.f_code.co_filename).name in FILES and frame.f_code.co_name not in READING:
                if event == "line" and (left := left - 1) < 0:
                    os.kill(os.getpid(), signal.SIGKILL)
                return trace
        sys.settrace(trace)
        step(store)
        os._exit(0)
    status = os.waitpid(child, 0)[1]
    with fofgraph.open_store(home) as store:
        seen.append([old, new].index(rows_in(store.graph())))
        step(store)
        assert rows_in(store.graph()) == new
    assert sys.argv[1] != "erase" or not files_holding("forgetme", home)
    if not status:
        break
    assert status == signal.SIGKILL
assert len(seen) > 20 and (old == new or (seen[0], seen[-1]) == (0, 1)), seen
"""

# No file may grow past a size, which rises until the edits and a fold have all gone through.
FULL = """
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
with fofgraph.open_store() as store:
    fofgraph.load(store, graph_of([("follow", str(n), str(n + 1)) for n in range(3000)]))
    acknowledged, failures = rows_in(store.graph()), {"edit": 0, "fold": 0}
    for limit in range(1024, 200_000, 6000):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, -1))
        batch = [("add", "block", str(n), f"new{limit}") for n in range(200)]
        try:
            fofgraph.apply(store, batch)
            acknowledged |= {row[1:] for row in batch} | {("user", f"new{limit}")}
        except fofgraph.StoreError as error:
            failures["edit"] += error.code == "cannot_write"
        try:
            store.logged.fold()
        except OSError:
            failures["fold"] += 1
        assert rows_in(store.graph()) == acknowledged
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        with fofgraph.open_store() as other:
            assert rows_in(other.graph()) == acknowledged
assert all(failures.values()) and len(acknowledged) > 7000, failures
"""

FORKED = """
import multiprocessing
store = fofgraph.open_store()
fofgraph.load(store, graph_of([("follow", "hub", "star")]))
fofgraph.add(store, "follow", "first", "hub")
fofgraph.suggest(store, "first")
def work(number):
    fofgraph.add(store, "follow", f"u{number}", "hub")
    number % 20 or store.logged.fold()
    return [(row.user, row.candidate) for row in fofgraph.suggest(store, f"u{number}")]
with multiprocessing.get_context("fork").Pool(3) as pool:
    assert pool.map(work, range(60), 1) == [[(f"u{number}", "star")] for number in range(60)]
assert store.graph().users == 63
"""


def run(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + script, *arguments],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("step", ["edit", "fold", "erase"])
def test_a_kill_at_any_line_leaves_the_old_graph_or_the_new(step):
    run(KILLED, step)


@pytest.mark.slow
def test_a_full_disk_loses_no_acknowledged_edit_and_applies_no_half_batch():
    run(FULL)


@pytest.mark.slow
def test_forked_workers_share_a_store():
    run(FORKED)


@pytest.fixture
def store():
    with fofgraph.open_store() as opened:
        fofgraph.load(opened, SAMPLE)
        yield opened


def test_an_edit_leaves_the_snapshot_alone(store):
    before = store.home.snapshot.stat()
    fofgraph.add(store, "follow", "new", "ana")
    assert store.home.snapshot.stat().st_ino == before.st_ino
    assert store.home.snapshot.stat().st_mtime_ns == before.st_mtime_ns


def test_the_log_stays_short_under_writers_that_never_pause(store, home, monkeypatch):
    monkeypatch.setattr(logged, "LEAST_FOLDED", 40)

    def write(writer):
        with fofgraph.open_store() as own:
            for number in range(60):
                fofgraph.apply(own, [("add", "follow", f"u{writer}-{number}", "ana")])
                assert len(own.recommender().live.history) < 5 * 40
                assert fofgraph.suggest(own, f"u{writer}-{number}", top=1)[0].candidate == "ben"

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, range(3)))
    assert (store.graph().users, len(list(home.glob("*.log")))) == (13 + 180, 1)


def test_the_files_keep_the_mode_that_they_were_given(store, home):
    store.home.snapshot.chmod(0o640)
    fofgraph.remove(store, "user", "zoe")
    fofgraph.add(store, "hidden", "fay")
    assert {
        file.stat().st_mode & 0o777 for file in home.glob("graph.snapshot*") if file.suffix != ".lock"
    } == {0o640}


def test_a_rename_is_followed_by_a_sync_of_its_folder(store, tmp_path, monkeypatch):
    steps, fsync, replace = [], os.fsync, os.replace
    monkeypatch.setattr(os, "fsync", lambda file: steps.append(os.fstat(file).st_ino) or fsync(file))
    monkeypatch.setattr(os, "replace", lambda *paths: steps.append("rename") or replace(*paths))
    fofgraph.remove(store, "user", "zoe")
    fofgraph.export(store, tmp_path / "b.csv")
    after = [steps[place + 1] for place, step in enumerate(steps) if step == "rename"]
    assert after == [store.home.folder.stat().st_ino, tmp_path.stat().st_ino]


def test_a_snapshot_without_its_log_is_refused(store, home, cli):
    fofgraph.add(store, "block", "ana", "zoe")
    store.close()
    next(home.glob("*.log")).unlink()
    assert "log of edits" in cli.error("suggest", "ana")


def test_an_erased_id_and_name_leave_the_files_while_others_read_and_sync(store, home):
    events = [
        ("add", "follow", "forgetme", "ana"),
        ("add", "profile", "forgetme", None, None, {"name": "Secret"}),
    ]
    with fofgraph.open_store() as reader, store.syncing():
        fofgraph.apply(store, events)
        assert ("user", "forgetme") in rows_in(reader.graph())
        assert files_holding("forgetme", home) != []
        fofgraph.remove(store, "user", "forgetme")
        assert files_holding("forgetme", home) == files_holding("Secret", home) == []
        assert rows_in(reader.graph()) == rows_in(fofgraph.read(SAMPLE).graph)


def test_an_open_store_fails_once_neo4j_has_taken_over(store):
    store.home.server_marker.touch()
    for step in (fofgraph.suggest, lambda store, user: fofgraph.add(store, "hidden", user)):
        with pytest.raises(fofgraph.StoreError, match="open the store again"):
            step(store, "ana")


def test_a_trickle_is_folded_sooner_than_a_burst(monkeypatch):
    monkeypatch.setattr("fofgraph.stores.snapshot.logged.LEAST_FOLDED", 10)
    with fofgraph.open_store() as store:
        fofgraph.load(store, [(a, b) for a in range(100) for b in range(100, 132)])  # so 100 changes are due
        for seconds, unfolded in ((10**6, 30), (0, 0)):
            monkeypatch.setattr("fofgraph.stores.snapshot.logged.TRICKLE_SECONDS", seconds)
            fofgraph.apply(store, [("add", "follow", 100 + bool(seconds), b) for b in range(30)])
            store.close()  # which waits for a fold
            assert len(store.recommender().live.history.changes) == unfolded
