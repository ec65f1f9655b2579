"""A follows graph with its exclusions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.ids import Ids
from fofgraph.graph.links import Links

Kind = Literal["follow", "block", "dismiss", "hidden", "private", "user"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PAIR_KINDS: tuple[Kind, ...] = ("follow", "block", "dismiss")
FLAG_KINDS: tuple[Kind, ...] = ("hidden", "private")

NO_TIME = np.iinfo(np.int64).min


@dataclass(frozen=True, eq=False, kw_only=True)
class Network:
    """All that ranking needs, over users numbered in id order. No link joins a user to themselves.

    It may be a part of a larger graph: `following` and `followers` are the counts in the whole.
    """

    follows: Links
    following: NDArray[np.int32]
    followers: NDArray[np.int32]
    blocks: Links
    dismissals: Links
    hidden: NDArray[np.bool_]
    private: NDArray[np.bool_]
    undirected: bool

    @property
    def users(self) -> int:
        return len(self.followers)

    @cached_property
    def blocked(self) -> Links:
        """Whom each user blocks or is blocked by."""
        return self.blocks.both_ways() if len(self.blocks) else self.blocks

    @cached_property
    def unsuggestable(self) -> NDArray[np.bool_]:
        """Who is suggested to nobody. Suggesting a private account would show who its friends are."""
        return self.hidden | self.private if self.undirected else self.hidden

    def counted_follows(self, user: int) -> NDArray[np.int32]:
        """The accounts that can be this user's mutuals."""
        followed = self.follows.of(user)
        return np.setdiff1d(followed[~self.private[followed]], self.blocked.of(user), assume_unique=True)

    def mutuals(self, user: int, candidate: int) -> NDArray[np.int32]:
        counted = self.counted_follows(user)
        return counted[self.follows.has(counted, np.full_like(counted, candidate))]


@dataclass(frozen=True, eq=False, kw_only=True)
class Graph(Network):
    """A whole graph. Everyone whom an exclusion names is a user, as in Neo4j."""

    ids: Ids
    times: NDArray[np.int64] | None  # beside `follows.targets`; NO_TIME where a follow has none
    fold_case: bool

    @classmethod
    def of(
        cls,
        ids: Ids,
        links: dict[Kind, Links],
        flags: dict[Kind, NDArray[np.bool_]],
        *,
        times: NDArray[np.int64] | None = None,
        undirected: bool = False,
        fold_case: bool = False,
    ) -> Graph:
        """A graph with the kinds given, and none of the others."""
        no_links, nobody = Links.none(len(ids)), np.zeros(len(ids), np.bool_)
        follows = links.get("follow", no_links)
        return cls(
            ids=ids,
            follows=follows,
            following=follows.out_degrees(),
            followers=follows.in_degrees(),
            times=None if times is None or (times == NO_TIME).all() else times,
            blocks=links.get("block", no_links),
            dismissals=links.get("dismiss", no_links),
            hidden=flags.get("hidden", nobody),
            private=flags.get("private", nobody),
            undirected=undirected,
            fold_case=fold_case,
        )

    def holding(
        self,
        ids: Ids,
        links: dict[Kind, Links],
        flags: dict[Kind, NDArray[np.bool_]],
        times: NDArray[np.int64] | None,
    ) -> Graph:
        """A graph with these settings and other contents."""
        return Graph.of(ids, links, flags, times=times, undirected=self.undirected, fold_case=self.fold_case)

    @property
    def links(self) -> dict[Kind, Links]:
        return {"follow": self.follows, "block": self.blocks, "dismiss": self.dismissals}

    @property
    def flags(self) -> dict[Kind, NDArray[np.bool_]]:
        return {"hidden": self.hidden, "private": self.private}

    def counts(self) -> dict[Kind, int]:
        links = {kind: len(pairs) for kind, pairs in self.links.items()}
        flags = {kind: int(np.count_nonzero(flagged)) for kind, flagged in self.flags.items()}
        return {"user": self.users, **links, **flags}
