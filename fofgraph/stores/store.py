"""What every store does."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Self

from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError
from fofgraph.graph.edits import Edit
from fofgraph.graph.graph import Graph
from fofgraph.graph.ids import Ids
from fofgraph.stores.home import Home


class Settings(NamedTuple):
    """What a store remembers of how it was loaded."""

    undirected: bool = False
    fold_case: bool = False

    def check_still(self, now: Settings) -> None:
        if self != now:
            raise StoreError("The store was loaded anew with other settings in the meantime; try again.")


@dataclass(frozen=True)
class Edited:
    changed: int  # a friendship counts as its two follows
    unknown: Ids  # those that the edit names and the store did not have
    leftovers: tuple[str, ...] = ()  # sentences on what is left of removed users


class Store(ABC):
    """Where a graph is kept. Get one from `open_store`; threads may share it."""

    kind: str  # "snapshot" or "neo4j"

    def __init__(self, home: Home, progress: Progress) -> None:
        self.home = home
        self.progress = progress

    @property
    @abstractmethod
    def location(self) -> str:
        """Where it is, in words."""

    @abstractmethod
    def graph(self) -> Graph:
        """Its contents now."""

    @abstractmethod
    def settings(self) -> Settings: ...

    @abstractmethod
    def load(self, graph: Graph, *, replace: bool) -> bool:
        """Stores a whole graph, and says whether that changed anything."""

    @abstractmethod
    def edit(self, edit: Edit, made_for: Settings) -> Edited:
        """`made_for` is what `settings` gave when the edit's ids were read."""

    def close(self) -> None:  # noqa: B027
        """Lets go of any connection."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<fofgraph store: {self.location}>"
