import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fofgraph.evaluation.splits import hold_out, shuffled
from tests.support.communities import community_rows
from tests.support.graphs import graph_of, graph_rows


def pairs(links):
    return set(zip(links.sources().tolist(), links.targets.tolist(), strict=True))


def seeded(seed=0):
    return np.random.default_rng(seed)


def star(times):
    """User 0 follows users 1, 2, 3... at these times."""
    return graph_of([("follow", "0", str(number), time) for number, time in enumerate(times, 1)])


@given(graph_rows(exclusions=False), st.booleans())
def test_a_random_split_holds_out_both_directions_of_a_pair_together(rows, undirected):
    graph = graph_of(rows, undirected)
    split = hold_out(graph, 0.3, "random", seeded())
    known, held_out = pairs(split.known.follows), pairs(split.held_out)
    assert known | held_out == pairs(graph.follows)
    assert not {frozenset(pair) for pair in known} & {frozenset(pair) for pair in held_out}
    assert split.known.followers.sum() == split.known.following.sum() == len(known)


def test_the_seed_chooses_the_share_that_is_held_out():
    graph = star([None] * 50)
    first, again, other = (pairs(hold_out(graph, 0.2, "time", seeded(seed)).held_out) for seed in (1, 1, 2))
    assert first == again != other
    assert len(first) == 10


@pytest.mark.parametrize(
    ("times", "held_out"),
    [
        ([5, 9, 1, 2, 3, 4, 8, 6, 7, 0], {2, 7}),
        ([1, 1, 1, 1, 1, 1, 1, 2, 2, 2], {8, 9, 10}),
        ([None, None, 1, 2, 3, 4, 5, 6, 7, 8], {9, 10}),
    ],
)
def test_a_split_by_time_holds_out_the_newest_and_keeps_equal_times_together(times, held_out):
    split = hold_out(star(times), 0.2, "time", seeded())
    assert (split.by, set(split.held_out.targets.tolist())) == ("time", held_out)


@pytest.mark.parametrize("times", [[7] * 10, [None] * 8 + [1, 2], [1] + [2] * 9])
def test_times_that_allow_no_cut_give_a_random_split(times):
    assert hold_out(star(times), 0.2, "time", seeded()).by == "random"


def test_follows_that_may_not_be_suggested_are_not_looked_for():
    rows = [("follow", "0", str(number), number) for number in range(1, 11)]
    rows += [("block", "7", "0"), ("dismiss", "0", "8"), ("hidden", "9")]
    rows += [
        ("avoid", "0", "far"),
        ("profile", "11", "group", "far"),
        ("follow", "0", "11", 11),
        ("follow", "0", "12", 0),
    ]
    split = hold_out(graph_of(rows), 0.5, "time", seeded())
    assert split.known.follows.targets.tolist() == [1, 2, 3, 4, 5, 12]
    assert split.held_out.targets.tolist() == [6, 10]


def test_shuffling_moves_times_and_exclusions_with_their_users():
    graph = graph_of(
        [*community_rows(60, timed=True), ("block", "3", "4"), ("hidden", "5"), ("private", "6")]
    )
    mixed = shuffled(graph, seeded())
    before, after = np.argsort(graph.times), np.argsort(mixed.times)
    moves = set(zip(graph.follows.sources()[before], mixed.follows.sources()[after], strict=True))
    moves |= set(zip(graph.follows.targets[before], mixed.follows.targets[after], strict=True))
    new = dict(moves)
    assert len(moves) == 60
    assert sum(old == number for old, number in moves) < 5
    assert pairs(mixed.blocks) == {(new[3], new[4])}
    assert (np.flatnonzero(mixed.hidden).item(), np.flatnonzero(mixed.private).item()) == (new[5], new[6])
