"""A SQLite file, read like any other."""

from pathlib import Path

import pytest

import fofgraph
from fofgraph.errors import InputError
from fofgraph.readers import databases


def test_a_table_or_a_query_works_wherever_a_file_does(app, cli):
    app.holds(follow="ana bo, bo cy")
    assert "These tables look like follows: 'follow'" in cli.error("load", app.path)
    assert cli.candidates("ana", "--from", app.path, "--query", "SELECT a, b FROM follow;") == [("cy", 1)]
    cli("load", app.path, "--table", "Follow")
    assert cli.candidates("ana") == [("cy", 1)]


def test_a_column_may_change_its_type_from_row_to_row(app):
    app.execute(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 70000) "
        "INSERT INTO block SELECT i, 0 FROM n;"
        f"INSERT INTO block VALUES ({2**53 + 1}, 'ana'), (x'00ff', '1')"
    )
    graph = fofgraph.read(app.path, query="SELECT a, b FROM block").graph
    assert list(graph.ids)[-4:] == ["70000", str(2**53 + 1), "00ff", "ana"]
    assert (graph.users, len(graph.follows)) == (70_004, 70_002)


def test_nothing_is_written(app, tmp_path):
    app.holds(follow="ana bo")
    before = Path(app.path).read_bytes()
    for query in ("DELETE FROM follow RETURNING a, b", f"VACUUM INTO '{tmp_path / 'copy'}'"):
        with pytest.raises(InputError, match="give one SELECT"):
            fofgraph.read(app.path, query=query)
    assert (Path(app.path).read_bytes(), (tmp_path / "copy").exists()) == (before, False)


def test_all_queries_see_one_moment(app):
    app.holds(follow="ana bo", block="ana cy")
    with databases.open_database(app.path) as database:
        [follows] = database.rows(app.queries["follow"], "")
        app.holds(block="")
        [blocks] = database.rows(app.queries["block"], "")
    assert len(follows) == len(blocks) == 1


def test_a_damaged_file_is_named(app, cli):
    Path(app.path).write_bytes(Path(app.path).read_bytes()[:5000])
    assert "malformed" in cli.error("load", app.path, "--table", "follow")
