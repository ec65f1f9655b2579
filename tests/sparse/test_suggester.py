import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from fofgraph.engines.sparse import Suggester
from fofgraph.errors import UsageError
from fofgraph.graph.ids import Ids, id_order
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES
from tests.sparse.checker import hub_heavy
from tests.support.graphs import follows_in, graph_of


def test_the_common_score_is_an_int():
    [row] = Suggester(graph_of(follows_in("a: b c\nb: d\nc: d"))).suggest(0, Ranking())
    assert (row.candidate, row.score, type(row.score), row.via) == ("d", 2, int, ("b", "c"))


def test_any_id_is_spelled_whole():
    strangers = ["a\0b", "line\nbreak", "x" * 4000, "ÿ", "😀"]
    graph = graph_of([("follow", "1", "\0"), *(("follow", "\0", stranger) for stranger in strangers)])
    rows = Suggester(graph).suggest(0, Ranking())
    assert [(row.candidate, row.via) for row in rows] == [(stranger, ("\0",)) for stranger in strangers]


def test_threads_share_one_suggester():
    graph = hub_heavy(0)
    users = graph.following.argsort()[-40:].tolist() * 10
    questions = [(user, Ranking(score=score)) for score in FORMULA_SCORES for user in users]
    alone, shared = Suggester(graph), Suggester(graph)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda question: shared.suggest(*question), questions))
    assert answers == [alone.suggest(*question) for question in questions]


def test_it_does_not_keep_the_graph_alive():
    graph = graph_of(follows_in("a: b\nb: c"))
    suggester, alive = Suggester(graph), weakref.ref(graph)
    before = suggester.suggest(0, Ranking())
    del graph
    assert alive() is None
    assert suggester.suggest(0, Ranking()) == before != []


@pytest.mark.parametrize("user", [-1, 2])
def test_a_number_that_is_nobodys_is_refused(user):
    with pytest.raises(UsageError, match="no user number"):
        Suggester(graph_of(follows_in("a: b"))).suggest(user, Ranking())


@pytest.mark.parametrize("users", [0, 1, 4096, 9001])
def test_ids_are_found_between_signposts(users):
    ordered = sorted((f"{'u' * (n % 4 == 0)}{n}" for n in range(2 * users + 1)), key=id_order)
    ids = Ids.of(ordered[1::2])
    assert [ids.place(user) for user in ordered] == [place // 2 for place in range(len(ordered))]
    assert [ids.find(user) for user in ordered] == [n // 2 if n % 2 else None for n in range(len(ordered))]
