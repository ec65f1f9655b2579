"""Files that released versions wrote. They are never made again: each has to open as it is."""

import shutil
from pathlib import Path

import pytest

import fofgraph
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
