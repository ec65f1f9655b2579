"""What events mean, on a plain set of rows like those of `rows_in`."""

from unicodedata import normalize

from hypothesis import strategies as st

from fofgraph.graph.graph import PAIR_KINDS
from tests.support.graphs import VALUES, graph_of


class Model:
    def __init__(self, rows=(), undirected=False, fold_case=False):
        self.rows, self.undirected, self.fold_case, self.erased = set(rows), undirected, fold_case, set()

    def id(self, given):
        user = normalize("NFC", given.strip(" \u200b"))
        return user.lower() if self.fold_case else user

    def users(self):
        return sorted(row[1] for row in self.rows if row[0] == "user")

    def graph(self):
        return graph_of(self.rows, self.undirected, self.fold_case)

    def apply(self, events):
        for event in events:
            self._apply(**event)

    def _apply(self, action, kind, source, target=None, profile=None):
        source, target = self.id(source), self.id(target) if kind in PAIR_KINDS else target
        users = {source, target} if kind in PAIR_KINDS else {source}
        if (action, kind) == ("remove", "user"):
            self.erased.add(source)
            self.rows = {row for row in self.rows if source not in row[1 : 2 + (row[0] in PAIR_KINDS)]}
            return
        self.erased -= users if kind == "user" else set()
        if users & self.erased:
            return
        rows = {(kind, source, target) if target else (kind, source)}
        rows |= {(kind, target, source)} if kind == "follow" and self.undirected else set()
        if kind == "profile":
            self.rows -= {
                row for row in self.rows if row[:2] == (kind, source) and row[2] in (profile or VALUES)
            }
            rows = {(kind, source, *cell) for cell in (profile or {}).items() if cell[1] is not None}
        elif kind in PAIR_KINDS and source == target:
            rows = set()
        self.rows = (
            self.rows | rows | {("user", user) for user in users} if action == "add" else self.rows - rows
        )


@st.composite
def events(draw, ids):
    """Mostly follows, since the rest only matter where there are paths."""
    kind = draw(
        st.sampled_from(
            [*["follow"] * 8, "block", "dismiss", "avoid", "hidden", "private", "user", "profile"]
        )
    )
    event = {
        "action": draw(st.sampled_from(["add", "add", "remove"])),
        "kind": kind,
        "source": draw(st.sampled_from(ids)),
    }
    if kind in (*PAIR_KINDS, "avoid"):
        event["target"] = draw(st.sampled_from(VALUES["group"] if kind == "avoid" else ids))
    if (event["action"], kind) == ("add", "profile"):
        columns = draw(st.lists(st.sampled_from(sorted(VALUES)), min_size=1, unique=True))
        event["profile"] = {column: draw(st.sampled_from([*VALUES[column], None])) for column in columns}
    return event
