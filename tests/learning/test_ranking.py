from math import sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fofgraph.base.progress import SILENT
from fofgraph.engines import mapreduce
from fofgraph.engines.learned.features import FEATURES
from fofgraph.engines.learned.index import build_index
from fofgraph.engines.learned.paths import PathSums
from fofgraph.engines.learned.ranker import rank_users
from fofgraph.engines.learned.shortlists import SHORTLIST, Rules, Shortlister, Viewers
from fofgraph.engines.learned.walks import BUDGETS
from fofgraph.evaluation.fitting import fit
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.ranking import NO_FILTERS, Ranking
from fofgraph.recommender.request import filters_of
from tests.support.communities import community_rows
from tests.support.graphs import filter_options, follows_in, graph_of, graph_rows

pytestmark = pytest.mark.slow

BUDGET = BUDGETS["same_follows"]


def ranked(graph, model, top=10, min_mutuals=None, filters=NO_FILTERS, **options):
    """Each user's rows of candidate, score and mutuals."""
    lists = {}
    for block in rank_users(graph, model, Ranking(top, "learned", min_mutuals, filters), **options):
        rows = list(
            zip(block.candidates.tolist(), block.scores.tolist(), block.mutuals.tolist(), strict=True)
        )
        lists |= {user: rows[block.offsets[i] : block.offsets[i + 1]] for i, user in enumerate(block.users)}
    return lists


def features_of(graph, user):
    """By candidate, then by feature."""
    rules = Eligibility(graph)
    viewers = Viewers.one(rules.viewer(graph.ids.find(user)))
    [size], [candidates], [table] = Shortlister()(build_index(graph), Rules.of(rules), viewers, graph.users)
    rows = table[:, :size].T.tolist()
    return {
        graph.ids[c]: dict(zip(FEATURES, row, strict=True)) for c, row in zip(candidates, rows, strict=False)
    }


@given(graph_rows(profiles=True), st.booleans(), st.sampled_from([None, 1, 2]), st.just({}) | filter_options)
def test_every_exclusion_and_filter_applies(model_for, rows, undirected, floor, options):
    graph, model, filters = graph_of(rows, undirected), model_for(undirected), filters_of(**options)
    whole, cut = (ranked(graph, model, top, floor, filters) for top in (None, 2))
    assert list(whole) == list(range(graph.users))
    rules, reference = (
        Eligibility(graph, filters),
        mapreduce.suggest(graph, graph.ids, Ranking(None, "common", floor, filters)),
    )
    for (user, suggestions), expected in zip(whole.items(), reference, strict=True):
        near = {graph.ids[candidate]: mutuals for candidate, _, mutuals in suggestions if mutuals or floor}
        assert near == {row.candidate: row.mutuals for row in expected}
        assert rules.allows(rules.viewer(user), np.array([row[0] for row in suggestions], int)).all()
        assert suggestions == sorted(suggestions, key=lambda row: (-row[1], row[0]))
        assert cut[user] == suggestions[:2]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ([("dismiss", "0", other) for other in map(str, range(2, 495))], {}),
        ([("avoid", "0", "crowd")], {}),
        ([], {"where": "group=few"}),
        ([("profile", "0", "group", "few")], {"same": "group"}),
        ([], {"exclude": list(map(str, range(2, 495)))}),
    ],
)
def test_they_apply_before_the_shortlist_is_cut(model_for, rows, options):
    """All candidates tie, so the few that are allowed would be the last to be shortlisted."""
    rows = [*rows, ("follow", "0", "1"), *(("follow", "1", str(other)) for other in range(2, 500))]
    rows += [("profile", str(other), "group", "crowd" if other < 495 else "few") for other in range(2, 500)]
    found = ranked(graph_of(rows), model_for(), filters=filters_of(**options), users=range(1))[0]
    assert [candidate for candidate, *_ in found] == [495, 496, 497, 498, 499]


def test_one_user_alone_and_any_number_of_threads_give_the_same_rows(model_for):
    graph, model = graph_of(community_rows(600, timed=True)), model_for(timed=True)
    everyone = ranked(graph, model, threads=1)
    assert list(everyone) == list(range(600))
    assert ranked(graph, model, threads=3) == everyone
    for user in (0, 165, 166, 599):
        assert ranked(graph, model, users=range(user, user + 1)) == {user: everyone[user]}


def test_the_rows_stay_the_same_when_the_stamp_starts_again(model_for, monkeypatch):
    """It runs out of 32 bits after some hundred thousand users."""
    graph, model = graph_of(community_rows(600)), model_for()
    expected, empty, made = ranked(graph, model, threads=1), PathSums.empty, []

    def nearly_used_up(*sizes):
        made.append(paths := empty(*sizes))
        paths.stamp[0] = 2**31 - 3 * len(paths.accounts)
        return paths

    monkeypatch.setattr(PathSums, "empty", nearly_used_up)
    assert ranked(graph, model, threads=1) == expected
    assert 0 < made[0].stamp[0] < 2**30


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
    found = features_of(graph_of(rows), "u").values()
    assert sum(row["mutuals_plain"] for row in found) == len(crowd)
    assert BUDGET / 2 < sum(row["same_follows_plain"] for row in found) <= BUDGET


def test_a_graph_without_follows_has_no_suggestions(model_for):
    assert ranked(graph_of([("user", "a"), ("user", "b")]), model_for()) == {0: [], 1: []}
