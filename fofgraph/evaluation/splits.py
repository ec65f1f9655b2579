"""Holds some follows out, so that suggestions made from the rest can be checked against them."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from fofgraph.errors import Option, UsageError
from fofgraph.graph.eligibility import Eligibility
from fofgraph.graph.graph import NO_TIME, Graph
from fofgraph.graph.links import Links, pack, pack_unordered
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.values import GROUP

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
        checks = {
            "top": (Ranking(top=self.top).top is not None, "a number, as lists are measured at one length"),
            "hide": (0 < self.hide <= 0.5, "a share above 0 and up to 0.5"),
            "split": (self.split in (None, *get_args(SplitBy)), "time or random"),
            "users": (
                self.users is None or self.users >= FEWEST_USERS,
                f"a number from {FEWEST_USERS}, or all",
            ),
            "seed": (self.seed >= 0, "a whole number from 0"),
        }
        for name, (valid, allowed) in checks.items():
            if not valid:
                value = getattr(self, name)
                raise UsageError(
                    t"{Option(name)} takes {allowed}, not {value!r}.",
                    code="bad_option",
                    option=name,
                    value=value,
                )


@dataclass(frozen=True)
class Split:
    known: Graph
    held_out: Links  # only those that the exclusions allow to be suggested
    by: SplitBy


def shuffled(graph: Graph, random: np.random.Generator) -> Graph:
    """The graph with its users renumbered at random, since ids break ties and often tell age or community."""
    numbers = random.permutation(graph.users).astype(np.int32)

    def renumbered(links: Links) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        return numbers[links.sources()], numbers[links.targets]

    return Graph.of(
        graph.ids,
        {kind: Links.from_pairs(*renumbered(links), graph.users) for kind, links in graph.links.items()},
        {kind: flagged[np.argsort(numbers)] for kind, flagged in graph.flags.items()},
        times=None if graph.times is None else graph.times[np.argsort(pack(*renumbered(graph.follows)))],
        profiles=graph.profiles.renumbered(numbers, graph.users),
        undirected=graph.undirected,
    )


def keep_follows(graph: Graph, keep: NDArray[np.bool_]) -> Graph:
    links, times = graph.links, graph.times
    links["follow"] = graph.follows.select(keep)
    return graph.holding(
        graph.ids, links, graph.flags, times=None if times is None else times[keep], profiles=graph.profiles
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


def _suggestable(graph: Graph, follows: Links) -> Links:
    eligibility, sources, targets = Eligibility(graph), follows.sources(), follows.targets
    uncounted, barred, avoided = eligibility.lists()
    excluded = (
        uncounted.has(sources, targets) | barred.has(sources, targets) | eligibility.unsuggestable[targets]
    )
    return follows.select(~(excluded | avoided.has(sources, graph.profiles.column(GROUP, targets)[1])))


def hold_out(graph: Graph, share: float, by: SplitBy, random: np.random.Generator) -> Split:
    """Holds out the newest follows, or random ones if asked to or if the times allow no cut."""
    newest = newest_follows(graph, share) if by == "time" else None
    chosen = random_follows(graph, share, random) if newest is None else newest
    findable = _suggestable(graph, graph.follows.select(chosen))
    return Split(keep_follows(graph, ~chosen), findable, "random" if newest is None else "time")
