"""Files that released versions wrote. They are never made again: each has to open as it is."""

import shutil
from pathlib import Path

import pytest

import fofgraph
from fofgraph.stores.snapshot.file import fingerprint
from tests.support.communities import community_rows
from tests.support.graphs import graph_of, rows_in

FORMAT_1 = Path(__file__).with_name("format-1")


def test_a_snapshot_of_format_1_opens_whole(tmp_path):
    shutil.copy(FORMAT_1 / "graph.snapshot", tmp_path)
    graph = fofgraph.open_store(tmp_path).graph()
    assert rows_in(graph) == {
        *(("user", user) for user in ("7", "007", "lone", "zoë")),
        *(("follow", *pair) for friend in ("007", "zoë") for pair in (("7", friend), (friend, "7"))),
        *(("block", "007", "zoë"), ("dismiss", "zoë", "007"), ("hidden", "7"), ("private", "zoë")),
    }
    assert (graph.undirected, graph.fold_case, graph.times.max()) == (True, True, 1_700_000_000)


def test_a_model_of_format_1_gives_the_scores_that_it_gave():
    graph = graph_of(community_rows(timed=True))
    rows = fofgraph.suggest(graph, "5", top=3, score="learned", model=FORMAT_1 / "model.txt")
    assert [row.candidate for row in rows] == ["9", "11", "14"]
    assert [row.score for row in rows] == pytest.approx([0.1432501034, 0.1432501034, 0.1278257180])


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_an_export_of_format_1_gives_the_graph_that_it_was_made_from(tmp_path, ending):
    shutil.copy(FORMAT_1 / "graph.snapshot", tmp_path)
    assert fingerprint(fofgraph.read(FORMAT_1 / f"export.{ending}").graph) == fingerprint(
        fofgraph.open_store(tmp_path).graph()
    )


def test_the_first_edit_makes_it_a_format_that_release_0_1_1_refuses(tmp_path):
    def version():
        return int.from_bytes((tmp_path / "graph.snapshot").read_bytes()[8:12], "little")

    shutil.copy(FORMAT_1 / "graph.snapshot", tmp_path)
    with fofgraph.open_store(tmp_path) as store:
        before = rows_in(store.graph())
        assert (fofgraph.add(store, "hidden", "7").changed, version()) == (0, 1)
        assert (fofgraph.add(store, "hidden", "Lone").changed, version()) == (1, 2)  # 0.1.1 opens only 1
    assert rows_in(fofgraph.open_store(tmp_path).graph()) == before | {("hidden", "lone")}
