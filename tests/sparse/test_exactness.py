import gzip
from dataclasses import fields, replace
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fofgraph
from fofgraph.engines.sparse import rank_users
from fofgraph.graph.graph import Network
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES
from fofgraph.output.tables import write_lists
from tests.sparse.checker import expected, expected_rows, hub_heavy, numbered, one_by_one, rows_of
from tests.support.environment import public_file
from tests.support.graphs import graph_of, graph_rows, rankings


def assert_exact(graph, ranking):
    blocks, suggester, ids = rows_of(rank_users(graph, ranking)), one_by_one(graph), list(graph.ids)
    assert list(blocks) == list(range(graph.users))
    for user, name in enumerate(ids):
        rows = expected(graph, user, ranking)
        assert blocks[user] == [(candidate, score, len(via)) for candidate, score, via in rows]
        assert suggester(user, ranking) == [
            (name, rank, ids[candidate], score, len(via), tuple(ids[mutual] for mutual in via[:3]), False)
            for rank, (candidate, score, via) in enumerate(rows, 1)
        ]


@given(graph_rows(), st.booleans(), rankings)
def test_small_graphs(rows, undirected, ranking):
    assert_exact(graph_of(rows, undirected), ranking)


@pytest.mark.parametrize("score", FORMULA_SCORES)
@pytest.mark.parametrize(("top", "min_mutuals"), [(1, None), (10, None), (10, 3), (50, 2), (None, None)])
@pytest.mark.parametrize("seed", [0, 1])
def test_graphs_with_hubs_and_every_exclusion(seed, top, min_mutuals, score):
    assert_exact(hub_heavy(seed), Ranking(top, score, min_mutuals))


@pytest.mark.parametrize("seed", range(2, 10))
def test_pruning_at_other_sizes(seed):
    graph, ranking = hub_heavy(seed, users=80 * seed, exclusions=seed > 5), Ranking(top=seed * seed // 2)
    assert rows_of(rank_users(graph, ranking)) == expected_rows(graph, ranking)


@pytest.mark.parametrize("score", FORMULA_SCORES)
def test_more_mutuals_than_sixteen_bits_hold(score):
    friends = np.arange(3, 70_003)
    sources = np.r_[np.zeros_like(friends), friends, friends[:60_000]]
    graph = numbered(70_003, sources, np.r_[friends, np.full(70_000, 2), np.full(60_000, 1)])
    ranking = Ranking(score=score)
    rows = rows_of(rank_users(graph, ranking, range(1)))
    assert [(candidate, mutuals) for candidate, _, mutuals in rows[0]] == [(2, 70_000), (1, 60_000)]
    assert rows == expected_rows(graph, ranking, range(1))


@pytest.mark.parametrize("score", FORMULA_SCORES)
def test_thousands_of_ties_go_by_id(score):
    strangers = np.arange(3, 5003)
    graph = numbered(5003, np.r_[0, 0, 1 + strangers % 2], np.r_[1, 2, strangers])
    for top in (7, 1000):
        rows = one_by_one(graph)(0, Ranking(top, score))
        assert [row.candidate for row in rows] == [str(number) for number in strangers[:top]]


@pytest.mark.parametrize("score", FORMULA_SCORES)
def test_a_part_of_a_graph_answers_as_the_whole_does(score):
    graph, users, ranking = hub_heavy(0), range(100, 120), Ranking(score=score)
    needed = np.concatenate([users, *map(graph.follows.of, users)])
    whole = Network(**{field.name: getattr(graph, field.name) for field in fields(Network)})
    part = replace(whole, follows=graph.follows.select(np.isin(graph.follows.sources(), needed)))
    assert rows_of(rank_users(part, ranking, users)) == expected_rows(graph, ranking, users)


def test_the_published_livejournal_answers():
    graph = fofgraph.read(public_file("soc-LiveJournal1Adj.txt")).graph
    written = BytesIO()
    write_lists(graph.ids.to_series(), rank_users(graph, Ranking()), written)
    published = gzip.decompress(public_file("soc-LiveJournal1Adj.top10.txt.gz").read_bytes())
    assert written.getvalue().splitlines() == published.splitlines()
