"""After any edits, one user of the live graph gets what the folded graph gives."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from fofgraph.engines import mapreduce
from fofgraph.engines.learned import index, updating
from fofgraph.engines.learned.ranker import rank_users
from fofgraph.engines.learned.single import LearnedRanker
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.events import Event
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.planning import plan
from fofgraph.graph.ranking import Ranking
from tests.support.communities import community_rows
from tests.support.graphs import graph_of

pytestmark = pytest.mark.slow

RANKING = Ranking(60, "learned")  # long enough to have ties, and accounts that are merely popular
KINDS = {"follow": 0.6, "private": 0.14, "hidden": 0.08, "block": 0.08, "dismiss": 0.06, "user": 0.04}


def apply(live, events):
    live.apply(plan(live, [events])[0])


def random_events(random, count, timed):
    """Among few enough users that edits undo each other. Newcomers sort before, between and after the rest."""
    users = [*map(str, range(0, 70, 2)), *map(str, range(1, 20, 2)), "ana", "bo", "007"]
    for kind in random.choice(list(KINDS), count, p=list(KINDS.values())).tolist():
        action, (source, target) = (
            "add" if random.random() < 0.6 else "remove",
            random.choice(users, 2).tolist(),
        )
        time = int(random.integers(2000)) if timed and kind == "follow" else None
        yield Event(action, kind, source, target if kind in ("follow", "block", "dismiss") else None, time)


def even_graph(timed=False, undirected=False):
    rows = community_rows(150, timed)
    rows = [(kind, str(2 * int(a)), str(2 * int(b)), time) for kind, a, b, time in rows]
    return graph_of([*rows, ("private", "4"), ("hidden", "0")], undirected)


def named(ids, candidates, scores, mutuals):
    return [*zip(map(ids.__getitem__, candidates.tolist()), scores.tolist(), mutuals.tolist(), strict=True)]


def from_live(live, ranker):
    eligibility, users = Eligibility(live), [user for user in range(live.users) if user not in live.ids.gone]
    with ThreadPoolExecutor(3) as threads:
        lists = threads.map(
            lambda user: ranker.rank_one(eligibility.viewer(user), eligibility, RANKING), users
        )
    return {live.ids[user]: named(live.ids, *rows) for user, rows in zip(users, lists, strict=True)}


def from_folded(live, model):
    graph, lists = live.folded(), {}
    for block in rank_users(graph, model, RANKING, threads=1):
        rows = named(graph.ids, block.candidates, block.scores, block.mutuals)
        lists |= {
            graph.ids[u]: rows[block.offsets[i] : block.offsets[i + 1]] for i, u in enumerate(block.users)
        }
    return lists


@pytest.fixture
def builds(monkeypatch):
    """Grows each time that a live graph's index is built."""
    calls = []
    monkeypatch.setattr(
        updating, "index_with_room", lambda *given: calls.append(1) or index.index_with_room(*given)
    )
    return calls


@pytest.mark.parametrize("undirected", [False, True])
@pytest.mark.parametrize("timed", [False, True])
def test_edits_are_followed_exactly_while_the_clock_stands(model_for, monkeypatch, builds, undirected, timed):
    live, model = LiveGraph(even_graph(timed, undirected)), model_for(undirected, timed)
    clock, random, ranker = index.Clock.of(live.base), np.random.default_rng(3), LearnedRanker(live, model)
    monkeypatch.setattr(index.Clock, "of", lambda graph: clock)
    monkeypatch.setattr(updating, "MOST_DRIFT", np.inf)
    for count in (0, *[1] * 12, *[8] * 6, 300):
        apply(live, list(random_events(random, count, timed)))
        assert from_live(live, ranker) == from_folded(live, model)
    assert len(builds) == 1
    assert from_live(live, LearnedRanker(live, model)) == from_folded(live, model)


def test_freshness_lags_within_its_bound_until_the_clock_is_set_again(builds):
    live = LiveGraph(even_graph(timed=True))
    kept, lags = updating.LiveIndex(live), []
    kept.current()
    while len(builds) == 1:
        apply(live, [Event("add", "follow", "2", str(298 - 2 * len(lags)), 10**6 + len(lags))])
        everyone = np.arange(live.users, dtype=np.int32)
        stale, true = (
            each.forward.rows(everyone)[2] for each in (kept.current(), index.build_index(live.folded()))
        )
        lags.append(np.abs(np.log(stale / true)).max())
    assert 0.15 < max(lags) < updating.MOST_DRIFT / index.FRESH_SHARE * 1.01
    assert lags[-1] == 0


@pytest.mark.parametrize(
    "events",
    [
        [Event("add", "follow", "2", "6"), Event("add", "follow", "2", "298", 7)],
        [Event("add", "follow", f"new{n}", str(n % 9 * 2)) for n in range(30)],
        [Event("add", "follow", str(a), str(b)) for a in range(0, 300, 2) for b in range(0, 100, 2)],
        [Event("add", "hidden", str(user)) for user in range(0, 280, 2)],
    ],
    ids=["first times", "no room for accounts", "no room for follows", "the popular hide"],
)
def test_edits_that_change_much(model_for, monkeypatch, events):
    monkeypatch.setattr(updating, "SPARE_ACCOUNTS", 1)
    live = LiveGraph(even_graph())
    ranker = LearnedRanker(live, model_for())
    ranker.prepare()
    apply(live, events)
    assert from_live(live, ranker) == from_folded(live, model_for())


@pytest.mark.parametrize("top", [10, None])
def test_rows_name_the_mutuals_that_counting_names(model_for, top):
    live = LiveGraph(even_graph())
    apply(live, list(random_events(np.random.default_rng(5), 300, timed=False)))
    ranker, eligibility, graph = LearnedRanker(live, model_for()), Eligibility(live), live.folded()
    for user, expected in zip(graph.ids, mapreduce.suggest(graph, graph.ids, Ranking(None)), strict=True):
        counted = {row.candidate: (row.mutuals, row.via) for row in expected}
        rows = ranker.suggest(eligibility.viewer(live.ids.find(user)), eligibility, Ranking(top), user)
        assert [(row.mutuals, row.via) for row in rows] == [
            counted.get(row.candidate, (0, ())) for row in rows
        ]
        assert [row.rank for row in rows[:3]] == [1, 2, 3]


def test_long_ids_are_named_whole(model_for):
    user, mutual, candidate = (letter * 200 for letter in "uéc")
    live = LiveGraph(graph_of([("follow", user, mutual), ("follow", mutual, candidate)]))
    rules, ranker = Eligibility(live), LearnedRanker(live, model_for())
    [row] = ranker.suggest(rules.viewer(live.ids.find(user)), rules, RANKING, user)
    assert (row.candidate, row.via) == (candidate, (mutual,))


def test_a_stranger_gets_what_a_private_account_with_their_follows_gets(model_for):
    """Neither counts in anybody's degrees."""
    follows = ["2", "4", "10", "62"]
    live = LiveGraph(even_graph())
    apply(
        live, [Event("add", "private", "new"), *(Event("add", "follow", "new", other) for other in follows)]
    )
    ranker, eligibility = LearnedRanker(live, model_for()), Eligibility(live)
    stranger = eligibility.newcomer(map(live.ids.find, follows))
    rows = named(live.ids, *ranker.rank_one(stranger, eligibility, RANKING))
    assert rows == from_folded(live, model_for())["new"]
    assert len(rows) == RANKING.top
