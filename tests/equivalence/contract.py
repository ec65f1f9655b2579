"""What every engine has to do. An engine joins with a subclass that has an `engine` fixture."""

import gzip
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fofgraph
from fofgraph.engines import mapreduce
from fofgraph.graph.graph import PAIR_KINDS
from fofgraph.graph.ids import id_order
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES
from fofgraph.recommender.request import filters_of
from tests.support.environment import ROOT, public_file
from tests.support.graphs import (
    AWKWARD_IDS,
    filtered_rankings,
    follows_in,
    graph_of,
    graph_rows,
    options_of,
    rankings,
    rows_in,
)


class Engine:
    """An engine on a store, asked through the public functions."""

    gives_via = True

    def __init__(self, name, store, empty):
        self.name, self.store, self._empty = name, store, empty

    def load(self, source):
        self._empty()
        fofgraph.load(self.store, source)

    def suggest(self, users, ranking):
        return [
            list(fofgraph.suggest(self.store, user, **options_of(ranking), engine=self.name))
            for user in users
        ]

    def counts(self, *users, **options):
        return [[(row[2], row[4]) for row in rows] for rows in self.suggest(users, Ranking(**options))]

    def check_against_reference(self, graph, ranking, users=None):
        users = users or list(graph.ids)
        expected = reference(graph, users, ranking)
        if not self.gives_via:
            expected = [[row[:5] for row in rows] for rows in expected]
        assert self.suggest(users, ranking) == expected


def reference(graph, users, ranking):
    return list(mapreduce.suggest(graph, users, ranking))


def sample(name, **options):
    return fofgraph.read(ROOT / "import" / name, **options)


def crowd(seed):
    """Enough users for ties at every cut, with a few hubs and every exclusion."""
    rng = random.Random(seed)
    users = [*AWKWARD_IDS, *map(str, range(100, 140))]
    rows = [("follow", rng.choice(users), users[int(len(users) * rng.random() ** 3)]) for _ in range(600)]
    rows += [(kind, *rng.choice(rows)[1:]) for kind in ("block", "block", "block")]
    rows += [(kind, *rng.sample(users, 2)) for kind in ("block", "dismiss") for _ in range(30)]
    return rows + [(kind, user) for kind in ("hidden", "private") for user in rng.sample(users, 4)]


def edited(rows, action, kind, users, undirected):
    """What an edit means, on a plain set of rows."""
    change = {(kind, *users)} | ({(kind, *users[::-1])} if undirected and kind == "follow" else set())
    if action == "add":
        users = users[:1] if kind == "avoid" else users
        return rows | change | {("user", user) for user in users}
    return (
        {row for row in rows if users[0] not in row[1 : 2 + (row[0] in PAIR_KINDS)]}
        if kind == "user"
        else rows - change
    )


@st.composite
def edits(draw, rows):
    """Mostly of things that are there, since an edit that changes nothing proves little."""
    action = draw(st.sampled_from(["add", "remove"]))
    if action == "remove" and draw(st.integers(0, 3)):
        kind, *users = draw(st.sampled_from(sorted(rows)))
        return action, kind, users
    kind = draw(st.sampled_from(["follow", "block", "dismiss", "hidden", "private"]))
    known = st.sampled_from([*sorted(row[1] for row in rows if row[0] == "user"), "5", "new"])
    size = 2 if kind in PAIR_KINDS else 1
    return action, kind, draw(st.lists(known, min_size=size, max_size=size, unique=True))


class Examples:
    """The part that is quick even where one run takes seconds."""

    def test_the_directed_example(self, engine):
        engine.load(sample("lists.txt"))
        assert engine.counts("A", "B", "C", "D") == [
            [("F", 3), ("G", 2)],
            [("M", 3), ("G", 2)],
            [("Q", 3), ("P", 2), ("Z", 2)],
            [("X", 3), ("Y", 3), ("P", 2), ("Z", 2)],
        ]

    def test_the_friendship_example(self, engine):
        engine.load(sample("friends.txt", undirected=True, case="fold"))
        assert engine.counts("kai", "pra", "tar", "jyo") == [[("pra", 4)], [("kai", 4)], [], []]

    def test_ties_go_to_numbers_by_value_then_text_by_code_point(self, engine):
        order = ["9", "10", str(2**53), str(2**53 + 1), "-1", "007", "Al", "bo", "\uff5e", "😀"]
        engine.load(graph_of([("follow", "me", "f"), *(("follow", "f", user) for user in reversed(order))]))
        assert engine.counts("me", top=9) == [[(user, 1) for user in order[:9]]]

    def test_every_exclusion_applies_before_the_cut(self, engine):
        lists = "me: a b shy foe \n a: me b 1 2 3 4 x y \n b: 1 2 3 4 y \n shy: x z \n foe: x z"
        rows = [("block", "me", "1"), ("block", "2", "me"), ("dismiss", "me", "3"), ("hidden", "4")]
        rows += [("private", "shy"), ("block", "foe", "me"), ("dismiss", "y", "me"), ("private", "x")]
        engine.load(graph_of(follows_in(lists) + rows))
        assert engine.counts("me", top=2) == [[("y", 2), ("x", 1)]]

    @pytest.mark.parametrize("score", FORMULA_SCORES)
    @pytest.mark.parametrize("undirected", [False, True])
    def test_a_crowd_gets_the_references_rows(self, engine, score, undirected):
        engine.load(graph := graph_of(crowd(seed=len(score)), undirected))
        engine.check_against_reference(graph, Ranking(5, score, 2 if undirected else None))

    def test_the_books_pairs(self, engine):
        engine.load(dataset := fofgraph.read(public_file("hadoop-in-practice-friends.txt"), undirected=True))
        users = list(dataset.graph.ids)
        found = zip(users, engine.counts(*users), strict=True)
        pairs = {f"{user}\t{other}\t{count}" for user, rows in found for other, count in rows if user < other}
        assert pairs == set(public_file("hadoop-in-practice-pairs.txt").read_text().splitlines())

    def test_filters_and_avoided_groups_apply_before_the_cut(self, engine):
        rows = follows_in("me: a b \n a: 1 2 3 4 5 6 7 \n b: 1 2 3 4 5")
        rows += [("profile", user, "lang", "de" if user == "2" else "en") for user in ("me", *"123567")]
        rows += [("profile", user, "age", 9 if user == "3" else 30) for user in "1234567"]
        rows += [("profile", "1", "group", "spam.example"), ("avoid", "me", "spam.example")]
        engine.load(graph_of(rows))
        filters = filters_of(where="age>=18", same="lang", exclude="5")
        assert engine.counts("me", top=1, filters=filters) == [[("6", 1)]]


class Contract(Examples):
    @given(rows=graph_rows(), undirected=st.booleans(), ranking=rankings)
    def test_generated_graphs_get_the_references_rows(self, engine, rows, undirected, ranking):
        engine.load(graph := graph_of(rows, undirected))
        engine.check_against_reference(graph, ranking)

    @given(rows=graph_rows(profiles=True), undirected=st.booleans(), ranking=filtered_rankings)
    def test_filters_and_avoided_groups_get_the_references_rows(self, engine, rows, undirected, ranking):
        engine.load(graph := graph_of(rows, undirected))
        engine.check_against_reference(graph, ranking)

    @given(rows=graph_rows(), undirected=st.booleans(), ranking=rankings, data=st.data())
    def test_edits_show_in_the_next_answer(self, engine, rows, undirected, ranking, data):
        engine.load(graph := graph_of(rows, undirected))
        rows = rows_in(graph)
        for _ in range(3):
            action, kind, users = data.draw(edits(rows))
            if action == "add":  # they may have been erased
                fofgraph.apply(engine.store, [("add", "user", user) for user in users])
            getattr(fofgraph, action)(engine.store, kind, *users, exact=True)
            rows = edited(rows, action, kind, users, undirected)
        assert rows_in(engine.store.graph()) == rows
        engine.check_against_reference(graph_of(rows, undirected), ranking)


class PublicGraphs:
    def test_livejournal_gets_the_published_answers(self, engine):
        engine.load(fofgraph.read(public_file("soc-LiveJournal1Adj.txt"), undirected=True))
        with gzip.open(public_file("soc-LiveJournal1Adj.top10.txt.gz"), "rt") as file:
            published = dict(line.rstrip("\r\n").partition("\t")[::2] for line in file)
        users = ["11", *random.Random(0).sample(sorted(published, key=id_order), 100)]
        found = [",".join(candidate for candidate, _ in rows) for rows in engine.counts(*users)]
        assert found == [published[user] for user in users]
        assert found[0] == "27552,7785,27573,27574,27589,27590,27600,27617,27620,27667"

    def test_200_twitter_users_get_the_references_rows(self, engine, twitter):
        graph, users, expected = twitter
        engine.load(graph)
        assert engine.suggest(users, Ranking()) == expected
