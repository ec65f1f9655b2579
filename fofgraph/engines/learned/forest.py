"""Scores rows by LightGBM's trees, many rows at a time. LightGBM mispredicts a branch at most nodes.

Each node that a row fails rules out the leaves to its left, and the first leaf that remains is the row's
(the QuickScorer method). So no step depends on another, and they run as vectors.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fofgraph.base.compiling import at, entry_point
from fofgraph.engines.sparse.instructions import lowest_bit

MOST_LEAVES = 32  # a bit for each

_EVERY_LEAF = np.uint32(2**MOST_LEAVES - 1)
_ROWS_AT_ONCE = 512  # which stay in the processor's cache through all the trees


class Trees(NamedTuple):
    """Tree `t` has the nodes `starts[t]:starts[t + 1]`, and its leaves from left to right."""

    starts: NDArray[np.int64]
    features: NDArray[np.int64]
    thresholds: NDArray[np.float32]
    left_leaves: NDArray[np.uint32]
    values: NDArray[np.float64]  # by tree and leaf


class Forest:
    def __init__(self, text: str) -> None:
        """`text` is a binary classifier without categories or missing values, as LightGBM saves one."""
        header, *trees = (
            {key: values.split() for key, values in re.findall(r"(?m)^(\w+)=(.*)$", section)}
            for section in text.split("\nTree=")
        )
        self.feature_names = header["feature_names"]
        masks, values = zip(*map(_left_to_right, trees), strict=True)
        features = [int(feature) for tree in trees for feature in tree["split_feature"]]
        self._trees = Trees(
            np.cumsum([0, *map(len, masks)], dtype=np.int64),
            # `take` checks the bounds, which the kernel does not.
            np.arange(len(self.feature_names)).take(np.array(features, np.int64)),
            _rounded_down(np.array([float(value) for tree in trees for value in tree["threshold"]])),
            np.array([mask for tree in masks for mask in tree], np.uint32),
            np.array([leaves + [0.0] * (MOST_LEAVES - len(leaves)) for leaves in values]),
        )

    def scores(self, columns: Mapping[str, NDArray[Any]]) -> NDArray[np.float64]:
        table = np.stack([columns[name] for name in self.feature_names], dtype=np.float32)
        scores = np.zeros(table.shape[1])
        _score(self._trees, table, np.empty(_ROWS_AT_ONCE, np.uint32), scores)
        return scores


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


@entry_point
def _score(trees: Trees, table: NDArray[Any], open_leaves: NDArray[Any], scores: NDArray[Any]) -> None:
    for first in range(0, len(scores), _ROWS_AT_ONCE):
        rows = min(_ROWS_AT_ONCE, len(scores) - first)
        for tree in range(len(trees.values)):
            for row in range(rows):
                open_leaves[at(row)] = _EVERY_LEAF
            for node in range(trees.starts[tree], trees.starts[tree + 1]):
                column, threshold = table[trees.features[node]], trees.thresholds[node]
                others = np.uint32(~trees.left_leaves[node])
                for row in range(rows):
                    open_leaves[at(row)] &= others if column[at(first + row)] > threshold else _EVERY_LEAF
            for row in range(rows):
                scores[at(first + row)] += trees.values[tree, lowest_bit(open_leaves[at(row)])]
    for row in range(len(scores)):
        scores[row] = 1 / (1 + np.exp(-scores[row]))
