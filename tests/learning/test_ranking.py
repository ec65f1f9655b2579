from math import sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fofgraph.base.progress import SILENT
from fofgraph.engines.learned import rank_learned
from fofgraph.engines.learned.features import features
from fofgraph.engines.learned.index import build_index
from fofgraph.engines.learned.shortlists import SHORTLIST, shortlists
from fofgraph.engines.learned.walks import BUDGET
from fofgraph.evaluation.fitting import fit
from fofgraph.graph.ranking import Ranking
from tests.support.communities import community_rows
from tests.support.graphs import follows_in, graph_of, graph_rows


def ranked(graph, model, top=10, min_mutuals=None, **options):
    """Each user's rows of candidate, score and mutuals."""
    lists = {}
    for block in rank_learned(graph, model, Ranking(top, "learned", min_mutuals), **options):
        rows = list(
            zip(block.candidates.tolist(), block.scores.tolist(), block.mutuals.tolist(), strict=True)
        )
        lists |= {user: rows[block.offsets[i] : block.offsets[i + 1]] for i, user in enumerate(block.users)}
    return lists


def features_of(graph, user):
    """By candidate, then by feature."""
    index = build_index(graph)
    lists = shortlists(index.network, np.array([graph.ids.find(user)]), graph.users)
    columns = features(lists, index).items()
    return {
        graph.ids[candidate]: {name: column.item(row) for name, column in columns}
        for row, candidate in enumerate(lists.candidates)
    }


@given(graph_rows(), st.booleans(), st.sampled_from([None, 1, 2]))
def test_every_exclusion_applies_before_the_cut(model_for, rows, undirected, floor):
    graph, model = graph_of(rows, undirected), model_for(undirected)
    whole, cut = ranked(graph, model, None, floor), ranked(graph, model, 2, floor)
    assert list(whole) == list(range(graph.users))
    for user, suggestions in whole.items():
        barred = {user, *graph.follows.of(user), *graph.blocked.of(user), *graph.dismissals.of(user)}
        allowed = set(np.flatnonzero(~graph.unsuggestable)) - barred
        mutuals = {candidate: len(graph.mutuals(user, candidate)) for candidate in allowed}
        listed = {candidate: count for candidate, _, count in suggestions}
        assert listed.items() <= {(c, count) for c, count in mutuals.items() if count >= (floor or 0)}
        assert listed.keys() >= {c for c, count in mutuals.items() if count >= (floor or 1)}
        assert suggestions == sorted(suggestions, key=lambda row: (-row[1], row[0]))
        assert cut[user] == suggestions[:2]


def test_one_user_alone_and_any_number_of_threads_give_the_same_rows(model_for):
    graph, model = graph_of(community_rows(600, timed=True)), model_for(timed=True)
    everyone = ranked(graph, model, threads=1)
    assert list(everyone) == list(range(600))
    assert ranked(graph, model, threads=3) == everyone
    for user in (0, 165, 166, 599):
        assert ranked(graph, model, users=range(user, user + 1)) == {user: everyone[user]}


def test_a_dismissal_moves_the_others_up_and_changes_no_score(model_for):
    rows = community_rows()
    before = ranked(graph_of(rows), model_for(), users=range(1))[0]
    after = ranked(graph_of([*rows, ("dismiss", "0", str(before[0][0]))]), model_for(), users=range(1))[0]
    assert after[:9] == before[1:]


def test_lists_can_be_longer_than_the_usual_shortlist(model_for):
    graph = graph_of([("follow", "0", "1"), *(("follow", "1", str(other)) for other in range(2, 502))])
    lengths = [len(ranked(graph, model_for(), top, users=range(1))[0]) for top in (SHORTLIST + 20, None)]
    assert lengths == [SHORTLIST + 20, 500]


@pytest.mark.parametrize("undirected", [False, True])
@pytest.mark.parametrize("timed", [False, True])
def test_whom_a_private_account_follows_changes_no_model_and_nobody_elses_rows(undirected, timed):
    rows = [row for row in community_rows(150, timed) if row[1] != "1" and not (undirected and row[2] == "1")]
    results = []
    for followed, time in ((range(2, 12), 5), (range(20, 140, 3), 10**6)):
        secrets = [("follow", "1", str(other), time if timed else None) for other in followed]
        graph = graph_of([*rows, *secrets, ("private", "1")], undirected)
        model = fit(graph, "time", 0, 1, SILENT)
        lists = ranked(graph, model)
        results.append((lists.pop(1), lists, model))
    assert results[0][1:] == results[1][1:]
    assert results[0][0] != results[1][0]


@pytest.mark.parametrize("block", [("block", "u", "b"), ("block", "b", "u")])
@pytest.mark.parametrize("undirected", [False, True])
def test_no_walk_passes_through_a_blocked_account(block, undirected):
    rows = follows_in("u: b f \n b: u f far \n f: b c \n far: b f2 \n near: f \n near2: b")
    found = features_of(graph_of([*rows, block], undirected), "u")
    walked = {
        candidate
        for candidate, columns in found.items()
        if any(value for name, value in columns.items() if name.endswith(("_plain", "_closest")))
    }
    assert walked == {"c", "near"}


def test_features_of_a_graph_small_enough_to_draw():
    found = features_of(graph_of(follows_in("u: f g \n f: c \n g: c d \n v: f g w \n fan: u c")), "u")
    assert (found["c"]["mutuals_plain"], found["d"]["mutuals_plain"]) == (2, 1)
    assert found["c"]["mutuals_shared"] == 1 / 1 + 1 / 2
    assert found["d"]["mutuals_shared_of_peak"] == pytest.approx((1 / 2) / (3 / 2))
    assert found["v"]["same_follows_plain"] == 2
    assert found["c"]["same_followers_plain"] == 1
    likeness_of_v = (1 / sqrt(2) + 1 / sqrt(2)) / sqrt(3 + 2)
    assert found["w"]["peers_plain"] == found["w"]["audience_closest"] == pytest.approx(likeness_of_v)


def test_hubs_are_thinned_but_mutuals_are_counted_in_full():
    crowd = [str(number) for number in range(3 * BUDGET)]
    rows = [("follow", "u", "star"), ("follow", "u", "bot")]
    rows += [("follow", fan, "star") for fan in crowd] + [("follow", "bot", other) for other in crowd]
    graph = graph_of(rows)
    lists = shortlists(build_index(graph).network, np.array([graph.ids.find("u")]), graph.users)
    columns = features(lists, build_index(graph))
    assert columns["mutuals_plain"].sum() == len(crowd)
    assert BUDGET / 2 < columns["same_follows_plain"].sum() <= BUDGET


def test_a_graph_without_follows_has_no_suggestions(model_for):
    assert ranked(graph_of([("user", "a"), ("user", "b")]), model_for()) == {0: [], 1: []}
