"""Describes big tables from their heads alone, for a reader that runs elsewhere."""

import os
from collections.abc import Sequence
from dataclasses import replace

from fofgraph.base.progress import SILENT
from fofgraph.readers.export import with_settings
from fofgraph.readers.formats import format_of, read_source
from fofgraph.readers.layout import TableLayout
from fofgraph.readers.options import Reading
from fofgraph.readers.part import NO_ROWS, Part, Request
from fofgraph.readers.paths import Input, inputs_in
from fofgraph.readers.source import opened

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def _head_part(found: Input, reading: Reading) -> Part | None:
    if found.owner or not (found.path and found.path.is_file()):
        return None
    request = Request(found.name, "follow", reading)
    with opened(request, found.path, SILENT) as source:
        if format_of(source) not in ("edges", "parquet"):
            return None
        part = read_source(source, None)
        if part.is_export and (first := next(iter(part.batches), None)) is not None:
            return with_settings(request, part, first)
        return part


def shared_layout(paths: Paths, reading: Reading) -> TableLayout | None:
    layouts, files = set(), []
    for found in inputs_in([paths] if isinstance(paths, str | os.PathLike) else paths):
        part = _head_part(found, reading)
        if part and part.direction == NO_ROWS:
            continue
        if (
            not (part and part.layout and found.path)
            or part.layout.lists
            or (part.is_export and reading.reverse)
        ):
            return None
        undirected = reading.undirected or bool(part.undirected)
        layouts.add(replace(part.layout, undirected=undirected, case=reading.case or part.case))
        files.append(found.path)
    if len(layouts) != 1:
        return None
    layout = replace(layouts.pop(), files=tuple(files))
    return layout.reversed() if reading.reverse else layout
