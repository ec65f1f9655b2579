"""Loads, replacements, edits, erasures, restores and changes of store, in any order.

After every step no exclusion is weaker, no erased id is back, and an export restores the same graph.
"""

from itertools import count, product
from unicodedata import normalize

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import fofgraph
from fofgraph.graph.graph import PAIR_KINDS
from fofgraph.stores.snapshot.file import fingerprint
from tests.support.graphs import rows_in

IDS = [
    "account",
    "user",
    "id",
    "source",
    "kind",
    "setting",
    "Ana",
    "ana",
    "ANA",
    "José",
    "Jose\u0301",
    "JOSÉ",
    "7",
]
ids = st.sampled_from(IDS)
REFUSALS = {"different_graph", "direction_needed", "case_needed", "case_twins", "no_follows"}

pytestmark = pytest.mark.slow


class Machine(RuleBasedStateMachine):
    """It holds what the user was promised. `folded` promises were made for, or have come to cover, any case."""

    paths = server = None

    def __init__(self):
        super().__init__()
        self.home = next(self.paths)
        self.store = fofgraph.open_store(self.home)
        fofgraph.load(self.store, [("user", "id"), ("id", "7")])
        self.exclusions, self.erased, self.friendships = set(), set(), False

    def teardown(self):
        self.store.close()

    def id(self, user):
        user = normalize("NFC", user)
        return user.lower() if self.store.settings().fold_case else user

    def load_file(self, store, pairs, replace=False, **options):
        """Says whether it was accepted. A refusal has to leave all as it was."""
        (file := next(self.paths).with_suffix(".csv")).write_text(
            "".join(f"{a},{b}\n" for a, b in [("follower", "followee"), *pairs])
        )
        before = fingerprint(self.store.graph())
        try:
            fofgraph.load(store, fofgraph.read(file, **options), replace=replace)
        except fofgraph.FofgraphError as error:
            code = error.code
        else:
            self.friendships = options.get("undirected") or (self.friendships and not options.get("directed"))
            self.follow_spellings(store.graph(), options.get("case"))
            return True
        assert code in REFUSALS
        assert fingerprint(self.store.graph()) == before
        return False

    def follow_spellings(self, graph, case):
        """Unless the user has said that case tells users apart, an exclusion covers whoever now spells its id."""

        def spellings(user):
            same = [each for each in graph.ids if each.lower() == user.lower()]
            return (
                same
                if graph.fold_case or self.was_folded or (case != "keep" and user not in same)
                else [user]
            )

        self.exclusions = {
            (kind, *ends)
            for kind, *users in self.exclusions
            for ends in product(*map(spellings, users))
            if len(set(ends)) == len(ends)
        } | {
            row
            for row in self.exclusions
            if not all(map(spellings, row[1:])) and not self.names_erased(row, graph.fold_case)
        }

    def names_erased(self, row, fold_case):
        return fold_case and any(
            user.lower() == erased.lower() for user in row[1:] for erased, _ in self.erased
        )

    @rule(
        pairs=st.lists(st.tuples(ids, ids), min_size=1, max_size=5),
        replace=st.sampled_from([True, True, False]),
        direction=st.sampled_from([{}, {"undirected": True}, {"directed": True}]),
        case=st.sampled_from([None, None, "fold", "keep"]),
    )
    def load(self, pairs, replace, direction, case):
        self.load_file(self.store, pairs, replace, case=case, **direction)

    @rule(kind=st.sampled_from(["follow", "block", "dismiss", "hidden", "private"]), one=ids, other=ids)
    def add(self, kind, one, other):
        users = (one, other) if kind in PAIR_KINDS else (one,)
        stored = tuple(map(self.id, users))
        if not fofgraph.apply(self.store, [("add", kind, *users)]).dropped and kind != "follow":
            self.exclusions |= {(kind, *stored)} if len(set(stored)) == len(stored) else set()

    @rule(user=ids)
    def erase(self, user):
        fofgraph.remove(self.store, "user", user)
        self.erased.add((self.id(user), self.store.settings().fold_case))
        self.exclusions = {row for row in self.exclusions if self.id(user) not in row[1:]}

    @rule(user=ids)
    def let_back_in(self, user):
        fofgraph.add(self.store, "user", user)
        self.erased = {
            (each, folded) for each, folded in self.erased if not self.covers(each, folded, self.id(user))
        }

    @staticmethod
    def covers(erased, folded, user):
        return erased.lower() == user.lower() if folded else erased == user

    @rule(ending=st.sampled_from([".csv", ".parquet", ".jsonl"]))
    def restore_in_a_new_home(self, ending):
        fofgraph.export(self.store, backup := next(self.paths).with_suffix(ending))
        self.store.close()
        self.home = next(self.paths)
        self.store = fofgraph.open_store(self.home)
        fofgraph.load(self.store, backup)

    @precondition(lambda self: self.server and self.store.kind == "snapshot")
    @rule(pairs=st.lists(st.tuples(ids, ids), min_size=1, max_size=5), replace=st.booleans())
    def move_to_neo4j(self, pairs, replace):
        login = self.server.wipe().credentials
        (env_file := next(self.paths)).write_text(f"NEO4J_URI={login.uri}\nNEO4J_PASSWORD={login.password}\n")
        neo4j = fofgraph.open_store(self.home, env_file=env_file)
        if self.load_file(neo4j, pairs, replace):
            self.store, neo4j = neo4j, self.store
        neo4j.close()

    @invariant()
    def promises_hold(self):
        graph = self.store.graph()
        self.was_folded = graph.fold_case
        self.erased = {(user, folded or graph.fold_case) for user, folded in self.erased}
        assert self.exclusions <= rows_in(graph)
        assert graph.undirected or not self.friendships
        assert not [user for user in graph.ids for erased in self.erased if self.covers(*erased, user)]
        fofgraph.export(self.store, backup := next(self.paths).with_suffix(".csv"))
        assert fingerprint(fofgraph.read(backup).graph) == fingerprint(graph)


def run(tmp_path, examples, server=None):
    paths = (tmp_path / str(number) for number in count())
    machine = type("Machine", (Machine,), {"paths": paths, "server": server})
    run_state_machine_as_test(machine, settings=settings(max_examples=examples, stateful_step_count=20))


def test_on_snapshots(tmp_path):
    run(tmp_path, 30)


def test_with_changes_of_store(tmp_path, cypher):
    run(tmp_path, 8, cypher)
