"""What `load` does to a store that already holds something."""

from collections import defaultdict
from collections.abc import Callable
from itertools import product

import numpy as np

from fofgraph.base.text import counted
from fofgraph.errors import StoreError
from fofgraph.graph.edits import exclusion_rows, follow_times, graph_from_rows, union
from fofgraph.graph.graph import Graph
from fofgraph.stores.snapshot.file import fingerprint


def graph_to_store(stored: Graph | None, incoming: Graph, *, replace: bool, location: str) -> Graph | None:
    """What the store is to hold, or None if it holds that already."""
    if stored is None or not stored.users:
        return incoming
    if replace or _only_exclusions(stored):
        target = with_exclusions_of(stored, incoming)
        return None if fingerprint(target) == fingerprint(stored) else target
    if _holds(stored, incoming):
        return None
    raise StoreError(
        f"There is a different graph ({counted(stored.users, 'user')}, "
        f"{counted(len(stored.follows), 'follow')}) in {location}; pass --replace to replace it, "
        "or use `fofgraph add follow --from FILE` to add to it."
    )


def with_exclusions_of(old: Graph, new: Graph) -> Graph:
    rows = list(exclusion_rows(old))
    if not rows:
        return new
    spellings = _spellings(old, new)
    carried = ((kind, spelled) for kind, users in rows for spelled in product(*map(spellings, users)))
    return union(new, graph_from_rows(carried))


def _spellings(old: Graph, new: Graph) -> Callable[[str], list[str]]:
    """The ids in `new` that an id in `old` stands for."""
    if new.fold_case:
        return lambda user: [user.lower()]
    unfolded = defaultdict(list)
    if old.fold_case:
        for user in new.ids:
            unfolded[user.lower()].append(user)
    return lambda user: unfolded.get(user, [user])


def _only_exclusions(graph: Graph) -> bool:
    if len(graph.follows):
        return False
    return len({user for _, users in exclusion_rows(graph) for user in users}) == graph.users


def _holds(stored: Graph, incoming: Graph) -> bool:
    """Whether `stored` is `incoming`, apart from exclusions and lone users that came since."""
    return (
        (stored.undirected, stored.fold_case) == (incoming.undirected, incoming.fold_case)
        and np.array_equal(follow_times(stored), follow_times(incoming))
        and (
            fingerprint(stored) == fingerprint(incoming)
            or union(stored, incoming).counts() == stored.counts()
        )
    )
