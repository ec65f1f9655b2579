"""A follows graph with its exclusions and profiles, which never changes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from fofgraph.graph.ids import NO_IDS, Ids
from fofgraph.graph.links import Links
from fofgraph.graph.profiles import Profiles

Kind = Literal["follow", "block", "dismiss", "avoid", "hidden", "private", "user", "profile"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PAIR_KINDS: tuple[Kind, ...] = ("follow", "block", "dismiss")  # between two users
FLAG_KINDS: tuple[Kind, ...] = ("hidden", "private")
TARGET_KINDS: tuple[Kind, ...] = (*PAIR_KINDS, "avoid")
EXCLUSION_KINDS: tuple[Kind, ...] = (*TARGET_KINDS[1:], *FLAG_KINDS)

NO_TIME = np.iinfo(np.int64).min


class Settings(NamedTuple):
    """What a store remembers of how it was loaded."""

    undirected: bool = False
    fold_case: bool = False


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
    profiles: Profiles
    undirected: bool

    @property
    def users(self) -> int:
        return len(self.followers)

    @cached_property
    def blockers(self) -> Links:
        """By whom each user is blocked."""
        return self.blocks.reversed() if len(self.blocks) else self.blocks


@dataclass(frozen=True, eq=False, kw_only=True)
class Graph(Network):
    """A whole graph. Everyone whom an exclusion names is a user, as in Neo4j."""

    ids: Ids
    times: NDArray[np.int64] | None  # beside `follows.targets`; NO_TIME where a follow has none
    fold_case: bool
    erased: frozenset[str] = frozenset()  # see erasure.py
    # The `sync_mark` of each exclusion that a sync brought and nobody added otherwise, ascending.
    synced: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))

    @classmethod
    def of(
        cls,
        ids: Ids,
        links: dict[Kind, Links],
        flags: dict[Kind, NDArray[np.bool_]],
        *,
        times: NDArray[np.int64] | None = None,
        profiles: Profiles | None = None,
        followers: NDArray[np.int32] | None = None,
        undirected: bool = False,
        fold_case: bool = False,
        **rest: Any,
    ) -> Graph:
        """A graph with the kinds given, and none of the others."""
        no_links, nobody = Links.none(len(ids)), np.zeros(len(ids), np.bool_)
        follows = links.get("follow", no_links)
        return cls(
            ids=ids,
            follows=follows,
            following=follows.out_degrees(),
            followers=follows.in_degrees() if followers is None else followers,
            times=None if times is None or times.max(initial=NO_TIME) == NO_TIME else times,
            blocks=links.get("block", no_links),
            dismissals=links.get("dismiss", no_links),
            hidden=flags.get("hidden", nobody),
            private=flags.get("private", nobody),
            profiles=profiles or Profiles.none(len(ids)),
            undirected=undirected,
            fold_case=fold_case,
            **rest,
        )

    @classmethod
    def empty(cls) -> Graph:
        return cls.of(NO_IDS, {}, {})

    def holding(
        self, ids: Ids, links: dict[Kind, Links], flags: dict[Kind, NDArray[np.bool_]], **contents: Any
    ) -> Graph:
        """A graph with other contents, and these settings, erasures and marks unless others are given."""
        kept: dict[str, Any] = {"erased": self.erased, "synced": self.synced, **self.settings._asdict()}
        return Graph.of(ids, links, flags, **kept | contents)

    @property
    def settings(self) -> Settings:
        return Settings(self.undirected, self.fold_case)

    @property
    def links(self) -> dict[Kind, Links]:
        return {"follow": self.follows, "block": self.blocks, "dismiss": self.dismissals}

    @property
    def flags(self) -> dict[Kind, NDArray[np.bool_]]:
        return {"hidden": self.hidden, "private": self.private}

    def follow_times(self) -> NDArray[np.int64]:
        return np.full(len(self.follows), NO_TIME) if self.times is None else self.times

    def counts(self) -> dict[Kind, int]:
        links = {kind: len(pairs) for kind, pairs in self.links.items()}
        flags = {kind: int(np.count_nonzero(flagged)) for kind, flagged in self.flags.items()}
        described = int(np.count_nonzero(self.profiles.described()))
        return {
            "user": self.users,
            **links,
            "avoid": len(self.profiles.avoids),
            **flags,
            "profile": described,
        }
