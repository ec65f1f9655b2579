"""How the work is cut up, and that the cut never changes the answer. These need no JVM."""

import random
from collections import Counter

import numpy as np
import polars as pl
import pyarrow as pa
import pytest
from polars.testing import assert_frame_equal

from fofgraph.base.progress import Progress
from fofgraph.engines.spark import pieces, plan, slices
from fofgraph.engines.spark.cells import CELLS, cells_of
from fofgraph.engines.spark.cluster import Resources
from fofgraph.errors import UsageError
from fofgraph.graph.ranking import Ranking
from fofgraph.recommender.request import filters_of
from tests.support.graphs import AWKWARD_IDS, follows_in, graph_of
from tests.support.spark import Tasks, export_table, in_order, local_rows, through

pytestmark = pytest.mark.slow

USERS = [*AWKWARD_IDS, *(f"u{number}" for number in range(1000))]
TIGHT = Resources(memory=300_000, cores=2)


def lopsided(undirected=False):
    """Nearly everyone follows `star`. `bot` follows nearly everyone, and `fan` follows `bot`."""
    pick = random.Random(1).choice
    rows = [("follow", user, pick(USERS)) for user in USERS * 6]
    rows += [("follow", user, "star") for user in USERS[5:]] + [("follow", "bot", user) for user in USERS[9:]]
    rows += follows_in("star: 2 10 Al\nfan: bot star u1 u2\nu3: fan")
    rows += [(kind, pick(USERS), pick(USERS)) for kind in ("block", "dismiss") * 40]
    rows += [("block", "u2", "fan"), ("block", "bot", "9"), ("dismiss", "fan", "7"), ("block", "u50", "bot")]
    rows += [("profile", user, "group", pick("abc")) for user in ["fan", *USERS[::3]]] + [
        ("avoid", "bot", "a")
    ]
    return graph_of(rows + [(kind, pick(USERS)) for kind in ("hidden", "private") * 10], undirected)


class Notes(Progress):
    def __init__(self):
        self.said = []

    def note(self, message):
        self.said.append(message)


@pytest.mark.parametrize(
    ("ranking", "undirected"),
    [
        (Ranking(5), False),
        (Ranking(None, "jaccard", filters=filters_of(same="group")), False),
        (Ranking(3, "adamic-adar", 2), True),
    ],
)
def test_little_memory_gives_the_same_rows(ranking, undirected):
    graph = lopsided(undirected)
    tasks = Tasks(export_table(graph), ranking, TIGHT)
    assert len(tasks.job.plan.slices) > 1
    assert_frame_equal(in_order(tasks.rows()), local_rows(graph, ranking))


def test_a_celebrity_and_a_user_who_follows_everyone_stay_within_the_memory(monkeypatch):
    held, notes = [], Notes()

    def rank_users(network, *arguments, real=slices.rank_users, **options):
        held.append(network.follows.targets.nbytes + plan.SLICE_ACCOUNT * network.users)
        return real(network, *arguments, **options)

    monkeypatch.setattr(slices, "rank_users", rank_users)
    tasks = Tasks(export_table(lopsided()), Ranking(), TIGHT, notes)
    batches = tasks.routed()
    for stage in tasks.stages()[:2]:
        links = Counter()
        for piece in pieces.received(batches):
            links[piece.part] += len(piece.table) * (piece.topic == "follow")
        assert max(links.values()) * plan.BUCKET_LINK <= TIGHT.memory < links.total() * plan.BUCKET_LINK
        batches = through(batches, stage)
    through(batches, tasks.stages()[2])
    assert len(held) > len(tasks.job.plan.slices), "the users came in one batch"
    assert max(held) <= TIGHT.memory
    assert notes.said == []


def test_an_account_that_alone_is_too_large_is_noted():
    graph = graph_of([("follow", user, "star") for user in USERS[:200]] + follows_in("star: 2 10"))
    tasks = Tasks(export_table(graph), Ranking(), Resources(20_000, 1), notes := Notes())
    assert "never split" in notes.said[0]
    assert_frame_equal(in_order(tasks.rows()), local_rows(graph, Ranking()))


def test_too_many_slices_are_refused():
    follows = pa.table({"source": range(3000), "target": range(1, 3001)})
    with pytest.raises(UsageError, match="limit is 1,000; raise `task_memory`"):
        Tasks(follows, Ranking(), Resources(1000, 1))


def test_a_task_that_is_run_again_gives_the_same_numbers():
    """Even though its rows come in another order."""
    table, numbers = export_table(lopsided()), []
    for rows in (table, table.take(np.arange(len(table))[::-1])):
        tasks = Tasks(rows, Ranking(), TIGHT)
        sent = pieces.joined(pieces.received(through(tasks.routed(), tasks.stages()[0])))
        numbers.append(dict(sent["account"].select("id", "number").rows()))
    assert numbers[0] == numbers[1]
    assert len(set(numbers[0].values())) == len(numbers[0]) > 1000


def test_cells_are_the_same_everywhere_and_evenly_filled():
    assert cells_of(pl.Series(["a", "10", "Zoë", "a"])[:3]).tolist() == [8389, 12996, 5280]
    counts = np.bincount(cells_of(pl.int_range(100 * CELLS, eager=True).cast(pl.String)), minlength=CELLS)
    assert 50 < counts.min() <= counts.max() < 150


def test_runs_are_even_and_only_a_single_cell_is_over_the_limit():
    weights = np.zeros(CELLS, np.int64)
    weights[[1, 2, 3, 10, 11, 12, 13]] = 2, 2, 30, 2, 2, 2, 2
    assert plan.cut(weights, 10, 3).sums(weights) == [4, 30, 8]
    assert plan.cut(weights, 10, 4).sums(weights) == [4, 30, 4, 4]


@pytest.mark.parametrize(
    ("memory", "cores", "shape"), [(10**12, 1, (1, 1)), (10**12, 100, (10, 10)), (10**9, 2, (6, 1))]
)
def test_slices_follow_from_the_memory_and_groups_from_the_cores(memory, cores, shape):
    """A billion follows are 4 GB of integers."""
    users, links = np.full(CELLS, 100), np.full(CELLS, 10**9 // CELLS)
    made = plan.plan_for(
        plan.Totals(users, users, links, links, users * 9, users * 0), Ranking(), memory, cores
    )
    assert (len(made.slices), made.groups) == shape
    assert max(made.slices.heaviest, made.buckets.heaviest) <= memory
