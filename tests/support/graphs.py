"""Small graphs for tests, written out or generated."""

import polars as pl
from hypothesis import strategies as st

from fofgraph.graph.build import build_graph
from fofgraph.graph.graph import PAIR_KINDS
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.scores import FORMULA_SCORES

# Each trips a shortcut: numbers as text, floats, nulls, UTF-16 order, quoting.
AWKWARD_IDS = [
    *("0", "2", "9", "10", "007", "7", str(2**53), str(2**53 + 1), str(10**20), "-1", "1e3", "٣"),
    *("NA", "null", "Al", "bo", "Zoë", "\uff5e", "😀", "a b", 'q"\\', "x,y", "=1+1", "@ana"),
]


def graph_of(rows, undirected=False, fold_case=False):
    """From rows like ("follow", a, b), ("follow", a, b, time) and ("hidden", a)."""
    tables = {}
    for kind in {row[0] for row in rows}:
        schema = {"source": pl.String}
        if kind in PAIR_KINDS:
            schema |= {"target": pl.String, "time": pl.Int64}
        cells = [(*row[1:], None)[: len(schema)] for row in rows if row[0] == kind]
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
    return rows | {(kind, ids[a]) for kind, flagged in graph.flags.items() for a in flagged.nonzero()[0]}


@st.composite
def graph_rows(draw, exclusions=True):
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
    return rows


rankings = st.builds(
    Ranking,
    top=st.sampled_from([1, 2, 3, 10, None]),
    score=st.sampled_from(FORMULA_SCORES),
    min_mutuals=st.sampled_from([None, None, 2]),
)
