"""Random events and questions against two workers agree with the reference."""

import random

import pytest

import fofgraph
from benchmarks.service_process import running_service
from fofgraph.engines import mapreduce
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES
from fofgraph.recommender.request import filters_of
from tests.service.client import client_of_each_worker
from tests.support.graphs import AWKWARD_IDS, graph_of

pytestmark = pytest.mark.slow

USERS, GROUPS = AWKWARD_IDS[::2], ["a.example", "b.example"]
KEEPER = ("profile", "keeper", "group", "c.example")  # so that the column never goes
KINDS = ["follow"] * 12 + ["profile"] * 3 + ["block", "dismiss", "avoid", "hidden", "private"]


def random_event(chance):
    kind = chance.choice(KINDS)
    adding = chance.random() < (0.7 if kind in ("follow", "profile") else 0.2)
    source, other = chance.sample(USERS, 2)
    event = {"action": "add" if adding else "remove", "kind": kind, "source": source}
    if kind == "profile":
        return event | ({"profile": {"group": chance.choice(GROUPS)}} if adding else {})
    target = chance.choice(GROUPS) if kind == "avoid" else other
    return event if kind in ("hidden", "private") else event | {"target": target}


def after(rows, event):
    """The graph as a set of rows, which shares no logic with the stores."""
    action, kind, source, *rest = event.values()
    if kind == "user":
        return rows | {(kind, source)} if action == "add" else {row for row in rows if source not in row[1:]}
    if kind == "profile":
        others = {row for row in rows if row[:2] != (kind, source)}
        return others | {(kind, source, "group", profile["group"]) for profile in rest}
    return rows | {(kind, source, *rest)} if action == "add" else rows - {(kind, source, *rest)}


def check(client, rows, chance):
    user, top, offset = chance.choice(USERS), chance.randint(1, 6), chance.choice([0, 0, 1])
    options = {"score": chance.choice(FORMULA_SCORES), "min_mutuals": chance.choice([1, 1, 1, 2])}
    filters = chance.choice(
        [{}, {}, {}, {"where": "group != b.example"}, {"same": "group"}, {"exclude": chance.sample(USERS, 2)}]
    )
    answer = client.rows(user=user, top=top, offset=offset, **options, **filters)
    ranking = Ranking(top + offset, **options, filters=filters_of(**filters))
    [expected] = mapreduce.suggest(graph_of(rows), [user], ranking)
    assert [tuple(row.values()) for row in answer] == [(*row[:5], list(row.via)) for row in expected[offset:]]
    return len(answer)


@pytest.mark.parametrize("store", ["snapshot", "2026.08"], indirect=True)
def test_every_edit_is_in_every_workers_next_answer(store, home):
    chance, compared = random.Random(20), 0
    follows = [tuple(chance.sample(USERS[:8], 2)) for _ in range(25)]
    fofgraph.load(store, follows)
    rows = {KEEPER, *(("follow", *pair) for pair in follows), *(("user", user) for user in USERS)}
    with running_service(home, "--workers", 2) as service, client_of_each_worker(service) as clients:
        keeper = {"action": "add", "kind": "profile", "source": "keeper", "profile": {"group": KEEPER[-1]}}
        clients[0].edit(keeper, *({"action": "add", "kind": "user", "source": user} for user in USERS))
        for step in range(120):
            batches = [[random_event(chance) for _ in range(chance.randint(1, 5))]]
            if step % 30 == 15:
                user = chance.choice(USERS)
                batches += [
                    [{"action": action, "kind": "user", "source": user}] for action in ("remove", "add")
                ]
            for batch in batches:
                if editor := chance.choice([*clients, None]):
                    editor.edit(*batch)
                else:
                    fofgraph.apply(store, batch)
                for event in batch:
                    rows = after(rows, event)
            compared += sum(check(client, rows, chance) for client in clients)
    assert compared > 200
