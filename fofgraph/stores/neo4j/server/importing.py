"""Builds a database from a graph with Neo4j's offline importer."""

import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from fofgraph.base.polars_threads import require_threads
from fofgraph.graph.graph import NO_TIME, Graph
from fofgraph.graph.profiles import BOOLEAN, DATE, FLOAT, INTEGER, MISSING, TEXT, Profiles
from fofgraph.stores.neo4j.schema import RELATIONSHIPS, SETS
from fofgraph.stores.neo4j.server.java import Runtime, failure
from fofgraph.stores.neo4j.server.layout import DATABASE
from fofgraph.stores.neo4j.server.staging import Meta

_PROPERTY_TYPES = {str: "string", int: "long", bool: "boolean", list: "string[]"}
_COLUMN_TYPES = {TEXT: "string", INTEGER: "long", FLOAT: "double", BOOLEAN: "boolean", DATE: "datetime"}
_BETWEEN = "\x1f"  # the items of a list
_IMPORTER = ("org.neo4j.cli.AdminTool", "database", "import", "full", DATABASE)


def can_import(graph: Graph) -> bool:
    """The importer takes one type for each column, and gives some characters in its name a meaning."""
    profiles = graph.profiles
    plain_names = all(re.fullmatch(r"\w+([ .-]\w+)*", column) for column in profiles.columns)
    one_type = all(_column_type(*profiles.column(column)) for column in profiles.columns)
    return plain_names and one_type and ord(_BETWEEN) not in profiles.texts.text


def _column_type(types: NDArray[np.uint8], cells: NDArray[np.int64]) -> int | None:
    found = set(np.unique(types).tolist()) - {MISSING}
    if found == {INTEGER, FLOAT} and np.abs(cells[types == INTEGER]).max() <= 2**53:
        return FLOAT
    return found.pop() if len(found) == 1 else None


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
        f"--array-delimiter=U+{ord(_BETWEEN):04X}",
        f"--max-off-heap-memory={_off_heap_megabytes(graph)}m",
    ]
    if any(np.isin(texts.text, list(b"\r\n")).any() for texts in (graph.ids, graph.profiles.texts)):
        options.append("--multiline-fields=true")  # only then, because it reads on one thread
    with runtime.tethered([*_IMPORTER, *options, *files], home, log, scratch=home) as importer:
        if importer.wait():
            raise failure("Neo4j's import failed", log)
    shutil.rmtree(home / "csv")


def _off_heap_megabytes(graph: Graph) -> int:
    return 256 + 64 * graph.users // 2**20


def _tables(graph: Graph, meta: Meta) -> Iterator[tuple[str, pl.DataFrame]]:
    """Each table to import, after the option that names it."""
    require_threads()
    labels = pl.Series(["User", "User;Hidden", "User;Private", "User;Hidden;Private"])
    labels = labels.str.replace_all(";", _BETWEEN)
    users = {"id": graph.ids.to_series(), ":LABEL": labels.gather(graph.hidden + 2 * graph.private)}
    yield "nodes=User", pl.DataFrame(users | _profile_columns(graph.profiles)).with_row_index(":ID")
    properties = {
        f"{name}:{_PROPERTY_TYPES[type(value)]}": _BETWEEN.join(value) if isinstance(value, list) else value
        for name, value in meta.items()
        if value != []
    }
    yield "nodes=FofgraphMeta", pl.DataFrame([{":ID": graph.users, **properties}])
    first = graph.users + 1
    for name, members in (("erased", pl.Series(sorted(graph.erased))), ("synced", pl.Series(graph.synced))):
        if len(members):
            label, key = SETS[name]
            header = f"{key}:{_PROPERTY_TYPES[type(members[0])]}"
            yield f"nodes={label}", members.to_frame(header).with_row_index(":ID", first)
            first += len(members)
    for kind, links in graph.links.items():
        table = pl.DataFrame({":START_ID": links.sources(), ":END_ID": links.targets})
        if kind == "follow" and graph.times is not None:
            table = table.with_columns(pl.Series("time:long", graph.times).replace(NO_TIME, None))
        if len(table):
            yield f"relationships={RELATIONSHIPS[kind]}", table


def _profile_columns(profiles: Profiles) -> dict[str, pl.Series]:
    texts, columns = profiles.texts.to_series(), {}
    for name in profiles.columns:
        types, cells = profiles.column(name)
        type_, values = _column_type(types, cells), pl.Series(cells).set(pl.Series(types == MISSING), None)
        if type_ == TEXT:
            values = texts.gather(values)
        elif type_ == FLOAT:
            values = pl.Series(np.where(types == INTEGER, cells, cells.view(np.float64))).set(
                values.is_null(), None
            )
        elif type_ == BOOLEAN:
            values = values.cast(pl.Boolean)
        elif type_ == DATE:
            values = pl.from_epoch(values, "s").dt.strftime("%Y-%m-%dT%H:%M:%SZ")
        columns[f"{name}:{_COLUMN_TYPES[type_ or TEXT]}"] = values
    if len(avoids := profiles.avoids):
        groups = pl.DataFrame({"user": avoids.sources(), "group": texts.gather(avoids.targets)})
        lists = groups.group_by("user").agg(pl.col("group").str.join(_BETWEEN))
        nobody = pl.repeat(None, avoids.users, dtype=pl.String, eager=True)
        columns["avoids:string[]"] = nobody.scatter(lists["user"], lists["group"])
    return columns


def _write(table: pl.DataFrame, option: str, home: Path) -> str:
    # The name is relative, because the importer takes it for a list of regular expressions.
    name = f"csv/{option.partition('=')[2]}.csv"
    with (home / name).open("wb") as file:
        table.write_csv(file, quote_style="non_numeric")
    return f"--{option}={name}"
