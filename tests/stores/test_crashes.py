"""Kills, full disks and lost servers: afterwards a store is the old one or the new one, or says that it is neither."""

import os
import resource
import signal
import subprocess
import sys
import time
from itertools import count

import psutil
import pytest

import fofgraph
from fofgraph.stores.neo4j.schema import query_text
from fofgraph.stores.snapshot.file import fingerprint
from tests.support.cli import SAMPLE, finish, start
from tests.support.cypher import Cypher
from tests.support.environment import public_file
from tests.support.graphs import rows_in
from tests.support.neo4j import own_server

# The real command, which sends itself SIGKILL just before its Nth write to a file or commit to a database.
# Batches are small, so that a small graph takes several.
DYING = """
import os, signal, sys
from fofgraph.api import editing
from fofgraph.stores.neo4j.writing import writer
from fofgraph.stores.snapshot.log import Log
from fofgraph.stores.snapshot.store import SnapshotStore, Store
editing.BATCH_SIZE = writer.BATCH = Store.pairs_at_once = SnapshotStore.pairs_at_once = 25
left = int(sys.argv.pop(1))

def step():
    global left
    if (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)

def on_event(event, arguments):
    if event in ("open", "os.rename") and str(arguments[0]).endswith(".draft"):
        step()
    if event == "os.remove" and str(arguments[0]).endswith(".log"):
        step()

def counting(write):
    return lambda *arguments: step() or write(*arguments)

sys.addaudithook(on_event)
Log.append = counting(Log.append)
if os.environ.get("NEO4J_URI"):
    import neo4j
    neo4j.Transaction.__exit__ = counting(neo4j.Transaction.__exit__)
from fofgraph.cli import main
main()
"""


def deaths(*arguments):
    """Yields after the command has been killed at each point in turn, until it gets through."""
    for point in count():
        done = subprocess.run(
            [sys.executable, "-c", DYING, str(point), *map(str, arguments)], capture_output=True
        )
        if done.returncode == 0:
            assert point >= 2
            return
        assert done.returncode == -signal.SIGKILL, done.stderr
        yield


def state(store):
    try:
        fofgraph.suggest(store, "ana")
        return fingerprint(store.graph())
    except fofgraph.StoreError as error:
        return "unfinished" if "run it again" in str(error) else error


def processes_of(home):
    return [
        each for each in psutil.process_iter(["cmdline"]) if str(home) in " ".join(each.info["cmdline"] or ())
    ]


@pytest.mark.parametrize("command", ["load --replace", "add follow --from"])
def test_killed_at_every_write(store, cli, tmp_path, command):
    (file := tmp_path / "new.txt").write_text("".join(f"ana u{n}\nu{n} zoe\n" for n in range(20)))
    arguments = (*command.split(), file)
    first_batch = [row[1:] for row in sorted(rows_in(fofgraph.read(file).graph)) if row[0] == "follow"][:25]

    def back_to_old():
        fofgraph.load(store, SAMPLE, replace=True)
        fofgraph.add(store, "block", "ana", "gus")

    back_to_old()
    old = state(store)
    cli(*arguments)
    new, seen = state(store), set()
    back_to_old()
    for _ in deaths(*arguments):
        seen.add(state(store))
        cli(*arguments)
        assert state(store) == new
        back_to_old()
    if command.startswith("load"):
        assert seen == ({old, new} if store.kind == "snapshot" else {old, new, "unfinished"})
    else:  # the batches so far stand
        back_to_old()
        fofgraph.add(store, "follow", data=first_batch)
        assert seen | {new} == {old, state(store), new}
    assert not list(store.home.folder.rglob("*.draft"))


def test_an_unfinished_first_load_is_completed_by_the_same_file_alone(on_neo4j, cypher, cli):
    dying = deaths("load", SAMPLE)
    while not cypher("MATCH ()-[r:FOLLOWS]->() RETURN r LIMIT 1"):
        next(dying)
    for refused in (("suggest", "ana"), ("stats",), ("add", "hidden", "ana"), ("load", SAMPLE, "--reverse")):
        assert "run it again" in cli.error(*refused)
    cli("load", SAMPLE)
    assert cypher("MATCH ()-[r:FOLLOWS]->() RETURN count(r)") == [[42]]


def test_a_killed_write_back_is_never_read_in_part(on_neo4j, cypher, cli):
    def readable():
        return [cypher(query_text("written_back"), user=user, top=10) for user in ("ana", "zoe")]

    cli("load", SAMPLE)
    cli("suggest-all", "--write-back")
    new = readable()
    cli("suggest-all", "--write-back", "--top", "1")
    old = readable()
    for _ in deaths("suggest-all", "--write-back"):
        assert readable() in (old, [[], []])
        assert cli.candidates("ana", "--top", "1") == [("zoe", 4)]
    assert readable() == new


@pytest.mark.parametrize(
    "arguments", ["load --replace", "add follow --from", "suggest-all -o all.csv --from"]
)
def test_with_no_room_to_write_nothing_changes(cli, home, tmp_path, arguments):
    cli("load", SAMPLE)
    cli("suggest-all")  # compiles the kernel while there is room
    before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
    outcome = finish(
        start(
            *arguments.split(),
            public_file("wiki-Vote.txt"),
            cwd=tmp_path,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
        )
    )
    assert (outcome.code, outcome.err.splitlines()[-1].startswith("Error: Cannot write")) == (1, True)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()} == before


def test_a_server_that_stops_in_mid_load(tmp_path, cli, monkeypatch):
    file, server = public_file("soc-Slashdot0902.txt.gz"), own_server(tmp_path / "theirs")
    try:
        credentials = server.start()
        arguments = ("load", file, "--env-file", server.status().env_file)
        load = start(*arguments)
        with Cypher(credentials) as cypher:
            while load.poll() is None and cypher("MATCH ()-[r:FOLLOWS]->() RETURN count(r)") == [[0]]:
                time.sleep(0.05)
        os.kill(server.status().pid, signal.SIGKILL)
        outcome = finish(load)
        assert (outcome.code, "Cannot reach Neo4j" in outcome.err) == (1, True)
        with Cypher(server.start()) as cypher:
            cypher("RETURN 1")
            assert "run it again" in cli.error("suggest", "0", *arguments[2:])
            cli(*arguments)
            assert cypher("MATCH ()-[r:FOLLOWS]->() RETURN count(r)") == [[870_161]]
    finally:
        server.stop()


def test_an_import_killed_at_each_stage(cli, home):
    server = own_server(home / "neo4j")

    def importing():
        return any("import" in each.info["cmdline"] for each in processes_of(home))

    def restarting():
        return not server.running and not importing() and bool(processes_of(home))

    try:
        cli("load", SAMPLE, "--neo4j")
        answers = [cli.candidates("ana", "--from", SAMPLE, *flags) for flags in ((), ("--reverse",))]
        for stage in (importing, lambda: not server.running, restarting):
            flags = ("--reverse",) if cli.candidates("ana") == answers[0] else ()
            load = start("load", SAMPLE, "--replace", *flags)
            while load.poll() is None and not stage():
                time.sleep(0.01)
            load.kill()
            assert finish(load).code == -signal.SIGKILL
            assert cli.candidates("ana") in answers
            assert cli.candidates("ana", "--engine", "sparse") == cli.candidates("ana")
    finally:
        server.stop()
    assert processes_of(home) == []
