"""Small graphs for tests, written out or generated."""

import json
from dataclasses import replace
from datetime import UTC, datetime

import polars as pl
from hypothesis import strategies as st

from fofgraph.graph.build import build_graph
from fofgraph.graph.graph import TARGET_KINDS
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES
from fofgraph.graph.values import plain
from fofgraph.recommender.request import filters_of

# Each trips a shortcut: numbers as text, floats, nulls, UTF-16 order, quoting.
AWKWARD_IDS = [
    *("0", "2", "9", "10", "007", "7", str(2**53), str(2**53 + 1), str(10**20), "-1", "1e3", "٣"),
    *("NA", "null", "Al", "bo", "Zoë", "\uff5e", "😀", "a b", 'q"\\', "x,y", "=1+1", "@ana"),
]


# Each column has text, so that any rule can be compared with it.
VALUES = {
    "group": ["a.example", "b.example", "7"],
    "name": ["Ana", "<b>", "ana"],
    "odd `one`": [
        "x",
        "10",
        2,
        10,
        2.5,
        True,
        False,
        datetime(2026, 1, 2, tzinfo=UTC),
        datetime(2026, 1, 2, 3, tzinfo=UTC),
    ],
}
RULES = [
    *(
        "group=a.example",
        "group != 7",
        "name<a",
        "odd `one`=10",
        "odd `one`>2",
        "odd `one`<=2.5",
        "odd `one`!=x",
    ),
    *("odd `one`=true", "odd `one`>2026-01-02", "odd `one`=2026-01-02", "name=' OR 1=1"),
]


def graph_of(rows, undirected=False, fold_case=False):
    """From rows like ("follow", a, b), ("follow", a, b, time), ("hidden", a) and ("profile", a, column, value)."""
    tables = {}
    for kind in {row[0] for row in rows}:
        schema = {"source": pl.String}
        if kind in TARGET_KINDS:
            schema |= {"target": pl.String, "time": pl.Int64}
        cells = [(*row[1:], None)[: len(schema)] for row in rows if row[0] == kind]
        if kind == "profile":
            schema["profile"] = pl.String
            cells = [(row[1], json.dumps({row[2]: plain(row[3])})) for row in rows if row[0] == kind]
        tables[kind] = pl.DataFrame(cells, schema=schema, orient="row")
    return build_graph(tables, undirected=undirected, fold_case=fold_case)[0]


def follows_in(lists):
    """Rows from lines like "a: b c"."""
    lines = (line.replace(":", " ").split() for line in lists.strip().splitlines())
    return [("follow", user, other) for user, *others in lines for other in others]


def rows_in(graph):
    """The set of rows that a graph holds, without times."""
    ids = list(graph.ids)
    rows = {("user", user) for user in ids}
    for kind, links in graph.links.items():
        rows |= {(kind, ids[a], ids[b]) for a, b in zip(links.sources(), links.targets, strict=True)}
    avoids, texts = graph.profiles.avoids, graph.profiles.texts
    rows |= {("avoid", ids[a], texts[b]) for a, b in zip(avoids.sources(), avoids.targets, strict=True)}
    rows |= {("profile", user, *cell) for a, user in enumerate(ids) for cell in graph.profiles.of(a).items()}
    return rows | {(kind, ids[a]) for kind, flagged in graph.flags.items() for a in flagged.nonzero()[0]}


@st.composite
def graph_rows(draw, exclusions=True, profiles=False):
    """Rows with returned follows, repeats, self-follows, hubs and ties."""
    users = draw(st.lists(st.sampled_from(AWKWARD_IDS), min_size=4, max_size=12, unique=True))
    user = st.sampled_from(users)
    pairs = draw(st.lists(st.tuples(user, user), min_size=len(users), max_size=40))
    pairs += [(b, a) for a, b in pairs[: draw(st.integers(0, 5))]]
    for hub in draw(st.lists(user, max_size=2)):
        pairs += [pair for other in users[::2] for pair in ((other, hub), (hub, draw(user)))]
    rows = [("follow", *pair) for pair in pairs]
    if exclusions:
        rows += draw(st.lists(st.tuples(st.sampled_from(["block", "dismiss"]), user, user), max_size=4))
        rows += draw(st.lists(st.tuples(st.sampled_from(["hidden", "private", "user"]), user), max_size=3))
        rows += draw(
            st.lists(st.tuples(st.just("avoid"), user, st.sampled_from(VALUES["group"])), max_size=4)
        )
    if profiles:
        # The first user has every column, so that no filter names an unknown one.
        for column, values in VALUES.items():
            chosen = {each: draw(st.sampled_from([*values, None])) for each in users} | {users[0]: values[0]}
            rows += [("profile", each, column, value) for each, value in chosen.items() if value is not None]
    return rows


rankings = st.builds(
    Ranking,
    top=st.sampled_from([1, 2, 3, 10, None]),
    score=st.sampled_from(FORMULA_SCORES),
    min_mutuals=st.sampled_from([None, None, 2]),
)

filter_options = st.fixed_dictionaries(
    {
        "where": st.lists(st.sampled_from(RULES), max_size=2),
        "same": st.lists(st.sampled_from(sorted(VALUES)), max_size=1),
        "exclude": st.lists(st.sampled_from(AWKWARD_IDS), max_size=3),
    }
)
filtered_rankings = st.builds(
    replace, rankings, filters=filter_options.map(lambda given: filters_of(**given))
)


def options_of(ranking):
    """The ranking as the arguments of the public functions."""
    where, same, exclude = (options := vars(ranking).copy()).pop("filters")
    return options | {"where": list(map(str, where)), "same": same, "exclude": exclude}
