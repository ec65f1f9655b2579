import json
import os
import subprocess
import time

import pytest

import fofgraph
from tests.support.cli import SAMPLE, finish, start
from tests.support.graphs import rows_in

EVENTS = [
    {"action": "add", "kind": "follow", "source": 9007199254740993, "target": "ana", "time": "2026-01-01"},
    {"action": "add", "kind": "block", "source": "ana", "target": "zoe"},
    {"action": "remove", "kind": "follow", "source": "ana", "target": "eli"},
    {"action": "add", "kind": "profile", "source": "fay", "profile": {"name": "Fay", "age": 30}},
]
TABLE = """action;kind;source;target;time;profile
Add;Follow;9007199254740993;ana;2026-01-01;

add;block;ana;zoe;;
remove;follow;ana;eli;;
add;profile;fay;;;"{""name"": ""Fay"", ""age"": 30}"
"""


def lines(events):
    return "".join(f"{json.dumps(event)}\n" for event in events)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.jsonl", lines(EVENTS)),
        ("e.txt", "\ufeff" + lines(EVENTS).replace("\n", "\r\n\r\n")),
        ("e.json", json.dumps(EVENTS, indent=1)),
        ("e.csv", TABLE),
    ],
    ids=["jsonl", "windows", "array", "table"],
)
def test_events_of_every_kind_in_every_form(cli, tmp_path, name, text):
    cli("load", SAMPLE)
    (file := tmp_path / name).write_text(text)
    assert "4 events, which made 4 changes" in cli("apply", file).err
    assert "made 0 changes" in cli("apply", file).err
    graph = fofgraph.open_store().graph()
    assert rows_in(graph) ^ rows_in(fofgraph.read(SAMPLE).graph) == {
        *(("user", "9007199254740993"), ("follow", "9007199254740993", "ana"), ("block", "ana", "zoe")),
        *(("follow", "ana", "eli"), ("profile", "fay", "name", "Fay"), ("profile", "fay", "age", 30)),
    }
    assert graph.times.max() == 1_767_225_600


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        ({"action": "put"}, "action"),
        ({"kind": ["follow"]}, "kind"),
        ({"source": 1.5}, "source"),
        ({"source": " "}, "source"),
        ({"source": "x" * 5000}, "source"),
        ({"target": "9.06E+17"}, "target"),
        ({"target": None}, "target"),
        ({"kind": "hidden"}, "target"),
        ({"time": "01/02/2026"}, "time"),
        ({"time": "²"}, "time"),
        ({"taget": "b"}, "taget"),
        ({"profile": {"a": 1}}, "profile"),
        ({"kind": "profile", "target": None, "profile": {"a": [1]}}, "profile"),
        ({"kind": "profile", "target": None, "profile": {"id": 1}}, "profile"),
    ],
)
def test_a_bad_event_is_named_and_nothing_of_its_batch_is_applied(cli, tmp_path, bad, field):
    cli("load", SAMPLE)
    (file := tmp_path / "e.jsonl").write_text(lines(EVENTS[:2]) + "\n" + lines([EVENTS[1] | bad]))
    assert f"Line 4, field '{field}'" in cli.error("apply", file)
    with pytest.raises(fofgraph.InputError) as caught, fofgraph.open_store() as store:
        fofgraph.apply(store, [*EVENTS, EVENTS[1] | bad])
    assert (caught.value.code, caught.value.facts["line"], caught.value.facts["field"]) == (
        "bad_event",
        5,
        field,
    )
    assert rows_in(store.graph()) == rows_in(fofgraph.read(SAMPLE).graph)


def test_the_batches_before_a_cut_stand(store, cli, tmp_path):
    cli("load", SAMPLE)
    (file := tmp_path / "e.jsonl").write_text(lines(EVENTS)[:-9])
    outcome = cli("apply", file, "--batch-size", 2, code=1)
    assert "Line 4 is not JSON" in outcome.err
    assert "first 2 events" in outcome.err
    assert dict(cli.candidates("ana")).keys() & {"zoe", "eli"} == set()


@pytest.mark.parametrize("text", [TABLE, lines(EVENTS)], ids=["table", "lines"])
def test_a_pipe_that_has_a_path_loses_no_event(cli, text):
    cli("load", SAMPLE)
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as pipe:
        pipe.write(text)
    with os.fdopen(reading):
        assert "4 changes" in cli("apply", f"/dev/fd/{reading}").err
    assert "zoe" not in dict(cli.candidates("ana"))


@pytest.mark.slow
def test_a_stream_is_committed_as_it_goes(cli):
    cli("load", SAMPLE)
    process = start("apply", "-", stdin=subprocess.PIPE)
    for user in ("zoe", "fay"):
        print(lines([EVENTS[1] | {"target": user}]), end="", file=process.stdin, flush=True)
        while user in dict(cli.candidates("ana")):
            assert process.poll() is None
            time.sleep(0.05)
    assert "2 changes" in finish(process).err
