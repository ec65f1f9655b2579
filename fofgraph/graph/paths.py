"""Chains of follows."""

import numpy as np

from fofgraph.graph.graph import Network


def shortest_path(network: Network, user: int, goal: int) -> list[int]:
    """The first shortest chain in id order that leads through no private or blocked account, or []."""
    closed = network.private.copy()
    closed[network.blocked.of(user)] = True
    parent = np.full(network.users, -1, np.int32)
    parent[user] = user
    frontier = np.array([user], np.int32)
    while len(frontier) and parent[goal] < 0:
        starts = network.follows.offsets[frontier]
        lengths = network.follows.offsets[frontier + 1] - starts
        places = np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
        reached, through = network.follows.targets[places], np.repeat(frontier, lengths)
        new = parent[reached] < 0
        frontier, first = np.unique(reached[new], return_index=True)
        parent[frontier] = through[new][first]
        frontier = frontier[np.argsort(first)]
        frontier = frontier[~closed[frontier]]
    if parent[goal] < 0:
        return []
    path = [goal]
    while path[-1] != user:
        path.append(int(parent[path[-1]]))
    return path[::-1]
