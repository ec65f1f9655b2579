import threading
from contextlib import contextmanager

import numpy as np
import pytest

from fofgraph.base.progress import Progress
from fofgraph.engines.sparse import bulk, rank_users
from fofgraph.errors import UsageError
from fofgraph.graph.ranking import Ranking
from tests.sparse.checker import expected_rows, hub_heavy, rows_of
from tests.support.graphs import follows_in, graph_of

GRAPH = hub_heavy(0)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(bulk, "BLOCK_WORK", 3000)


class Recorder(Progress):
    @contextmanager
    def step(self, description, total=None):
        self.total, self.done = total, []
        yield self.done.append


@pytest.mark.parametrize("threads", [1, 5])
def test_blocks_come_in_order_on_any_number_of_threads(small_blocks, monkeypatch, threads):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    blocks = list(rank_users(GRAPH, Ranking(), range(7, 390), threads=threads))
    assert len(blocks) > 20
    assert [user for block in blocks for user in block.users] == list(range(7, 390))
    assert rows_of(blocks) == expected_rows(GRAPH, Ranking(), range(7, 390))


@pytest.mark.parametrize("top", [None, 100, 2**31 - 1])
def test_a_block_passes_its_rows_only_by_its_last_user(monkeypatch, top):
    monkeypatch.setattr(bulk, "BLOCK_ROWS", 500)
    blocks = list(rank_users(GRAPH, Ranking(top)))
    assert max(block.offsets[-2] for block in blocks) < 500
    assert rows_of(blocks) == expected_rows(GRAPH, Ranking(top))


def test_progress_is_weighted_by_paths(small_blocks):
    progress = Recorder()
    blocks = list(rank_users(GRAPH, Ranking(), progress=progress))
    paths = [sum(GRAPH.following[GRAPH.follows.of(user)].sum() for user in block.users) for block in blocks]
    assert sum(progress.done) == progress.total
    assert progress.done == [
        n + bulk.WORK_PER_USER * len(b.users) for n, b in zip(paths, blocks, strict=True)
    ]


def test_closing_leaves_the_rest_unranked_and_no_thread_behind(small_blocks, monkeypatch):
    calls, rank, before = [], bulk._rank, set(threading.enumerate())
    monkeypatch.setattr(bulk, "_rank", lambda *arguments: calls.append(1) or rank(*arguments))
    blocks = rank_users(GRAPH, Ranking(), threads=2)
    next(blocks)
    blocks.close()
    assert 1 <= len(calls) <= 5
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(("score", "dtype"), [("common", np.int32), ("jaccard", np.float64)])
@pytest.mark.parametrize("rows", [[], follows_in("a: b")])
def test_no_suggestions_are_still_one_typed_block(rows, score, dtype):
    graph = graph_of(rows)
    [block] = rank_users(graph, Ranking(None, score))
    assert (block.users, len(block.scores), block.scores.dtype) == (range(graph.users), 0, dtype)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"users": range(401)}, "not a run"),
        ({"users": range(-1, 5)}, "not a run"),
        ({"users": range(0, 9, 2)}, "not a run"),
        ({"threads": 0}, "threads"),
        ({"ranking": Ranking(score="learned")}, "no score 'learned'"),
    ],
)
def test_wrong_arguments_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        next(rank_users(GRAPH, **{"ranking": Ranking()} | options))
