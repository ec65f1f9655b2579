"""Scores rows by LightGBM's trees, many rows at a time. LightGBM itself mispredicts a branch at most nodes.

Each node that a row fails rules out the leaves to its left, and the first leaf that remains is the row's
(the QuickScorer method). So no step depends on another, and they run as vectors.
"""

import re
from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point, inlined, same_types
from fofgraph.engines.sparse.instructions import lowest_bit, on_stack

MOST_LEAVES = 32  # a bit for each

ROWS_AT_ONCE = 64  # whose open leaves fit in the processor's registers

_NO_LEAF = np.uint32(0)


class Trees(NamedTuple):
    """Tree `t` has the nodes `starts[t]:starts[t + 1]`, and its leaves from left to right."""

    starts: NDArray[np.int64]
    features: NDArray[np.int64]
    thresholds: NDArray[np.float32]
    left_leaves: NDArray[np.uint32]
    values: NDArray[np.float64]  # by tree and leaf


class Forest:
    def __init__(self, text: str, names: Sequence[str]) -> None:
        """`text` is a model without categories or missing values, as LightGBM saves one.

        `names` are the features of the tables that it will score, among them all that the model knows.
        """
        header, *trees = (
            {key: values.split() for key, values in re.findall(r"(?m)^(\w+)=(.*)$", section)}
            for section in text.split("\nTree=")
        )
        masks, values = zip(*map(_left_to_right, trees), strict=True)
        known = [names.index(name) for name in header["feature_names"]]
        features = [known[int(feature)] for tree in trees for feature in tree["split_feature"]]
        self._trees = Trees(
            np.cumsum([0, *map(len, masks)], dtype=np.int64),
            np.array(features, np.int64),
            _rounded_down(np.array([float(value) for tree in trees for value in tree["threshold"]])),
            np.array([mask for tree in masks for mask in tree], np.uint32),
            np.array([leaves + [0.0] * (MOST_LEAVES - len(leaves)) for leaves in values]),
        )

    def scores(self, table: NDArray[np.float32], sizes: NDArray[np.int64]) -> NDArray[np.float64]:
        """By user and row, from an `empty_table` that has been filled. Rows past a user's size score 0."""
        scores = np.zeros(table.shape[::2])
        _score(self._trees, table, sizes, scores)
        return scores


def empty_table(users: int, features: int, rows: int) -> NDArray[np.float32]:
    """With room for at least so many rows. It starts on a cache line, so that no vector spans two."""
    shape = users, features, -(-rows // ROWS_AT_ONCE) * ROWS_AT_ONCE
    room = np.empty(prod(shape) * 4 + 64, np.uint8)
    return np.ndarray(shape, np.float32, room, -room.ctypes.data % 64)


def _left_to_right(tree: dict[str, list[str]]) -> tuple[list[int], list[float]]:
    """The bits of the leaves under each node's left child, and the leaves' values."""
    masks, values = [0] * len(tree["left_child"]), []

    def leaves_under(node: int) -> int:
        if node < 0:
            values.append(float(tree["leaf_value"][~node]))
            return 1 << len(values) - 1
        masks[node] = leaves_under(int(tree["left_child"][node]))
        return masks[node] | leaves_under(int(tree["right_child"][node]))

    leaves_under(0 if masks else ~0)
    return masks, values


def _rounded_down(thresholds: NDArray[np.float64]) -> NDArray[np.float32]:
    """So that a float32 is above the result just when it is above the threshold."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)


@inlined
def _add_leaves(trees: Trees, table: NDArray[Any], first: int, scores: NDArray[Any]) -> None:
    ruled_out = on_stack(ROWS_AT_ONCE, np.uint32)
    for tree in range(len(trees.values)):
        for row in range(ROWS_AT_ONCE):
            ruled_out[row] = _NO_LEAF
        for node in range(trees.starts[tree], trees.starts[tree + 1]):
            column, threshold = table[at(trees.features[at(node)])], trees.thresholds[at(node)]
            left = trees.left_leaves[at(node)]
            for row in range(ROWS_AT_ONCE):
                ruled_out[row] |= left if column[at(first + row)] > threshold else _NO_LEAF
        for row in range(len(scores)):
            scores[at(row)] += trees.values[tree, lowest_bit(np.uint32(~ruled_out[row]))]


@same_types
@entry_point
def _score(trees: Trees, table: NDArray[Any], sizes: NDArray[Any], scores: NDArray[Any]) -> None:
    for user, size in enumerate(sizes):
        for first in range(0, size, ROWS_AT_ONCE):
            _add_leaves(trees, table[user], first, scores[user, first : min(first + ROWS_AT_ONCE, size)])
        for row in range(size):
            scores[user, row] = 1 / (1 + np.exp(-scores[user, row]))
