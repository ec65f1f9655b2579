"""Hides some follows, so that suggestions made from the rest can be checked against them."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from fofgraph.engines.learned.public import keep_follows
from fofgraph.errors import UsageError
from fofgraph.graph.graph import NO_TIME, Graph
from fofgraph.graph.links import Links, pack, pack_unordered
from fofgraph.graph.ranking import Ranking

SplitBy = Literal["time", "random"]

FEWEST_USERS = 10


@dataclass(frozen=True, kw_only=True)
class Method:
    """How to measure. `split=None` goes by time where it can; `users=None` tests everyone it can."""

    top: int = 10
    hide: float = 0.1
    split: SplitBy | None = None
    users: int | None = 5_000
    seed: int = 0

    def __post_init__(self) -> None:
        if Ranking(top=self.top).top is None:
            raise UsageError("Lists are measured at a fixed length; give --top a number.")
        if not 0 < self.hide <= 0.5:
            raise UsageError(f"--hide takes a share above 0 and up to 0.5, not {self.hide!r}.")
        if self.split not in (None, *get_args(SplitBy)):
            raise UsageError(f"--split takes time or random, not {self.split!r}.")
        if self.users is not None and self.users < FEWEST_USERS:
            raise UsageError(f"--users takes a number from {FEWEST_USERS}, or all, not {self.users!r}.")
        if self.seed < 0:
            raise UsageError(f"--seed takes a whole number from 0, not {self.seed!r}.")


@dataclass(frozen=True)
class Split:
    known: Graph
    hidden: Links  # only those that the exclusions allow to be suggested
    by: SplitBy


def shuffled(graph: Graph, random: np.random.Generator) -> Graph:
    """The graph with its ids dealt out anew. Ids often tell age or community, and they break ties."""
    numbers = random.permutation(graph.users).astype(np.int32)

    def renumbered(links: Links) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        return numbers[links.sources()], numbers[links.targets]

    return Graph.of(
        graph.ids,
        {kind: Links.from_pairs(*renumbered(links), graph.users) for kind, links in graph.links.items()},
        {kind: flagged[np.argsort(numbers)] for kind, flagged in graph.flags.items()},
        times=None if graph.times is None else graph.times[np.argsort(pack(*renumbered(graph.follows)))],
        undirected=graph.undirected,
    )


def newest_follows(graph: Graph, share: float) -> NDArray[np.bool_] | None:
    """About this share of the follows, all newer than the rest; None if the times allow no such cut."""
    if graph.times is None or np.mean(graph.times == NO_TIME) > 0.5:
        return None
    cut = np.quantile(graph.times, 1 - share, method="lower")
    # Follows made at the same time stay together, on whichever side comes nearer to the share.
    cuts = [newer for newer in (graph.times > cut, graph.times >= cut) if 0 < newer.mean() <= 0.5]
    return min(cuts, key=lambda newer: abs(newer.mean() - share), default=None)


def random_follows(graph: Graph, share: float, random: np.random.Generator) -> NDArray[np.bool_]:
    """Both directions of a pair go together: a follow left behind would give its return away."""
    pairs, pair = np.unique(
        pack_unordered(graph.follows.sources(), graph.follows.targets), return_inverse=True
    )
    return (random.permutation(len(pairs)) < round(share * len(pairs)))[pair]


def hide(graph: Graph, share: float, by: SplitBy, random: np.random.Generator) -> Split:
    """Hides the newest follows, or random ones if asked to or if the times allow no cut."""
    newest = newest_follows(graph, share) if by == "time" else None
    chosen = random_follows(graph, share, random) if newest is None else newest
    hidden = graph.follows.select(chosen)
    sources, targets = hidden.sources(), hidden.targets
    barred = graph.blocked.has(sources, targets) | graph.dismissals.has(sources, targets)
    findable = hidden.select(~barred & ~graph.unsuggestable[targets])
    return Split(keep_follows(graph, ~chosen), findable, "random" if newest is None else "time")
