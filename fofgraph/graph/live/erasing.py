"""What erasing users takes out of a live graph."""

from collections.abc import Iterable, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.graph import NO_TIME, PAIR_KINDS, Kind
from fofgraph.graph.links import Numbers
from fofgraph.graph.live import LiveGraph
from fofgraph.graph.live.delta import CHANGE, KIND_CODES, Delta

type Key = tuple[Kind, int, Any]  # the source's number, then the target's, a group, or the source's again


def remove_users(live: LiveGraph, delta: Delta, users: Set[int], planned: Iterable[Key]) -> list[Key]:
    """Makes `delta` forget what it had for these users, and remove all that the graph holds on them.

    Returns the exclusions that go with them: the graph's, and those among `planned`.
    """
    gone, known = np.zeros(live.users + len(delta.newcomers), np.bool_), [u for u in users if u < live.users]
    gone[list(users)] = True
    held = {kind: links.touching(gone) for kind, links in live.links.items()}
    for kind, flagged in live.flags.items():
        held[kind] = (np.array([user for user in known if flagged[user]], np.int32),) * 2
    avoids = [(u, live.profiles.texts[text]) for u in known for text in live.profiles.avoids.of(u).tolist()]

    others = delta.changes[~(gone[delta.changes["source"]] | gone[delta.changes["target"]])]
    removals = [_removals(kind, *pairs) for kind, pairs in held.items()]
    delta.changes = np.concatenate([others, *removals, _removals("user", *(np.flatnonzero(gone),) * 2)])
    delta.avoids = [each for each in delta.avoids if each[0] not in users] + [
        (*each, False) for each in avoids
    ]
    delta.values = [each for each in delta.values if each[0] not in users]
    delta.values += [(user, column, None) for user in known for column in live.profiles.of(user)]

    del held["follow"]
    return [
        *(
            (kind, *pair)
            for kind, (a, b) in held.items()
            for pair in zip(a.tolist(), b.tolist(), strict=True)
        ),
        *(("avoid", user, group) for user, group in avoids),
        *(key for key in planned if key[1] in users or (key[0] in PAIR_KINDS and key[2] in users)),
    ]


def _removals(kind: Kind, sources: Numbers, targets: Numbers) -> NDArray[np.void]:
    rows = np.zeros(len(sources), CHANGE)
    rows["kind"], rows["source"], rows["target"], rows["time"] = KIND_CODES[kind], sources, targets, NO_TIME
    return rows
