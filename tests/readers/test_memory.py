"""Graphs, tables, matrices and pairs in memory."""

from collections.abc import Iterator
from itertools import tee

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from fofgraph.errors import UsageError
from fofgraph.graph.ids import PADDING, normal_id
from fofgraph.readers import read, read_tables
from fofgraph.readers.options import Reading
from tests.support.graphs import graph_of, rows_in

PAIRS = [(0, 1), (1, 2)]
COLUMNS = {"followee": [1, 2], "follower": [0, 1]}


@pytest.mark.parametrize(
    "data",
    [
        *(PAIRS, set(PAIRS), iter(PAIRS), np.array(PAIRS), [("0", 1.0, {}), (1, 2, {})]),
        *(nx.DiGraph(PAIRS), nx.MultiDiGraph(PAIRS * 2), nx.DiGraph(PAIRS).edges),
        *(pd.DataFrame(COLUMNS), pd.DataFrame(PAIRS), pd.DataFrame(COLUMNS, index=[5, 3], dtype=float)),
        *(pd.DataFrame(COLUMNS).astype(dtype) for dtype in (str, object, "category", "Int64")),
        *(pl.DataFrame(COLUMNS), pl.LazyFrame(COLUMNS), pa.table(COLUMNS), COLUMNS),
        pd.DataFrame({"user": [0, "1"], "follows": [[1], ["2"]]}),
        pl.DataFrame({"a": [0, 1], "b": [1, 2]}),
        sparse.csr_array(([1, 1, 0], ([0, 1, 2], [1, 2, 0])), shape=(3, 3)),
        {0: [1], 1: {2}},
        [(0, [1]), (1, [2])],
        pd.DataFrame(COLUMNS, index=[5, 3]).itertuples(),
        [{"src": 0, "dst": 1}, {"src": 1, "dst": 2}],
    ],
    ids=lambda data: type(data).__name__,
)
def test_one_chain_in_every_form(follows, data):
    data, again = tee(data) if isinstance(data, Iterator) else (data, data)
    assert follows(data) == "0>1 1>2"
    assert follows(again, reverse=True) == "1>0 2>1"


@pytest.mark.parametrize("form", [list, nx.DiGraph, pd.DataFrame, lambda pairs: {pairs[0][0]: [pairs[0][1]]}])
def test_ids_in_memory_are_normalised_like_those_of_files(follows, form):
    typed = f"{PADDING}Jose\u0301{PADDING}"
    assert follows(form([("ana", typed)])) == f"ana>{normal_id(typed)}" == "ana>Jos\xe9"


def test_friendships_that_are_read_as_directed_go_both_ways(follows):
    assert follows(nx.Graph(PAIRS), directed=True) == "0>1 1>0 1>2 2>1"


def test_an_undirected_graph_holds_friendships_and_lone_users(follows):
    graph = nx.Graph([("a", (1, 2))])
    graph.add_node("z")
    assert follows(graph) == "(1, 2)>a a>(1, 2) z"
    assert read(graph).graph.undirected


def test_nothing_is_an_empty_graph():
    assert read([]).graph.users == read(nx.Graph()).graph.users == 0


def test_a_table_keeps_its_dates():
    table = pd.DataFrame(COLUMNS | {"created_at": pd.to_datetime(["1970-01-01 00:00:07"] * 2)})
    assert read(table).graph.times.tolist() == [7, 7]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (nx.Graph([(1, "1")]), "both '1'"),
        (pd.DataFrame({"source": [1, 2], "target": [2**53 + 1, None]}), "rounded"),
        (pl.DataFrame({"source": [1], "target": pl.Series([2**24 + 1], dtype=pl.Float32)}), "rounded"),
        ([(1, 9.06e17)], "ruined"),
        (pd.DataFrame({"source": ["a", "b"], "target": ["c", None]}), "row 2: an id is missing"),
        (pl.DataFrame({"source": [True], "target": [False]}), "Boolean"),
        (pl.DataFrame({"p": [1], "q": [2], "r": [3]}), "--source-column"),
        ([("a", "b"), ("a", "b", "c")], "item 2"),
        ([("a", "\ud800")], "The data"),
        (sparse.csr_array((2, 3)), "2 by 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_refused(refusal, data, cause):
    assert cause in refusal(data)


def test_an_object_of_another_type_is_wrong_usage():
    with pytest.raises(UsageError, match="'int'"):
        read(7)


def test_large_integers_in_many_batches_are_the_ids_with_their_digits(monkeypatch):
    monkeypatch.setattr("fofgraph.readers.assembly.codes._WORTH_CACHING", 0)
    large, spelled = 2**53 + 1, ["007", "+7", "ana", f"0{2**53 + 1}"]
    batches = [
        [(user, "-3") for user in spelled],
        [(large, -3)],
        [(7, 8)],
        [(7, large), (large, 0), (-3, 7)],
    ] * 2
    tables = [
        ("follow", "A table", [pl.DataFrame(rows, ["source", "target"], orient="row")]) for rows in batches
    ]
    graph = read_tables(tables, Reading(case="keep")).graph
    expected = [("follow", str(one), str(other)) for rows in batches for one, other in rows]
    assert (rows_in(graph), list(graph.ids)) == (rows_in(same := graph_of(expected)), list(same.ids))
