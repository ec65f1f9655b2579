"""A worker that is forked after its parent has used Polars."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

pytestmark = pytest.mark.slow

SCRIPT = """
import multiprocessing, sys
import polars as pl
import fofgraph

def outcome(expression):
    try:
        return eval(expression)
    except fofgraph.FofgraphError as error:
        return error.code

store = fofgraph.open_store()
eval(sys.argv[1])
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(outcome, sys.argv[2:], 1).get(120))
"""
LOAD = "fofgraph.load(store, [('a', 'b'), ('b', 'c')])"


@pytest.fixture
def in_workers(tmp_path):
    def check(before, expected, piped=""):
        command = [sys.executable, "-c", SCRIPT, before, *expected]
        printed = subprocess.check_output(command, input=piped, text=True, cwd=tmp_path)
        assert printed == f"{[*expected.values()]}\n"

    return check


def test_it_reads_syncs_and_applies(in_workers, tmp_path):
    (tmp_path / "follows.txt").write_text("a b\n")
    (tmp_path / "events.csv").write_text("action,kind,source,target\nadd,dismiss,a,c\n")
    with closing(sqlite3.connect(tmp_path / "app.db")) as database:
        database.executescript("CREATE TABLE blocks (a, b); INSERT INTO blocks VALUES ('c', 'a')")
    expected = {
        "list(fofgraph.read('follows.txt').graph.ids)": ["a", "b"],
        "fofgraph.read('missing.csv')": "no_file",
        "list(fofgraph.read([('x', 'y')]).graph.ids)": ["x", "y"],
        "list(fofgraph.read(pl.DataFrame({'source': ['p'], 'target': ['q']})).graph.ids)": ["p", "q"],
        "fofgraph.apply(store, 'events.csv').changed": 1,
        "fofgraph.sync(store, 'app.db', queries={'block': 'SELECT * FROM blocks'}).added": {"block": 1},
    }
    in_workers(LOAD, expected)


def test_it_refuses_to_write_a_whole_graph(in_workers, tmp_path):
    jobs = [
        "fofgraph.export(store, 'out.csv')",
        "fofgraph.suggest_all(store).to_arrow()",
        "fofgraph.suggest_all(store).write('out.csv')",
    ]
    in_workers(LOAD, dict.fromkeys(jobs, "forked") | {"fofgraph.suggest_all(store).write('out.json')": None})
    assert [row["candidate"] for row in json.loads((tmp_path / "out.json").read_text())] == ["c"]
    assert not (tmp_path / "out.csv").exists()


def test_it_refuses_a_table_of_events_from_a_pipe(in_workers):
    events = "action,kind,source,target\nadd,block,a,c\n"
    in_workers(LOAD, {"fofgraph.apply(store, '/dev/stdin').changed": "forked"}, events)


def test_it_writes_if_the_parent_had_only_imported_polars(in_workers):
    in_workers(
        "fofgraph.add(store, 'follow', 'a', 'b'), fofgraph.add(store, 'follow', 'b', 'c')",
        {"fofgraph.suggest_all(store).to_arrow()['candidate'].to_pylist()": ["c"]},
    )
