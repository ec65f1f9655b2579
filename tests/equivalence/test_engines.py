"""Each engine, joined to the contract."""

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fofgraph
from fofgraph.engines import mapreduce
from fofgraph.engines.mapreduce.runtime import Cluster
from fofgraph.graph.ranking import Ranking
from tests.equivalence.contract import Contract, Engine, Examples, PublicGraphs, reference
from tests.support.graphs import graph_of, graph_rows, options_of, rankings, rows_in


def on_snapshot(name, home, kind=Engine):
    store = fofgraph.open_store(home)
    return kind(name, store, lambda: store.home.snapshot.unlink(missing_ok=True))


def by_user(records, users):
    rows = {user: [] for user in users}
    for record in records:
        rows.get(record["user"], []).append(tuple(record.values())[:5])
    return list(rows.values())


class EveryoneAtOnce(Engine):
    gives_via = False

    def suggest(self, users, ranking):
        return by_user(fofgraph.suggest_all(self.store, **options_of(ranking), engine=self.name), users)


class ReferenceInOneRun(Engine):
    """A run for each user would map the whole graph each time."""

    def suggest(self, users, ranking):
        return reference(self.store.graph(), users, ranking)


class TestReference(Examples):
    @pytest.fixture
    def engine(self, home):
        return on_snapshot("mapreduce", home)

    test_a_crowd_gets_the_references_rows = None  # it would compare the reference with itself

    def test_livejournal_gets_the_published_answers(self, home):
        engine = on_snapshot("mapreduce", home, ReferenceInOneRun)
        PublicGraphs.test_livejournal_gets_the_published_answers(self, engine)

    @given(graph_rows(), st.booleans(), rankings, st.integers(1, 9), st.integers(1, 9))
    def test_any_number_of_mappers_and_reducers(self, rows, undirected, ranking, reducers, split_size):
        graph = graph_of(rows, undirected)
        spread = mapreduce.suggest(graph, graph.ids, ranking, Cluster(reducers, split_size))
        assert list(spread) == [reference(graph, [user], ranking)[0] for user in graph.ids]

    @given(graph_rows(exclusions=False), rankings)
    def test_the_two_algorithms_agree_on_friendships(self, rows, ranking):
        friendships = graph_of(rows, undirected=True)
        follows, users = graph_of(rows_in(friendships)), list(friendships.ids)
        assert reference(friendships, users, ranking) == reference(follows, users, ranking)

    @pytest.mark.parametrize(
        ("score", "theirs"),
        [
            ("adamic-adar", nx.adamic_adar_index),
            ("resource-allocation", nx.resource_allocation_index),
            ("jaccard", nx.jaccard_coefficient),
        ],
    )
    def test_scores_on_friendships_are_networkxs(self, score, theirs):
        friends = nx.relabel_nodes(nx.powerlaw_cluster_graph(60, 3, 0.4, seed=1), str)
        graph = graph_of([("follow", *pair) for pair in friends.edges], undirected=True)
        rows = [row for rows in reference(graph, list(friends), Ranking(None, score)) for row in rows]
        ours = {(row.user, row.candidate): row.score for row in rows if row.user < row.candidate}
        expected = {(min(a, b), max(a, b)): value for a, b, value in theirs(friends) if value}
        assert ours == pytest.approx(expected, abs=1e-8)


class TestNetworkX(Contract, PublicGraphs):
    @pytest.fixture
    def engine(self, home):
        return on_snapshot("networkx", home)

    @given(graph_rows(exclusions=False), st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiDiGraph]), rankings)
    def test_any_networkx_graph(self, rows, kind, ranking):
        theirs = kind([row[1:] for row in rows])
        expected = reference(graph_of(rows, not theirs.is_directed()), list(theirs), ranking)
        assert [fofgraph.suggest(theirs, user, **options_of(ranking)) for user in theirs] == expected


class TestSparse(Contract, PublicGraphs):
    @pytest.fixture
    def engine(self, home):
        return on_snapshot("sparse", home)


class TestSparseForEveryone(Contract):
    @pytest.fixture
    def engine(self, home):
        return on_snapshot("sparse", home, EveryoneAtOnce)


class TestCypher(Contract, PublicGraphs):
    @pytest.fixture
    def engine(self, on_neo4j, cypher):
        with fofgraph.open_store() as store:
            yield Engine("neo4j", store, cypher.wipe)
