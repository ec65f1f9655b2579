"""Random graphs come back from every format, and damaged files give a sentence or a graph."""

import contextlib
import csv
import random

import networkx as nx
import pytest
import scipy.io
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from fofgraph.errors import InputError
from fofgraph.readers import read, source
from fofgraph.readers.options import Reading
from tests.readers.writers import GRAPHS, PLAIN, TABLES, delimited, written_by
from tests.support.graphs import AWKWARD_IDS, rows_in

WRITERS = TABLES | GRAPHS | PLAIN
# In these, a row that starts with a comment mark needs --no-comments.
UNQUOTED = ("csv", "tsv", "pipes", "spaces", "gzip", "bz2", "xz", "zstd")
PLAIN_IDS = [user for user in AWKWARD_IDS if not set(user) & set(' ",')]


@st.composite
def graphs(draw, ids):
    users = draw(st.lists(st.sampled_from(ids), min_size=2, max_size=9, unique=True))
    pairs = st.tuples(st.sampled_from(users), st.sampled_from(users)).filter(lambda pair: pair[0] != pair[1])
    graph = nx.empty_graph(users, nx.DiGraph)
    graph.add_edges_from(draw(st.lists(pairs, min_size=1, max_size=25)))
    return graph


def rows_of(graph, lone_users):
    users = graph if lone_users else {user for edge in graph.edges for user in edge}
    return {("follow", *edge) for edge in graph.edges} | {("user", user) for user in users}


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=15, phases=[Phase.generate])
@given(data=st.data())
def test_a_graph_comes_back(save, name, data):
    marked = [] if name in UNQUOTED else ["#tag", "%"]
    graph = data.draw(graphs(PLAIN_IDS if name in PLAIN else [*AWKWARD_IDS, "a;b|c", *marked]))
    note(nx.to_dict_of_lists(graph))
    path = save(WRITERS[name](graph), "graph")
    # With no header, `a,"x,y"` is a list.
    listlike = name == "no header" and any(set(user) & set(",;| ") for user in graph)
    try:
        dataset = read(path, Reading(input_format="edges" if listlike else None))
    except InputError as error:
        if name not in ("adjlist", "tab lists") or "give " not in str(error):  # few lists look like a table
            raise
        dataset = read(path, Reading(input_format="adjacency"))
    assert rows_in(dataset.graph) == rows_of(graph, name not in (*TABLES, "edge list"))


@given(graphs([str(number) for number in range(1, 10)]), st.booleans())
def test_a_matrix_comes_back(save, graph, undirected):
    users = [str(number) for number in range(1, 10)]
    graph = nx.compose(
        nx.empty_graph(users, nx.DiGraph), graph.to_undirected().to_directed() if undirected else graph
    )
    symmetry = "symmetric" if undirected else "general"
    matrix = nx.to_scipy_sparse_array(graph, users)
    found = read(save(written_by(lambda file: scipy.io.mmwrite(file, matrix, symmetry=symmetry)))).graph
    assert (rows_in(found), found.undirected) == (rows_of(graph, True), undirected)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_rows_survive_the_seams_between_blocks(save, refusal, monkeypatch, end):
    monkeypatch.setattr(source, "HEAD_BYTES", 100)
    monkeypatch.setattr(source, "BLOCK_BYTES", 97)
    rng = random.Random(1)
    pairs = [
        (str(rng.randrange(50)), rng.choice([str(n), str(n), f"u {n}", f"0{n}"]) if n > 160 else str(n))
        for n in range(100, 200)
    ]
    notes = ["", "x", 'a "b"', *["two\nlines"] * (end != "\r")]
    rows = [("source", "target", "note"), *((*pair, rng.choice(notes)) for pair in pairs)]
    text = delimited(rows, lineterminator=end, quoting=csv.QUOTE_ALL if end == "\n" else csv.QUOTE_MINIMAL)
    assert rows_in(read(save(text)).graph) == rows_of(nx.DiGraph(pairs), False)
    assert f"line {len(text.splitlines()) + 1}:" in refusal(save(text + b"a,,"))


def damaged(content, rng):
    place = rng.randrange(len(content))
    noise = rng.choice([rng.randbytes(3), b"\n", b'"', b"9" * 12, b"\0", b"[", b"-", b" ", b",", b""])
    return rng.choice([content[:place], content[:place] + noise + content[place + rng.randrange(5) :]])


@pytest.mark.parametrize("name", [*WRITERS, "matrix", "export", "twitter"])
def test_a_damaged_file_gives_a_graph_or_a_sentence(save, capfd, name):
    graph = nx.relabel_nodes(nx.gnm_random_graph(7, 14, seed=1, directed=True), "u{}".format)
    others = {
        "matrix": b"%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 1.5\n2 3 1\n",
        "export": b"kind,source,target,time\nsetting,case,keep,\nfollow,a,b,2024-01-02\nhidden,b,,\n",
        "twitter": b'window.YTD.following.part0 = [{"following": {"accountId": "12"}}]',
    }
    content, rng, refused = others.get(name) or WRITERS[name](graph), random.Random(name), 0
    for _ in range(20):
        refused += 1
        with contextlib.suppress(InputError):
            assert all(user and user == user.strip() for user in read(save(damaged(content, rng))).graph.ids)
            refused -= 1
    assert refused
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", ["gzip", "bz2", "xz", "zstd", "parquet", "xlsx", "json", "graphml", "gml"])
def test_a_file_that_is_cut_short_is_never_a_smaller_graph(save, refusal, name):
    content = WRITERS[name](nx.relabel_nodes(nx.gnm_random_graph(50, 400, seed=1, directed=True), str))
    for kept in (len(content) // 2, len(content) - 3):
        assert refusal(save(content[:kept]), skip_bad_rows=True).startswith("f.txt ")


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_recoded_rows_survive_the_seams_between_blocks(save, monkeypatch, encoding):
    monkeypatch.setattr(source, "HEAD_BYTES", 100)
    monkeypatch.setattr(source, "BLOCK_BYTES", 97)
    pairs = [(f"é{n % 7}", f"ü{n}") for n in range(200)]
    text = delimited(pairs, lineterminator="\r\n").decode().encode(encoding)
    assert rows_in(read(save(text), Reading(encoding=encoding)).graph) == rows_of(nx.DiGraph(pairs), False)


def test_a_name_before_a_list_of_numbers_is_no_title(save):
    graph = read(save(b"bo 1\n7\n1\n", "graph"), Reading(input_format="adjacency")).graph
    assert ("follow", "bo", "1") in rows_in(graph)
