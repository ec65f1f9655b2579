"""Builds a database from a graph with Neo4j's offline importer."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from fofgraph.graph.graph import NO_TIME, Graph
from fofgraph.stores.neo4j.schema import RELATIONSHIPS
from fofgraph.stores.neo4j.server.java import Runtime, failure
from fofgraph.stores.neo4j.server.layout import DATABASE
from fofgraph.stores.neo4j.server.staging import Meta

_PROPERTY_TYPES = {str: "string", int: "long", bool: "boolean"}
_IMPORTER = ("org.neo4j.cli.AdminTool", "database", "import", "full", DATABASE)


def import_graph(graph: Graph, meta: Meta, runtime: Runtime, home: Path, log: Path) -> None:
    """Leaves the database under `home/data`."""
    for folder in ("conf", "csv"):
        (home / folder).mkdir(parents=True)
    (home / "conf" / "neo4j.conf").write_text("db.tx_log.preallocate=false\n", encoding="utf-8")
    files = [_write(table, option, home) for option, table in _tables(graph, meta)]
    # Users are numbered already, which spares the importer a look-up at each end of each follow.
    options = [
        "--id-type=actual",
        "--bad-tolerance=0",
        f"--max-off-heap-memory={_off_heap_megabytes(graph)}m",
    ]
    if np.isin(graph.ids.text, list(b"\r\n")).any():
        options.append("--multiline-fields=true")  # only then, because it reads on one thread
    with runtime.tethered([*_IMPORTER, *options, *files], home, log, scratch=home) as importer:
        if importer.wait():
            raise failure("Neo4j's import failed", log)
    shutil.rmtree(home / "csv")


def _off_heap_megabytes(graph: Graph) -> int:
    return 256 + 64 * graph.users // 2**20


def _tables(graph: Graph, meta: Meta) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table to import, after the option that names it."""
    labels = pl.Series(["User", "User;Hidden", "User;Private", "User;Hidden;Private"])
    users = {"id": graph.ids.to_series(), ":LABEL": labels.gather(graph.hidden + 2 * graph.private)}
    yield "nodes=User", pl.DataFrame(users).with_row_index(":ID")
    properties = {f"{name}:{_PROPERTY_TYPES[type(value)]}": value for name, value in meta.items()}
    yield "nodes=FofgraphMeta", pl.DataFrame([{":ID": graph.users, **properties}])
    for kind, links in graph.links.items():
        table = pl.DataFrame({":START_ID": links.sources(), ":END_ID": links.targets})
        if kind == "follow" and graph.times is not None:
            table = table.with_columns(pl.Series("time:long", graph.times).replace(NO_TIME, None))
        if len(table):
            yield f"relationships={RELATIONSHIPS[kind]}", table


def _write(table: pl.DataFrame, option: str, home: Path) -> str:
    # The name is relative, because the importer takes it for a list of regular expressions.
    name = f"csv/{option.partition('=')[2]}.csv"
    with (home / name).open("wb") as file:
        table.write_csv(file, quote_style="non_numeric")
    return f"--{option}={name}"
