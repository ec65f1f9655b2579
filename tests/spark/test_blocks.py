"""How the work is cut up, and that the cut never changes the answer."""

import random

import numpy as np
import pytest
from polars.testing import assert_frame_equal

import fofgraph
from fofgraph.engines.spark import routing, suggest
from fofgraph.engines.spark.cluster import task_memory
from fofgraph.engines.spark.sizing import Band, Size, blocks_needed, capacity, entries_per_block
from fofgraph.errors import InputError, UsageError
from fofgraph.graph.ranking import Ranking
from tests.support.graphs import AWKWARD_IDS, follows_in, graph_of
from tests.support.spark import export_table, in_order, local_rows

USERS = [*AWKWARD_IDS, *(f"u{number}" for number in range(300))]
MEMORY = 100_000


@pytest.fixture(autouse=True)
def few_tasks(monkeypatch):
    monkeypatch.setattr(routing, "MAX_TASKS", 4)


def lopsided_rows():
    """Nearly everyone follows `star`. `bot` follows everyone, and `fan` follows `bot`."""
    pick = random.Random(1).choice
    rows = [("follow", user, pick(USERS)) for user in USERS * 4]
    rows += [("follow", user, "star") for user in USERS[5:]] + [("follow", "bot", user) for user in USERS[9:]]
    rows += follows_in("star: 2 10 Al\nfan: bot star u1 u2\nu3: fan")
    rows += [(kind, pick(USERS), pick(USERS)) for kind in ("block", "dismiss") * 40]
    rows += [("block", "u2", "fan"), ("block", "bot", "9"), ("dismiss", "fan", "7"), ("block", "u50", "bot")]
    return rows + [(kind, pick(USERS)) for kind in ("hidden", "private") * 10]


def on_spark(spark, rows, undirected=False):
    size = Size(links=len(rows) * (1 + undirected), users=len(USERS) + 3, id_bytes=4)
    return suggest.SparkGraph(export_table(spark, rows), size, undirected, flagged=True)


@pytest.mark.parametrize(
    ("ranking", "undirected"),
    [(Ranking(5), False), (Ranking(None, "jaccard"), False), (Ranking(3, "adamic-adar", 2), True)],
)
def test_users_too_large_for_a_block_get_the_same_rows(spark, ranking, undirected):
    rows = lopsided_rows()
    found = suggest.suggest_all(on_spark(spark, rows, undirected), ranking, memory=MEMORY * (1 + undirected))
    assert "row_number" in found._jdf.queryExecution().toString(), "nobody was sliced"
    assert_frame_equal(in_order(found.toArrow()), local_rows(graph_of(rows, undirected), ranking))


def test_no_task_gets_more_than_it_has_room_for(spark, monkeypatch):
    def count_entries(parts, *_):
        def count(records):
            entries = sum(targets.count(b"\xff") + 1 for targets in records["targets"].to_pylist())
            return type(records).from_pydict({"entries": [entries]})

        return parts.applyInArrow(count, "entries long")

    monkeypatch.setattr(suggest, "_ranked", count_entries)
    monkeypatch.setattr(suggest, "_merged", lambda rows, _: rows)
    graph = on_spark(spark, lopsided_rows())
    loads = [row.entries for row in suggest.suggest_all(graph, Ranking(), memory=MEMORY).collect()]
    assert max(loads) <= capacity(graph.size, MEMORY) < graph.size.links


def test_nothing_is_cached_broadcast_or_sampled(spark):
    found = fofgraph.suggest_all_on_spark(export_table(spark, lopsided_rows()), score="jaccard", blocks=4)
    plan = found._jdf.queryExecution().executedPlan().toString()
    assert "Exchange" in plan
    assert not any(word in plan for word in ("Broadcast", "InMemory", "rangepartitioning", "RoundRobin"))


def test_the_expected_load_is_what_a_random_cut_gives():
    random_ = np.random.default_rng(1)
    users, blocks = 2000, 50
    targets = (users * random_.random((users, 20)) ** 3).astype(int)
    home = random_.integers(blocks, size=users)
    lists_sent = sum(
        len(np.union1d(targets[home == block], np.flatnonzero(home == block))) for block in range(blocks)
    )
    bands = [Band(followers, 20) for followers in np.bincount(targets.ravel(), minlength=users)]
    assert entries_per_block(bands, blocks) * blocks == pytest.approx(lists_sent * 20, rel=0.02)


def test_more_memory_means_fewer_blocks():
    bands = [Band(followers=9, entries=1000)]
    # A block's share of the lists is 1 - (1 - 1/n)^10, and it may fill three quarters of its room.
    assert [blocks_needed(bands, 10_000, entries) for entries in (1400, 1000, 100)] == [1, 8, 129]


def test_a_task_may_use_half_of_its_share_of_the_heap(spark):
    heap = spark._jvm.java.lang.Runtime.getRuntime().maxMemory()
    assert task_memory(spark.sparkContext) == pytest.approx(heap / 2 / 2, rel=0.01)


def test_columns_are_found_by_name_and_numbers_are_ids(spark):
    follows = spark.sql("VALUES (2, 'x', 1.0D), (10, 'y', 2.0D), (9, 'z', 2.0D)").toDF(
        "followee", "a.b", "follower"
    )
    assert sorted(fofgraph.suggest_all_on_spark(follows).collect()) == [
        ("1", 1, "9", 1, 1),
        ("1", 2, "10", 1, 1),
    ]
    assert fofgraph.suggest_all_on_spark(follows, reverse=True).select("candidate").collect() == [("1",)] * 2


def test_no_follows_give_no_rows(spark):
    assert (
        fofgraph.suggest_all_on_spark(export_table(spark, [("block", "a", "b"), ("user", "c")])).count() == 0
    )


@pytest.mark.parametrize(
    ("values", "options", "error", "says"),
    [
        ("('a', 'b')", {"score": "learned"}, UsageError, "--score"),
        ("('a', 'b')", {"blocks": 0}, UsageError, "blocks"),
        ("('a', array('b'))", {}, InputError, "one id to a cell"),
        ("(1, 9007199254740994D)", {"skip_bad_rows": True}, InputError, "rounded"),
        ("('a', 'b'), ('b', NULL)", {}, InputError, "'b,' of the DataFrame: an id is missing"),
    ],
)
def test_refusals(spark, values, options, error, says):
    with pytest.raises(error, match=says):
        fofgraph.suggest_all_on_spark(spark.sql(f"VALUES {values}").toDF("source", "target"), **options)
