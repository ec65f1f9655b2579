import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import fofgraph
from fofgraph.graph.ids import Ids, id_order
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES
from tests.sparse.checker import hub_heavy, one_by_one
from tests.support.graphs import follows_in, graph_of


def test_the_common_score_is_an_int():
    [row] = one_by_one(graph_of(follows_in("a: b c\nb: d\nc: d")))(0, Ranking())
    assert (row.candidate, row.score, type(row.score), row.via) == ("d", 2, int, ("b", "c"))


def test_any_id_is_spelled_whole():
    strangers = ["a\0b", "line\nbreak", "x" * 4000, "ÿ", "😀"]
    graph = graph_of([("follow", "1", "\0"), *(("follow", "\0", stranger) for stranger in strangers)])
    rows = one_by_one(graph)(0, Ranking())
    assert [(row.candidate, row.via) for row in rows] == [(stranger, ("\0",)) for stranger in strangers]


def test_threads_share_one_suggester():
    graph = hub_heavy(0)
    users = graph.following.argsort()[-40:].tolist() * 10
    questions = [(user, Ranking(score=score)) for score in FORMULA_SCORES for user in users]
    alone, shared = one_by_one(graph), one_by_one(graph)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda question: shared(*question), questions))
    assert answers == [alone(*question) for question in questions]


def test_a_graph_that_is_let_go_takes_what_was_derived_with_it():
    dataset = fofgraph.read([("a", "b"), ("b", "c")])
    assert fofgraph.suggest(dataset, "a", fill="popular")[0].candidate == "c"
    alive = weakref.ref(dataset.graph)
    del dataset
    assert alive() is None


@pytest.mark.parametrize("users", [0, 1, 4096, 9001])
def test_ids_are_found_with_and_without_the_index(users):
    ordered = sorted((f"{'u' * (n % 4 == 0)}{n}" for n in range(2 * users + 1)), key=id_order)
    ids = Ids.of(ordered[1::2])
    assert [ids.place(user) for user in ordered] == [place // 2 for place in range(len(ordered))]
    assert [ids.find(user) for user in ordered] == [n // 2 if n % 2 else None for n in range(len(ordered))]
    assert ids.find_all(Ids.as_given(ordered[::-1])).tolist()[::-1] == [
        n // 2 if n % 2 else -1 for n in range(len(ordered))
    ]


@pytest.mark.parametrize("score", FORMULA_SCORES)
def test_the_screen_goes_on_until_enough_pass_and_keeps_newcomers_who_tie(score):
    strangers = [f"s{number:03}" for number in range(400)]
    rows = [("follow", "me", "f"), *(("follow", "f", user) for user in strangers)]
    with fofgraph.open_store() as store:
        fofgraph.load(store, graph_of(rows + [("hidden", user) for user in strangers[:150]]))
        # Now `f` is no hub, and the newcomers have the highest numbers and the lowest ids.
        fofgraph.apply(
            store, [("add", "follow", "f", "a"), ("add", "follow", "f", "b"), ("add", "hidden", "a")]
        )
        found = fofgraph.suggest(store, "me", top=3, score=score, engine="sparse")
    assert [row.candidate for row in found] == ["b", "s150", "s151"]
