"""Passes each input through the three steps."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from io import BufferedReader
from typing import Any

from fofgraph.base.progress import SILENT, Progress
from fofgraph.graph.events import Event
from fofgraph.graph.graph import Kind
from fofgraph.readers.assembly.assembler import Assembler
from fofgraph.readers.assembly.rows import bad_row
from fofgraph.readers.dataset import Dataset
from fofgraph.readers.formats import open_table
from fofgraph.readers.formats.frames import stream_table
from fofgraph.readers.formats.memory import object_table
from fofgraph.readers.layout import Table
from fofgraph.readers.options import Reading
from fofgraph.readers.paths import inputs_in, paths_in
from fofgraph.readers.request import Request


def add_data(assembler: Assembler, kind: Kind, data: Any, reading: Reading, progress: Progress) -> str | None:
    """Gives the name of the first file, if the data is files."""
    if (paths := paths_in(data)) is None:
        request = Request("The data", kind, reading)
        try:
            assembler.add(request, object_table(request, data))
        except UnicodeError:
            raise request.refusal(
                "bad_encoding", "has text that is not valid Unicode; decode it first"
            ) from None
        return None
    names = []
    for found in inputs_in(paths, kind):
        with open_table(found, kind, reading, progress) as (request, table):
            assembler.add(request, table)
            names.append(request.name)
    return names[0]


def add_users(assembler: Assembler, reading: Reading, progress: Progress) -> None:
    """The options that choose columns and rows are for the follows alone."""
    if reading.users is not None:
        shared = Reading(encoding=reading.encoding, time_format=reading.time_format, force=reading.force)
        add_data(
            assembler,
            "profile",
            reading.users,
            replace(shared, skip_bad_rows=reading.skip_bad_rows),
            progress,
        )


def read_data(
    kind: Kind, data: Any, reading: Reading, as_graph: bool, progress: Progress = SILENT
) -> Dataset:
    assembler = Assembler(reading, as_graph=as_graph)
    name = add_data(assembler, kind, data, reading, progress)
    if as_graph:
        if name:
            assembler.refuse_if_empty(name)
        add_users(assembler, reading, progress)
    return assembler.dataset(progress)


def read_streams(
    tables: Iterable[tuple[Kind, str, Iterable[Any]]], reading: Reading, progress: Progress
) -> Dataset:
    assembler = Assembler(reading, as_graph=False)
    for kind, name, batches in tables:
        assembler.add(Request(name, kind, reading), stream_table("a table of a database", batches))
    return assembler.dataset(progress)


def read_events(
    data: Any, reading: Reading, pipe: BufferedReader | None = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    if (paths := paths_in(data)) is None:
        request = Request("The data", "profile", reading)
        yield from _events(request, object_table(request, data))
    for found in inputs_in(paths or (), "profile"):
        # Like profiles, they have a header.
        with open_table(found._replace(pipe=pipe), "profile", reading, SILENT) as (request, table):
            yield from _events(request, table)


def _events(request: Request, table: Table) -> Iterator[tuple[int, dict[str, Any]]]:
    places = {name.lower(): place for place, name in enumerate(table.names) if name.lower() in Event._fields}
    if table.width and not places.keys() >= {"action", "kind", "source"}:
        raise request.refusal(
            "bad_event",
            "is no table of events; give it the columns action, kind, source, target, time and profile",
        )
    for batch in table.read(sorted(places.values())):
        for row in batch.iter_rows(named=True):
            if row.get("fault"):
                raise bad_row(f"{request.name}, {table.unit} {row['line']}", row["fault"], row["line"])
            event = {
                field: cell for field, place in places.items() if (cell := row[str(place)]) not in (None, "")
            }
            if isinstance(event.get("profile"), str):
                # Left as text, it is refused with the other checks.
                with suppress(ValueError, RecursionError):
                    event["profile"] = json.loads(event["profile"])
            yield row["line"], event
