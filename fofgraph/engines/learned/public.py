"""The follows that the learned score may see."""

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.graph import Graph


def keep_follows(graph: Graph, keep: NDArray[np.bool_]) -> Graph:
    if keep.all():
        return graph
    return Graph.of(
        graph.ids,
        graph.links | {"follow": graph.follows.select(keep)},
        graph.flags,
        times=None if graph.times is None else graph.times[keep],
        undirected=graph.undirected,
    )


def public_part(graph: Graph) -> Graph:
    """Without private accounts' follows and, on friendships, the follows that mirror them."""
    if not graph.private.any():
        return graph
    secret = graph.private[graph.follows.sources()]
    if graph.undirected:
        secret |= graph.private[graph.follows.targets]
    return keep_follows(graph, ~secret)
