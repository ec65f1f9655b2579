"""Getting graphs in and out."""

import os
from dataclasses import dataclass
from pathlib import Path

lazy from neo4j import Driver

from fofgraph.api.sources import Source, as_store, graph_from, is_instance, opened_source, read
from fofgraph.base.progress import SILENT, Progress
from fofgraph.errors import UsageError
from fofgraph.graph.graph import Graph
from fofgraph.output.destination import DATA_FORMATS, Destination, choose_format, opened
from fofgraph.readers import Dataset
from fofgraph.recommender import Recommender
from fofgraph.stores.home import Home
from fofgraph.stores.replacing import Replacement
from fofgraph.stores.store import Store
lazy from fofgraph.output.export import export_frames
lazy from fofgraph.output.tables import write_frames


@dataclass(frozen=True)
class Loaded:
    users: int
    follows: int
    changed: bool  # False if the store already held this graph
    location: str
    added: int = 0  # follows
    removed: int = 0
    kept: int = 0  # exclusions that the store had
    dropped: int = 0  # rows that named an erased user


def load(store: Store | Driver, source: Source, *, replace: bool = False, force: bool = False) -> Loaded:
    """Puts a graph in a store. One that holds a different graph refuses, unless `replace` is set.

    The source is read and checked in full first. Replacing keeps exclusions, profiles and erasures.
    `force` accepts a replacement that is empty or looks cut off.
    """
    store = as_store(store)
    if isinstance(source, Graph | Store | Recommender) or is_instance(source, "neo4j", "Driver"):
        graph, how = graph_from(source, store.progress), Replacement(replace, force, True, True)
    else:
        dataset = (
            source if isinstance(source, Dataset) else read(source, progress=store.progress, force=force)
        )
        graph, how = dataset.graph, Replacement(replace, force, dataset.states_direction, dataset.states_case)
    done = store.load(graph, how)
    changed = done.graph is not None
    return Loaded(
        done.users, done.follows, changed, store.location, done.added, done.removed, done.kept, done.dropped
    )


def export(
    source: Source, out: Destination, format: str | None = None, *, progress: Progress = SILENT
) -> None:
    """Writes the table `kind, source, target, time`, which `load` takes back, as csv, json, jsonl or parquet.

    Only its owner can read the file.
    """
    format, source = choose_format(out, format, DATA_FORMATS), opened_source(source, progress)
    if isinstance(out, str | os.PathLike):
        check_outside(source.home if isinstance(source, Store) else Home.default(), Path(out))
    graph = source.graph()
    with opened(out, private=True) as file, progress.step("Exporting"):
        write_frames(export_frames(graph), file, format)


def check_outside(home: Home, out: Path) -> None:
    if home.owns(out):
        raise UsageError(
            f"{out} is one of the store's own files; choose another name.", code="output_is_input"
        )
