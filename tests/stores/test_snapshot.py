import base64
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fofgraph
from fofgraph.graph.live.links import LiveLinks
from fofgraph.stores.snapshot.file import read_snapshot
from tests.support.cli import SAMPLE
from tests.support.graphs import graph_of, rows_in

ROWS = [
    ("follow", "1", "é", 5),
    ("block", "1", "b"),
    ("dismiss", "b", "é"),
    ("hidden", "b"),
    ("private", "1"),
]
# What format 1 wrote for those rows. It has to open in every later release, so never regenerate it.
FORMAT_1 = """
eNpz83dzD3IM8GBkYGBYASRUue91LfN3L6pWKs1LySxKTS5JTVGyUigpKk3VUVBKy89JiU9OLE5FCOXll6QWA7nVtUBOYlFRYiWI
Fx2tlJlSrFeSWlGiBBSvKTUEUiaxOgoQ8fy0tOLUkmKQlE2mBVwKaHxOfjlB6ZLEonS4tAmQMgJLJ+XkJ2fj1AyVxdBrCJZNySzO
zSwuTszBqR9JBQ4zIM7LzEtHSBgjSaQWFaNLZGSmpKTmgQMoyRAuWlCUWZZYkoouXJKZm4rkKqPY2FoFBQXDpMMrGagAGKE0E5Rm
IVM/ujmEABMDdQAjDppYfQw0cget/c9IoT8o1U9pAFIa/qxoNKkAALpghfY=
"""


@pytest.fixture
def snapshot(cli, home):
    cli("load", SAMPLE)
    return home / "graph.snapshot"


def test_format_1_opens(tmp_path):
    (path := tmp_path / "graph.snapshot").write_bytes(zlib.decompress(base64.b64decode(FORMAT_1)))
    graph = fofgraph.open_store(tmp_path).graph()
    assert rows_in(graph) == rows_in(graph_of(ROWS, undirected=True))
    assert (graph.times.tolist(), graph.undirected, graph.fold_case) == ([5, 5], True, True)
    assert read_snapshot(path).notes == {}


def test_only_its_owner_can_read_it(snapshot):
    assert (snapshot.parent.stat().st_mode & 0o777, snapshot.stat().st_mode & 0o777) == (0o700, 0o600)


def test_a_newer_format_is_refused_and_not_overwritten(snapshot, cli):
    newer = snapshot.read_bytes().replace(b"FOFGRAPH\x02", b"FOFGRAPH\x03")
    snapshot.write_bytes(newer)
    assert "upgrade" in cli.error("suggest", "ana")
    assert "upgrade" in cli.error("load", SAMPLE, "--replace")
    assert snapshot.read_bytes() == newer


@given(st.data())
def test_any_damage_is_noticed(snapshot, tmp_path, data):
    whole = bytearray(snapshot.read_bytes())
    place = data.draw(st.integers(0, 30) | st.integers(0, len(whole) - 1))
    if data.draw(st.booleans()):
        del whole[place:]
    else:
        whole[place] ^= 1 << data.draw(st.integers(0, 7))
    (tmp_path / "graph.snapshot").write_bytes(whole)
    with pytest.raises(fofgraph.StoreError, match=r"damaged|newer"):
        fofgraph.open_store(tmp_path).graph()


def test_an_open_store_sees_what_others_write_and_old_answers_stay_whole(snapshot, cli):
    store = fofgraph.open_store()
    everyone = fofgraph.suggest_all(store)
    before = everyone.records()
    cli("remove", "user", "zoe")
    assert fofgraph.suggest(store, "ana")[0].candidate == "fay"
    assert everyone.records() == before


def test_an_answer_that_is_interrupted_while_it_takes_in_an_edit_does_not_undo_it(monkeypatch):
    def interrupted(links, keys):
        rewrite(links, keys)
        raise KeyboardInterrupt

    rewrite = LiveLinks._rewrite
    with fofgraph.open_store() as store:
        fofgraph.load(store, [("ana", "bo"), ("bo", "cy"), ("bo", "di")])
        fofgraph.add(store, "block", "ana", "cy")
        with monkeypatch.context() as patched:
            patched.setattr(LiveLinks, "_rewrite", interrupted)
            with pytest.raises(KeyboardInterrupt):
                fofgraph.suggest(store, "ana")
        assert [row.candidate for row in fofgraph.suggest(store, "ana")] == ["di"]
