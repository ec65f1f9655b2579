"""The many things that can be asked for suggestions."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any

lazy from neo4j import Driver

from fofgraph import readers
from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import UsageError
from fofgraph.graph.graph import Graph
from fofgraph.graph.live import LiveGraph
from fofgraph.readers import Dataset
from fofgraph.readers.options import Reading
from fofgraph.recommender import Recommender
from fofgraph.recommender.derived import Models
from fofgraph.stores.home import Home
from fofgraph.stores.opening import open_store
from fofgraph.stores.store import Store
lazy from fofgraph.stores.replacing import without_erased

# A Store, a Dataset, a Neo4j driver, or whatever `read` takes: paths, graphs, tables and matrices.
type Source = Any


@dataclass(frozen=True, kw_only=True)
class OwnedDataset(Dataset):
    """What `read` gives, which keeps what is derived from its graph between questions."""

    @cached_property
    def recommender(self) -> Recommender:
        return _owner_of(self.graph)


def _owner_of(graph: Graph) -> Recommender:
    graph = without_erased(graph, frozenset())[0] if graph.erased else graph
    return Recommender(LiveGraph(graph), Models(Home.default().model))


def read(data: Any, *, progress: Progress = SILENT, **options: Any) -> OwnedDataset:
    """Reads paths, a database, a NetworkX graph, a pandas, Polars or Arrow table, a SciPy matrix or pairs.

    The options are the command line's reading options, such as `undirected=True` and `case="fold"`.
    Every other function takes the result as its source.
    """
    return OwnedDataset(**vars(readers.read(data, Reading(**options), progress)))


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` that imports nothing: no object can be of a class whose module was never imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def opened_source(source: Source, progress: Progress = SILENT) -> Store | Recommender:
    """Reads the source if it is a file or table, so that it can be asked more than once."""
    if isinstance(source, OwnedDataset):
        return source.recommender
    if isinstance(source, (Store, Recommender)):
        return source
    if isinstance(source, Dataset | Graph):
        return _owner_of(source if isinstance(source, Graph) else source.graph)
    if is_instance(source, "neo4j", "Driver"):
        return open_store(driver=source, progress=progress)
    return read(source, progress=progress).recommender


def graph_from(source: Source, progress: Progress = SILENT) -> Graph:
    return source if isinstance(source, Graph) else opened_source(source, progress).graph()


def as_store(store: Store | Driver) -> Store:
    if isinstance(store, Store):
        return store
    if is_instance(store, "neo4j", "Driver"):
        return open_store(driver=store)
    raise UsageError(
        "Only a store can be changed; pass what `open_store` returns, or a Neo4j driver.", code="not_a_store"
    )
