"""Chains of follows."""

import numpy as np

from fofgraph.graph.eligibility import Eligibility, Viewer
from fofgraph.graph.live import LiveGraph


def shortest_path(graph: LiveGraph, eligibility: Eligibility, viewer: Viewer, goal: int) -> list[int]:
    """The first shortest chain in id order that leads only through accounts that could be mutuals, or []."""
    closed = eligibility.silent.copy()
    closed[viewer.uncounted] = True
    parent = np.full(graph.users, -1, np.int32)
    parent[viewer.number] = viewer.number
    frontier = np.array([viewer.number], np.int32)
    while len(frontier) and parent[goal] < 0:
        lengths, reached = graph.follows.rows(frontier)
        new = parent[reached] < 0
        through = np.arange(len(frontier)).repeat(lengths)[new]
        accounts, first = np.unique(reached[new], return_index=True)
        parent[accounts] = frontier[through[first]]
        frontier = accounts[np.lexsort((graph.ids.positions(accounts), through[first]))]
        frontier = frontier[~closed[frontier]]
    if parent[goal] < 0:
        return []
    path = [goal]
    while path[-1] != viewer.number:
        path.append(int(parent[path[-1]]))
    return path[::-1]
