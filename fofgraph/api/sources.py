"""The many things that can be asked for suggestions."""

import sys
from typing import TYPE_CHECKING, Any

from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import UsageError
from fofgraph.graph.graph import Graph
from fofgraph.readers import Dataset, read
from fofgraph.stores.store import Store

if TYPE_CHECKING:
    from fofgraph.stores.neo4j.store import Neo4jStore

# A Store, a Dataset, a Neo4j driver, or whatever `read` takes: paths, graphs, tables and matrices.
type Source = Any


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` that imports nothing: no object can be of a class whose module was never imported."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def opened_source(source: Source, progress: Progress = SILENT) -> Store | Graph:
    """Reads the source if it is a file or table, so that it can be asked more than once."""
    if isinstance(source, Store | Graph):
        return source
    if isinstance(source, Dataset):
        return source.graph
    if is_instance(source, "neo4j", "Driver"):
        from fofgraph.stores.opening import open_store

        return open_store(driver=source, progress=progress)
    return read(source, progress=progress).graph


def graph_from(source: Source, progress: Progress = SILENT) -> Graph:
    opened = opened_source(source, progress)
    return opened if isinstance(opened, Graph) else opened.graph()


def as_neo4j(source: Store | Graph) -> Neo4jStore | None:
    """The source, if it is a live database."""
    live = is_instance(source, "fofgraph.stores.neo4j.store", "Neo4jStore")
    return source if live else None  # type: ignore[return-value]


def needing_neo4j(what: str, source: Store | Graph) -> Neo4jStore:
    if (neo4j := as_neo4j(source)) is None:
        raise UsageError(
            f"{what} needs Neo4j as the store: set NEO4J_URI or use `load --neo4j`, and drop --from and --offline."
        )
    return neo4j
