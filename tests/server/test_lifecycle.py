"""The own server, for real. Starts are slow, so the tests share one folder, each taking it as it finds it."""

import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

import neo4j
import psutil
import pytest

from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError
from fofgraph.stores.neo4j.connection import Connection
from fofgraph.stores.neo4j.server import OwnServer, ServerStatus
from fofgraph.stores.neo4j.server.layout import Layout
from fofgraph.stores.neo4j.server.process import wait_until
from fofgraph.stores.neo4j.server.release import CURRENT
from tests.support.environment import ROOT
from tests.support.graphs import AWKWARD_IDS, graph_of, rows_in
from tests.support.neo4j import own_server

IDS = [*AWKWARD_IDS, "a\nb", "a\r\nb", "a\rb", "\0", "\ufeffa", '"', '""', '\\"', "a\\", "a;b", "x" * 4096]
GRAPH = graph_of(
    [
        *(("follow", user, "Al") for user in IDS),
        *(
            ("follow", "Al", "bo", -5),
            ("follow", "Al", "2", 2**62),
            ("block", "2", "9"),
            ("dismiss", "9", "10"),
        ),
        *(("hidden", "0"), ("private", "0"), ("hidden", "NA"), ("private", "null"), ("user", "alone")),
    ]
)
META = {"format": 1, "finished": True, "note": 'a "b", c'}
ROWS = """
MATCH (u:User) UNWIND labels(u) AS label RETURN [toLower(label), u.id] AS row
UNION ALL MATCH (a)-[r]->(b)
RETURN [{FOLLOWS: 'follow', BLOCKS: 'block', DISMISSED: 'dismiss'}[type(r)], a.id, b.id] AS row
"""
STAGE = "from tests.support.graphs import graph_of; server.stage(graph_of([('follow', 'new', 'one')]), {})"


@pytest.fixture(scope="module")
def layout(tmp_path_factory):
    return Layout(tmp_path_factory.mktemp("server").resolve() / "a b+(c) [é],$d*" / "neo4j")


@pytest.fixture(scope="module")
def server(layout):
    server = own_server(layout.folder)
    try:
        server.stage(GRAPH, META)
        server.swap_in()
        yield server
    finally:
        server.stop()


def ask(credentials, query):
    with neo4j.GraphDatabase.driver(
        credentials.uri, auth=(credentials.username, credentials.password)
    ) as driver:
        return [value for (value,) in driver.execute_query(query).records]


def processes_in(folder):
    running = psutil.process_iter(["cwd", "cmdline"])
    return [
        each for each in running if each.info["cmdline"] and (each.info["cwd"] or "").startswith(str(folder))
    ]


def java_in(folder):
    def javas():
        return [each for each in processes_in(folder) if each.info["cmdline"][0].endswith("java")]

    assert wait_until(javas, 60)
    return javas()[0]


@contextmanager
def another_process(layout, code):
    prelude = "import os, pathlib, sys; from fofgraph.stores.neo4j.server import *"
    program = f"{prelude}; server = OwnServer(pathlib.Path(sys.argv[1])); {code}"
    with subprocess.Popen(
        [sys.executable, "-c", program, layout.folder],
        cwd=ROOT,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        yield process


def test_an_import_keeps_every_id_flag_link_and_time(server, layout):
    credentials = server.start()
    assert sorted(map(tuple, ask(credentials, ROWS))) == sorted(rows_in(GRAPH))
    timed = "MATCH ()-[f]->(b) WHERE f.time IS NOT NULL RETURN [b.id, f.time] ORDER BY b.id"
    assert ask(credentials, timed) == [["2", 2**62], ["bo", -5]]
    assert ask(credentials, "MATCH (meta:FofgraphMeta) RETURN properties(meta)") == [META]
    assert list(layout.scratch.iterdir()) == []


def test_it_is_private(server, layout):
    credentials, status = server.start(), server.status()
    process = psutil.Process(status.pid)
    listening = [each.laddr.ip for each in process.net_connections() if each.status in ("LISTEN", "NONE")]
    assert [address.removeprefix("::ffff:") for address in listening] == ["127.0.0.1"] * 2
    assert [stat.S_IMODE(path.stat().st_mode) for path in (layout.folder, status.env_file)] == [0o700, 0o600]
    files = filter(lambda path: path.is_file(), layout.folder.rglob("*"))
    assert [file for file in files if credentials.password.encode() in file.read_bytes()] == [status.env_file]
    assert credentials.password not in repr((process.cmdline(), process.environ(), credentials, status))
    reporting = "SHOW SETTINGS 'dbms.usage_report.enabled', 'client.allow_telemetry' YIELD value"
    assert ask(credentials, reporting) == ["false", "false"]
    with pytest.raises(neo4j.exceptions.AuthError):
        ask(replace(credentials, password="neo4j"), "RETURN 1")


def test_an_importer_dies_with_its_parent_and_takes_its_files_along(server, layout):
    credentials = server.start()
    with another_process(layout, STAGE) as loader:
        java_in(layout.scratch).suspend()  # so that it cannot end by finishing
        loader.kill()
    assert wait_until(lambda: not processes_in(layout.scratch), 10)
    assert list(layout.scratch.iterdir()) == []
    assert ask(credentials, "MATCH (u:User) RETURN count(u)") == [GRAPH.users]


def test_two_starts_at_once_give_one_server_though_its_port_and_pid_are_taken(server, layout):
    before, browser_url = server.start(), server.status().browser_url
    ask(before, "CREATE (:Kept)")
    os.kill(server.status().pid, signal.SIGKILL)
    assert wait_until(lambda: not processes_in(layout.folder), 10)
    layout.pid_file.write_text(str(os.getpid()))
    assert not server.running
    notes, progress = [], Progress()
    progress.note = notes.append
    assert wait_until(lambda: is_free(urlsplit(browser_url).port) and is_free(urlsplit(before.uri).port), 10)
    with socket.create_server(("127.0.0.1", urlsplit(before.uri).port)), ThreadPoolExecutor() as pool:
        first, second = pool.map(lambda _: OwnServer(layout.folder, progress).start(), range(2))
    assert first == second == replace(before, uri=first.uri) != before
    assert server.status().browser_url == browser_url
    assert [each.pid for each in processes_in(layout.folder)] == [server.status().pid]
    assert len(notes) == 1
    assert ask(first, "MATCH (kept:Kept) DELETE kept RETURN count(*)") == [1]


def is_free(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


def test_lost_credentials_are_replaced_and_the_graph_stays(server, layout):
    before = server.start()
    users = ask(before, "MATCH (u:User) RETURN u.id")
    layout.env_file.unlink()
    assert server.has_database
    after = server.start()
    assert after.password != before.password
    assert ask(after, "MATCH (u:User) RETURN u.id") == users


def test_a_swap_killed_between_its_renames_is_finished_by_the_next_start(server, layout):
    before = server.start()
    # The first rename commits the swap and the second moves the store; the third would move its log.
    renames = "rename, calls = os.rename, iter([0, 0, 1])"
    dying = "os.rename = lambda *paths: os._exit(9) if next(calls) else rename(*paths)"
    with another_process(layout, f"{STAGE}; {renames}; {dying}; server.swap_in()") as loader:
        assert loader.wait() == 9
    assert server.start() == before
    assert sorted(ask(before, "MATCH (u:User) RETURN u.id")) == ["new", "one"]
    assert list(layout.scratch.iterdir()) == []
    assert not layout.incoming.exists()


def test_a_stop_ends_an_open_transaction_which_is_then_not_acknowledged(server, layout, monkeypatch):
    monkeypatch.setattr("fofgraph.stores.neo4j.server.process.PATIENCE", 50)  # under Neo4j's own defaults
    login = server.start()

    def overtaken(run):
        run("CREATE (:Note {text: 'open'})")
        assert server.stop()

    with closing(Connection(lambda: login, login.uri)) as connection:
        connection.write(lambda run: run("CREATE (:Note {text: 'committed'})"))
        with pytest.raises(StoreError, match="may or may not"):
            connection.write(overtaken)
    assert layout.server_log.read_text().rstrip().endswith("Stopped.")  # and not killed
    notes = "MATCH (n:Note) WITH n, n.text AS text DELETE n RETURN text"
    assert ask(server.start(), notes) == ["committed"]


def test_stop_finds_a_server_whose_folder_is_gone(server, layout):
    server.start()
    running = server.status()
    elsewhere = layout.folder.rename(layout.folder.with_name("elsewhere"))
    assert server.stop()
    shutil.rmtree(layout.folder, ignore_errors=True)  # Neo4j may have made it again as it stopped
    elsewhere.rename(layout.folder)
    assert not server.stop()
    assert processes_in(layout.folder) == []
    assert server.status() == replace(running, running=False, pid=None)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_start_leaves_no_process(tmp_path, interruption):
    layout = Layout(tmp_path.resolve())
    server = own_server(layout.folder)
    with another_process(layout, "server.start()") as starter:
        java_in(layout.folder)
        starter.send_signal(interruption)
    assert wait_until(lambda: not processes_in(layout.folder), 10)
    assert not server.running


def test_a_failed_start_gives_the_cause_and_leaves_no_process(tmp_path):
    server = own_server(tmp_path, replace(CURRENT, settings=("db.tx_log.buffer.size=plenty",)))
    with pytest.raises(StoreError, match=r"did not start \(.*plenty.*server\.log"):
        server.start()
    assert processes_in(tmp_path.resolve()) == []


def test_a_failed_import_leaves_nothing_to_swap_in(tmp_path, monkeypatch):
    server = own_server(tmp_path)
    monkeypatch.setenv("FOFGRAPH_JAVA_OPTIONS", "-Xmx1k")
    with pytest.raises(StoreError, match=r"import failed.*import\.log"):
        server.stage(GRAPH, META)
    assert list(tmp_path.rglob("*.csv")) == []
    with pytest.raises(StoreError, match="No graph is staged"):
        server.swap_in()


def test_asking_about_a_server_does_not_set_one_up(tmp_path):
    server = own_server(tmp_path / "neo4j")
    assert (server.status(), server.stop()) == (ServerStatus(running=False), False)
    assert not server.has_database
    assert list(tmp_path.iterdir()) == []
