"""Events, folds and reopenings in two processes: after every step, both answer as the reference does."""

import os
from itertools import count

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

import fofgraph
from fofgraph.engines import mapreduce
from fofgraph.graph.ranking import Ranking
from fofgraph.stores.snapshot import logged
from tests.support.cli import files_holding
from tests.support.graphs import graph_of, options_of, rankings, rows_in
from tests.support.model import Model, events
from tests.support.peer import peer

IDS = ["0", "9", "10", "007", "Al", "al", "bo", "Zoë", "Zoe\u0308", "\uff5e", "😀", "forgetme"]

pytestmark = pytest.mark.slow


class Machine(RuleBasedStateMachine):
    """`server` is None for the snapshot store, and `other` calls the second process."""

    store = server = other = homes = None

    @initialize(
        pairs=st.lists(st.tuples(*[st.sampled_from(IDS[:8:2])] * 2), min_size=3), undirected=st.booleans()
    )
    def load(self, pairs, undirected):
        if self.server:
            self.server.wipe()
        self.home, self.ranking = next(self.homes), Ranking()
        self.store, graph = (
            fofgraph.open_store(self.home),
            graph_of([("follow", *p) for p in [*pairs, ("0", "bo")]], undirected),
        )
        fofgraph.load(self.store, graph)
        self.model = Model(rows_in(graph), undirected)
        self.other_home = next(self.homes) if self.server and undirected else self.home
        self.other("open_store", self.other_home, **os.environ)

    @rule(batch=st.lists(events(IDS), min_size=1, max_size=15), here=st.booleans(), ranking=rankings)
    def apply(self, batch, here, ranking):
        fofgraph.apply(self.store, batch) if here else self.other("apply", batch)
        self.model.apply(batch)
        self.ranking = ranking
        if "forgetme" in self.model.erased and self.other_home == self.home:
            assert files_holding("forgetme", self.home) == []

    @rule()
    def fold(self):
        for file in self.home.rglob("*.snapshot"):
            (folder := logged.LoggedGraph(file, None if self.server else self.store.home.write_lock)).fold()
            folder.close()

    @rule(here=st.booleans())
    def reopen(self, here):
        if here:
            self.store.close()
            self.store = fofgraph.open_store(self.home)
        else:
            self.other("open_store", self.other_home, **os.environ)

    @invariant()
    def agrees(self):
        assert rows_in(self.store.graph()) == self.model.rows
        graph, options = self.model.graph(), options_of(self.ranking) | {"exact": True}
        for user, rows in zip(graph.ids, mapreduce.suggest(graph, graph.ids, self.ranking), strict=True):
            assert fofgraph.suggest(self.store, user, **options) == rows
            assert self.other("suggest", user, **options, engine="sparse") == rows

    def teardown(self):
        if self.store:
            self.store.close()


def run(tmp_path, monkeypatch, examples, server=None):
    monkeypatch.setattr(logged, "LEAST_FOLDED", 25)  # so that folds also happen by themselves
    with peer() as other:
        given = {
            "server": server,
            "other": staticmethod(other),
            "homes": (tmp_path / str(n) for n in count()),
        }
        limits = settings(max_examples=examples, stateful_step_count=15)
        run_state_machine_as_test(type("Machine", (Machine,), given), settings=limits)


def test_on_a_snapshot(tmp_path, monkeypatch):
    run(tmp_path, monkeypatch, 15)


def test_on_neo4j(tmp_path, monkeypatch, cypher, on_neo4j):
    run(tmp_path, monkeypatch, 4, cypher)
