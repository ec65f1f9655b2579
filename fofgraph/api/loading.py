"""Getting graphs in and out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from fofgraph import readers
from fofgraph.api.sources import Source, graph_from, opened_source
from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import UsageError
from fofgraph.output.destination import DATA_FORMATS, Destination, choose_format, opened
from fofgraph.readers import Dataset
from fofgraph.readers.options import Reading
from fofgraph.stores.store import Store

if TYPE_CHECKING:
    from neo4j import Driver


@dataclass(frozen=True)
class Loaded:
    users: int
    follows: int
    changed: bool  # False if the store already held this graph
    location: str


def read(data: Any, *, progress: Progress = SILENT, **options: Any) -> Dataset:
    """Reads paths, a NetworkX graph, a pandas, Polars or Arrow table, a SciPy matrix or pairs.

    The options are the command line's reading options, such as `undirected=True` and `case="fold"`.
    Every other function takes the result as its source.
    """
    return readers.read(data, Reading(**options), progress)


def load(store: Store | Driver, source: Source, *, replace: bool = False) -> Loaded:
    """Puts a graph in a store. One that holds a different graph refuses, unless `replace` is set.

    The source is read and checked in full first. Replacing keeps blocks and the other exclusions.
    """
    store = as_store(store)
    graph = graph_from(source, store.progress)
    changed = store.load(graph, replace=replace)
    return Loaded(graph.users, len(graph.follows), changed, store.location)


def export(
    source: Source, out: Destination, format: str | None = None, *, progress: Progress = SILENT
) -> None:
    """Writes the table `kind, source, target, time`, which `load` takes back, as csv, json, jsonl or parquet."""
    from fofgraph.output.export import export_frames
    from fofgraph.output.tables import write_frames

    format = choose_format(out, format, DATA_FORMATS)
    graph = graph_from(source, progress)
    with opened(out) as file, progress.step("Exporting"):
        write_frames(export_frames(graph), file, format)


def as_store(store: Store | Driver) -> Store:
    if not isinstance(found := opened_source(store), Store):
        raise UsageError("Only a store can be changed; pass what `open_store` returns, or a Neo4j driver.")
    return found
