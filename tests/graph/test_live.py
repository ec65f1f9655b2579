"""A live graph is the graph that its events describe, whether it is asked in place or folded."""

import random
import time
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fofgraph
from fofgraph.engines import mapreduce
from fofgraph.graph.events import checked_events
from fofgraph.graph.graph import NO_TIME, PAIR_KINDS
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.delta import NOTHING, Delta
from fofgraph.graph.live.folding import fold, rebased
from fofgraph.graph.live.planning import plan
from fofgraph.graph.pairs import Pairs
from fofgraph.graph.ranking import Ranking
from fofgraph.recommender import Recommender
from fofgraph.recommender.derived import Models
from fofgraph.recommender.request import Request
from fofgraph.stores.snapshot.file import fingerprint
from tests.support.graphs import AWKWARD_IDS, filtered_rankings, follows_in, graph_of, graph_rows, rows_in
from tests.support.model import Model, events

batches = st.lists(st.lists(events(AWKWARD_IDS[:14]), max_size=12), min_size=1, max_size=5)


def applied(live, batch, **options):
    """Through the log's encoding, as another process gets it."""
    delta, [outcome] = plan(live, [checked_events(batch)], **options)
    live.apply(Delta.decoded(*zip(delta.encoded(), strict=True)))
    return outcome


def popular(graph, user, ranking):
    """The filled rows, worked out by the reference: a helper whom the user alone follows leads to everyone."""
    rows = rows_in(graph)
    counts = {}
    for kind, *ends in rows:
        if kind == "follow" and ("private", ends[0]) not in rows:
            counts[ends[1]] = counts.get(ends[1], 0) + 1
    helped = {row for row in rows if row[0] != "follow" or row[1] == user}
    helped |= {("follow", user, "helper"), *(("follow", "helper", other) for other in counts)}
    helped = replace(graph_of(helped), undirected=graph.undirected)
    [allowed] = mapreduce.suggest(helped, [user], Ranking(None, filters=ranking.filters))
    return sorted((row.candidate for row in allowed), key=lambda other: -counts[other])


@pytest.mark.slow
@given(graph_rows(profiles=True), st.booleans(), batches, filtered_rankings)
def test_answers_follow_the_edits(rows, undirected, batches, ranking):
    live = LiveGraph(graph_of(rows, undirected))
    model, owner = Model(rows_in(live.base), undirected), Recommender(live, Models(None))
    request = Request(ranking, fill="popular" if ranking.top else None, exact=True)
    for batch in [[], *batches]:
        applied(live, batch)
        model.apply(batch)
        graph = model.graph()
        assert fingerprint(replace(live.folded(), erased=frozenset())) == fingerprint(graph)
        for user, expected in zip(graph.ids, mapreduce.suggest(graph, graph.ids, ranking), strict=True):
            try:
                found = owner.suggest(user, request).rows
            except fofgraph.UsageError:
                # The edits took away the last value that a rule could be compared with.
                return
            assert found[: len(expected)] == expected
            listed = [row.candidate for row in expected]
            filling = [other for other in popular(graph, user, ranking) if other not in listed]
            assert [row.candidate for row in found] == (listed + filling)[: ranking.top or len(listed)]


@given(graph_rows(profiles=True), st.booleans(), batches, batches)
def test_edits_made_during_a_fold_carry_over(rows, undirected, before, meanwhile):
    live = LiveGraph(graph_of(rows, undirected))
    for batch in before:
        applied(live, batch)
    size, (graph, number) = live.history.size(), fold(live.base, live.history.since(NOTHING))
    for batch in meanwhile:
        applied(live, batch)
    (successor := LiveGraph(graph)).apply(rebased(live.history.since(size), graph, number))
    assert fingerprint(successor.folded()) == fingerprint(live.folded())


@given(graph_rows(), st.booleans(), st.lists(events(AWKWARD_IDS[:8]), max_size=20))
def test_a_batch_changes_nothing_the_second_time(rows, undirected, batch):
    batch = [event for event in batch if (event["action"], event["kind"]) != ("add", "user")]
    live = LiveGraph(graph_of(rows, undirected))
    applied(live, batch)
    once = fingerprint(live.folded())
    assert (applied(live, batch).changed, fingerprint(live.folded())) == (0, once)


@given(graph_rows(), st.booleans(), batches, batches, st.booleans())
def test_batches_planned_in_arrays_do_what_they_do_one_by_one(rows, undirected, earlier, later, settled):
    def outcome(least):
        live = LiveGraph(graph_of(rows, undirected))
        for batch in earlier:
            applied(live, batch, now=5)
        if settled:
            live.follows.layout()
        ids = [*live.base.ids, "x", "y", "z"]
        follows = [
            (("add", "remove")[n % 3 == 0], kind, a, b)
            for kind in PAIR_KINDS
            for n, (a, b) in enumerate(product(ids, ids[:3]))
        ]
        given = [
            *later,
            follows,
            [("remove", "follow", f" {ids[1]}", ids[0]), ("add", "follow", ids[2], ids[3], 7)],
        ]
        with patch("fofgraph.graph.live.planning._PLANNED_TOGETHER", least):
            delta, outcomes = plan(live, list(map(checked_events, given)), now=9)
        live.apply(delta)
        return outcomes, fingerprint(live.folded()), live.following[: live.users].tolist()

    assert outcome(least=1) == outcome(least=10**9)


@given(
    rows=graph_rows(),
    undirected=st.booleans(),
    action=st.sampled_from(["add", "remove"]),
    kind=st.sampled_from(PAIR_KINDS),
    erasing=st.booleans(),
    marking=st.booleans(),
)
def test_pairs_do_what_their_events_do(rows, undirected, action, kind, erasing, marking):
    base = graph_of(rows, undirected)
    ids = [*base.ids, "x", "y", " y", "z"]
    pairs = [
        (kind, a, b, *[n or None] * (kind == "follow")) for n, (a, b) in enumerate(product(ids, ids[::2]))
    ]
    [batch] = Pairs.batches(graph_of(pairs), action, kind, 10**6, both_ways=True)

    def outcome(batch, least):
        live = LiveGraph(base)
        applied(live, [("remove", "user", "x")] * erasing)
        live.apply(plan(live, [checked_events([("add", "block", "z", ids[0])] * marking)], by_sync=True)[0])
        with patch("fofgraph.graph.live.planning._PLANNED_TOGETHER", least):
            delta, [(changed, unknown, dropped)] = plan(live, [batch], now=9)
        live.apply(delta)
        return changed, sorted(unknown), dropped, fingerprint(live.folded()), live.folded().synced.tolist()

    assert outcome(batch, least=1) == outcome(list(batch), least=10**9)


def test_rows_are_right_while_many_edits_are_pending():
    rng, ids = random.Random(0), list(map(str, range(200)))
    live = LiveGraph(graph_of([("follow", *rng.sample(ids[:150], 2)) for _ in range(3000)]))
    applied(live, [(rng.choice(["add", "remove"]), "follow", *rng.sample(ids, 2)) for _ in range(9000)])
    pending = [live.follows.of(user).tolist() for user in range(0, live.users, 10)]
    assert live.follows._pending
    assert pending == [live.follows.rows(np.array([user]))[1].tolist() for user in range(0, live.users, 10)]


def test_large_batches_and_rows_that_move_often():
    rng, ids = random.Random(0), [f"u{n}" for n in range(300)] + list(map(str, range(300)))
    live = LiveGraph(graph_of([("follow", *rng.sample(ids[::2], 2)) for _ in range(3000)]))
    model, owner = Model(rows_in(live.base)), Recommender(live, Models(None))
    for size in (500, 1, 70, 3, 2000, *[1] * 300, 200):
        actions = rng.choices(["add", "add", "remove"], k=size)
        batch = [
            {"action": a, "kind": "follow", "source": rng.choice(ids[:40]), "target": rng.choice(ids)}
            for a in actions
        ]
        applied(live, batch)
        model.apply(batch)
        owner.suggest(ids[0], Request.of(top=600, fill="popular"))
    graph = model.graph()
    assert fingerprint(live.folded()) == fingerprint(graph)
    filled = Request.of(top=60, fill="popular")
    for user, expected in zip(ids[:40], mapreduce.suggest(graph, ids[:40], Ranking()), strict=True):
        assert owner.suggest(user, Request.of()).rows == expected
    assert [row.candidate for row in owner.suggest("nobody", filled).rows] == [
        graph.ids[number] for number in (-graph.followers).argsort(kind="stable")[:60]
    ]


@pytest.mark.parametrize(
    ("stored", "ticks"), [(1_700_000_000, 1), (1_700_000_000_000, 1000), (7, None), (None, None)]
)
def test_a_follow_gets_the_present_time_where_times_are_dates(stored, ticks):
    live = LiveGraph(graph_of([("follow", "a", "b", stored)]))
    applied(live, [("add", "follow", "b", "a")])
    assert live.folded().follow_times()[1] == (
        pytest.approx(time.time() * ticks, abs=600 * ticks) if ticks else NO_TIME
    )


def test_a_follow_that_is_removed_and_added_keeps_its_time_unless_it_gets_another():
    live = LiveGraph(graph_of([("follow", "a", "b", 1_700_000_000)]))
    for given_time, expected in ((None, 1_700_000_000), ("2026-01-01", 1_767_225_600)):
        assert (
            applied(live, [("remove", "follow", "a", "b"), ("add", "follow", "a", "b", given_time)]).changed
            == 0
        )
        assert live.folded().times.tolist() == [expected]


def test_a_sync_lifts_only_what_it_brought_and_nobody_added_otherwise():
    live = LiveGraph(graph_of([*follows_in("a: b c d"), ("block", "a", "b")]))
    blocks = [("add", "block", "a", other) for other in "bcd"]
    applied(live, blocks, by_sync=True)
    assert applied(live, blocks[1:2]).changed == 0
    live = LiveGraph(live.folded())
    applied(live, [("remove", *block[1:]) for block in blocks], by_sync=True)
    assert {row[2] for row in rows_in(live.folded()) if row[0] == "block"} == {"b", "c"}
