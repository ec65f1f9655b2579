"""The contract of every engine, with 1, 3 and 16 slices."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fofgraph
from fofgraph.engines.spark import plan
from fofgraph.engines.spark.cluster import Resources
from tests.equivalence.contract import Engine, Examples
from tests.equivalence.test_engines import by_user
from tests.support.graphs import filtered_rankings, graph_of, graph_rows, options_of
from tests.support.spark import Tasks, export_table


class WithoutStore(Engine):
    """Spark reads a graph from its export table."""

    gives_via = False

    def __init__(self, rank):
        self._rank = rank

    def load(self, source):
        self._graph = getattr(source, "graph", source)

    def suggest(self, users, ranking):
        known = tuple(user for user in ranking.filters.exclude if self._graph.ids.find(user) is not None)
        rows = self._rank(
            export_table(self._graph), replace(ranking, filters=ranking.filters._replace(exclude=known))
        )
        return by_user(rows.sort_by("rank").to_pylist(), users)


def generated_graphs(examples):
    @settings(max_examples=examples)
    @given(rows=graph_rows(profiles=True), undirected=st.booleans(), ranking=filtered_rankings)
    def test(self, engine, rows, undirected, ranking):
        engine.load(graph := graph_of(rows, undirected))
        engine.check_against_reference(graph, ranking)

    return test


class TestTasks(Examples):
    @pytest.fixture
    def engine(self, slices, monkeypatch):
        # So there are four buckets, and groups of users.
        monkeypatch.setattr(plan, "_FOLLOWS_WORTH_A_CORE", 1)
        return WithoutStore(lambda table, ranking: Tasks(table, ranking, Resources(10**6, cores=4)).rows())

    test_generated_graphs_get_the_references_rows = generated_graphs(20)


class TestSpark(Examples):
    @pytest.fixture
    def engine(self, spark, slices):
        def rank(table, ranking):
            return fofgraph.suggest_all_on_spark(
                spark.createDataFrame(table), **options_of(ranking)
            ).toArrow()

        return WithoutStore(rank)

    test_generated_graphs_get_the_references_rows = generated_graphs(3)
