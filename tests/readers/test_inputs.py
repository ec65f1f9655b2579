"""Several files, folders, pipes, personal exports, times and the account that is given of a reading."""

import ast
import gzip
import io
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import polars as pl
import pytest

from fofgraph.cli.terminal import as_typed
from fofgraph.errors import UsageError
from fofgraph.graph.graph import NO_TIME
from fofgraph.readers import input_files, read, read_event_table, read_tables
from fofgraph.readers.options import Reading
from tests.readers.writers import written_by
from tests.support.environment import ROOT


def test_a_folder_gives_its_parts_and_not_their_markers(save, follows, tmp_path):
    save("target,source\nb,a\n", "out/part-0.csv")
    save("target,source\nc,b\n", "out/day=2/part-1.csv")
    for name in ("part-2.csv", "_SUCCESS"):
        save("", f"out/{name}")
    for name in (".part-0.csv.crc", "README.txt"):
        save("not follows", f"out/{name}")
    assert follows(tmp_path / "out") == "a>b b>c"


def test_numbers_in_one_file_are_the_same_users_in_another(save, follows):
    assert follows([save("1 2\n", "a"), save("2 x\n", "b"), save("[[1, 3]]", "c")]) == "1>2 1>3 2>x"


@pytest.mark.parametrize(
    ("first", "second", "flag"),
    [
        ("% sym unweighted\n1 2\n", "2 3\n", "--undirected"),
        ("followee,follower\nb,a\n", "c,b\n", "--source-column"),
        ("1 2 3\n2 4\n", "5 1 1\n5 2 1\n", "--input-format"),
    ],
)
def test_files_that_disagree_are_refused(save, refusal, first, second, flag):
    assert flag in refusal([save(first, "a"), save(second, "b")])


def test_standard_input_and_pipes(follows, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a b\n")))
    outlet, inlet = os.pipe()
    os.write(inlet, written_by(pl.DataFrame({"src": ["b"], "dst": ["c"]}).write_parquet))
    os.close(inlet)
    assert follows(["-", f"/dev/fd/{outlet}"]) == "a>b b>c"
    os.close(outlet)


def test_a_missing_file_is_named(refusal, tmp_path):
    assert refusal(tmp_path / "x=y[1].csv") == "There is no file x=y[1].csv; check the path."


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        *(("17", 17), ("-1.5", -2), ("1970-01-14", 13 * 86_400), ("1970-01-01 00:01", 60)),
        *(("1970-01-01T01:00:05.9+01:00", 5), ("1970-01-01T00:00:05Z", 5), ("1970-01-01 00:00:05 UTC", 5)),
        *(("1970-01-01 02:00:05+02", 5), ("Thu Jan 01 00:00:09 +0000 1970", 9)),
        *((day, 13 * 86_400) for day in ("14/01/1970", "1/14/1970", "1/14/70", "14.01.1970", "14 Jan 1970")),
    ],
)
def test_times_are_kept_as_numbers(save, cell, seconds):
    graph = read(save(f"from,to,created_at\na,b,{cell}\na,c,\n")).graph
    assert graph.times.tolist() == [seconds, NO_TIME]


def test_dates_that_can_be_read_two_ways_are_not_guessed(save, refusal):
    path = save("from,to,date\na,b,02/01/1970\n")
    assert read(path).graph.times is None
    assert "--time-format" in read(path).summary(as_typed)[1]
    assert "--time-format" in refusal(path, time_column="date")
    assert read(path, Reading(time_format="%d/%m/%Y")).graph.times.tolist() == [86_400]


def test_a_time_column_is_chosen_or_left_out(save, refusal):
    assert read(save("1 2 9 30\n1 2 9 20\n"), Reading(time_column="4")).graph.times.tolist() == [20]
    path = save("from,to,time\na,b,1\na,c,2\na,d,soon\n")
    assert "line 4: the time 'soon'" in refusal(path)
    assert read(path, Reading(time_column="none")).graph.times is None


def test_the_summary_says_how_a_file_was_read(save):
    path = save("to;from;time\na;b;1\na;b;2\nc;c;3\nd;;4\n")
    dataset = read(path, Reading(reverse=True, skip_bad_rows=True))
    assert dataset.sample == (("a", "b"), ("a", "b"), ("c", "c"))
    assert dataset.summary(as_typed) == [
        f"Read {path} as a semicolon-separated table: column 2 ('from') is followed by column 1 ('to'), "
        "with times from column 3 ('time').",
        "Directed: a follow goes one way (--undirected reads friendships).",
        "Found 3 users and 1 follow in 3 rows.",
        "Dropped 1 repeat, 1 self-follow, 1 bad row.",
    ]


def test_many_text_ids_keep_their_follows(save):
    users = pl.int_range(300_000, eager=True)
    pairs = pl.DataFrame({"source": users * 7 % 60_000, "target": users * 11 % 70_001})
    numeric = read(save(written_by(pairs.write_csv), "numbers")).graph
    named = pairs.select(("u" + pl.all().cast(pl.String).str.zfill(20)).name.keep())
    text = read([save(written_by(named.write_csv), "names")] * 2).graph
    assert text.follows.same_as(numeric.follows)
    assert text.ids[69_999] == f"u{69_999:020}"


@pytest.mark.parametrize("option", ["encoding", "input_format", "separator", "case"])
def test_an_unknown_value_is_wrong_usage(option):
    with pytest.raises(UsageError, match=option):
        Reading(**{option: "nonsense"})


def test_importing_the_readers_is_light():
    probe = (
        "import sys, fofgraph.readers; print(sorted({'polars', 'pyarrow', 'networkx'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "[]\n"


def test_each_step_imports_only_those_before_it():
    steps = ["detect", "formats", "assembly"]
    found = {
        (step, other)
        for step in steps
        for file in (ROOT / "fofgraph/readers" / step).glob("*.py")
        for node in ast.walk(ast.parse(file.read_text()))
        for other in steps
        if isinstance(node, ast.ImportFrom) and f"readers.{other}" in node.module and other != step
    }
    assert found == {("formats", "detect"), ("assembly", "detect"), ("assembly", "formats")}


def test_every_file_behind_the_paths_is_listed(save, tmp_path):
    files = [save("a b\n", name) for name in ("in/deep/a.txt", "own.csv", "users.csv")]
    (tmp_path / "link").symlink_to(tmp_path / "in")
    paths = [tmp_path / "link", f"ana={files[1]}", "-", "postgresql://localhost/app"]
    assert input_files(paths, Reading(users=files[2])) == files


def test_sqlite_is_read_like_any_table(save, follows, refusal, tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "app.db")) as database:
        database.executescript(
            "CREATE TABLE follows (src, dst, state); INSERT INTO follows VALUES (1, 2, 'ok'), (2, 3, 'pending');"
            "CREATE TABLE blocks AS SELECT src, dst FROM follows"
        )
    assert "SQLite" in refusal(path)
    assert "--keep state=ok" in refusal(path, table="follows")
    assert follows(path, table="follows", keep="state=ok") == "1>2"
    assert "add block" in refusal(path, table="blocks")
    assert "SQLite" in refusal(save(gzip.compress(path.read_bytes())))


@pytest.mark.parametrize("address", ["mysql://ana:sesame@localhost/app", "host=localhost password=sesame"])
def test_an_address_that_cannot_be_read_keeps_its_password(refusal, address):
    assert "sesame" not in refusal(address)


def test_streams_of_several_kinds_make_one_graph():
    big = 10**17
    pairs = [
        pl.DataFrame({"source": [1], "target": [big]}),
        pl.DataFrame({"source": [-99], "target": [1]}).to_arrow(),
    ]
    tables = [("follow", "f", pairs), ("hidden", "h", [pl.DataFrame({"id": ["x"]})]), ("block", "b", [])]
    dataset = read_tables(tables)
    assert list(dataset.graph.ids) == ["1", str(big), "-99", "x"]
    assert (dataset.graph.hidden.tolist(), dataset.kinds) == ([0, 0, 0, 1], {"follow", "hidden", "block"})


def test_a_table_of_events_gives_each_row_with_its_line(save):
    text = 'Action;Kind;Source;Target;Profile\nadd;follow;me;account;\n\nadd;profile;007;;"{""age"": 7}"\n'
    assert list(read_event_table(save(text))) == [
        (2, {"action": "add", "kind": "follow", "source": "me", "target": "account"}),
        (4, {"action": "add", "kind": "profile", "source": "007", "profile": {"age": 7}}),
    ]
