"""Pads short lists with the most followed accounts."""

from dataclasses import replace
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.graph import Graph, Network
from fofgraph.graph.ranking import VIA_SHOWN, Ranked, Suggestion

_most_followed: WeakKeyDictionary[Network, NDArray[np.int32]] = WeakKeyDictionary()


def _popular(network: Network, user: int, listed: list[int], top: int) -> list[int]:
    if (order := _most_followed.get(network)) is None:
        eligible = np.flatnonzero((network.followers > 0) & ~network.unsuggestable).astype(np.int32)
        order = _most_followed[network] = eligible[np.argsort(-network.followers[eligible], kind="stable")]
    barred = {user, *listed}
    for links in (network.follows, network.blocked, network.dismissals):
        barred.update(links.of(user).tolist())
    return [account for account in order[: top + len(barred)].tolist() if account not in barred][
        : top - len(listed)
    ]


def fill_suggestions(
    graph: Graph, user: int, rows: list[Suggestion], top: int, zero: float
) -> list[Suggestion]:
    """A filled row has the score `zero`. It has mutuals only if --min-mutuals had ruled it out."""
    ids, filled = graph.ids, list(rows)
    for account in _popular(graph, user, [ids.place(row.candidate) for row in rows], top):
        mutuals = graph.mutuals(user, account).tolist()
        via = tuple(ids[mutual] for mutual in mutuals[:VIA_SHOWN])
        filled.append(Suggestion(ids[user], len(filled) + 1, ids[account], zero, len(mutuals), via, True))
    return filled


def fill_block(network: Network, block: Ranked, top: int, has_floor: bool) -> Ranked:
    places, accounts, mutuals = [], [], []
    growth = np.zeros_like(block.offsets)
    for row, (start, end) in enumerate(pairwise(block.offsets.tolist())):
        if end - start < top:
            user = block.start + row
            extra = _popular(network, user, block.candidates[start:end].tolist(), top)
            growth[row + 1] = len(extra)
            places += [end] * len(extra)
            accounts += extra
            mutuals += [len(network.mutuals(user, account)) if has_floor else 0 for account in extra]
    at = np.array(places, np.int64)
    return replace(
        block,
        offsets=block.offsets + np.cumsum(growth),
        candidates=np.insert(block.candidates, at, accounts),
        scores=np.insert(block.scores, at, 0),
        mutuals=np.insert(block.mutuals, at, mutuals),
        filled=np.insert(np.zeros(len(block.candidates), np.bool_), at, True),
    )
