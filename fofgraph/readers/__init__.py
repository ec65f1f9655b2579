"""Reads follows from files, folders, pipes, databases and objects in memory.

An input passes once through three steps: `detect` tells its format, `formats` parses it into a table, and
`assembly` decides what the columns mean and builds the graph.
"""

from collections.abc import Iterable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any

from fofgraph.base.polars_threads import outside_a_fork, require_threads, stream_outside_a_fork
from fofgraph.base.progress import SILENT, Progress
from fofgraph.graph.graph import Kind
from fofgraph.readers.dataset import Dataset
from fofgraph.readers.options import INPUT_FORMATS, Reading
from fofgraph.readers.paths import inputs_in, paths_in
lazy from fofgraph.readers import steps

__all__ = ["INPUT_FORMATS", "Dataset", "input_files", "read", "read_event_table", "read_kind", "read_tables"]

_DEFAULTS = Reading()


def read(data: Any, reading: Reading = _DEFAULTS, progress: Progress = SILENT) -> Dataset:
    """The graph in a path, several paths, "-" (standard input), a database or an object in memory.

    >>> read([("ana", "bo"), ("bo", "cy")]).graph.users
    3
    """
    return outside_a_fork(steps.read_data, "follow", _listed(data), reading, True, progress=progress)


def read_kind(kind: Kind, data: Any, reading: Reading = _DEFAULTS, progress: Progress = SILENT) -> Dataset:
    """A graph that holds only the rows of `data`, as that kind. There may be none."""
    return outside_a_fork(steps.read_data, kind, _listed(data), reading, False, progress=progress)


def read_tables(
    tables: Iterable[tuple[Kind, str, Iterable[Any]]],
    reading: Reading = _DEFAULTS,
    progress: Progress = SILENT,
) -> Dataset:
    """One graph from streams of Polars or Arrow batches, each with its kind and a name for messages."""
    return steps.read_streams(tables, reading, progress)


def read_event_table(
    data: Any, reading: Reading = _DEFAULTS, pipe: BufferedReader | None = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """The line and the fields of each row of a table of events, which are not yet checked.

    `pipe` is that input, where the caller has opened it and it can be read only once.
    """
    if pipe is None:
        return stream_outside_a_fork(steps.read_events, data, reading)
    require_threads()  # a new process would not get what is in its buffer
    return steps.read_events(data, reading, pipe)


def input_files(data: Any, reading: Reading = _DEFAULTS) -> list[Path]:
    """Every file that reading `data` would read, with its links resolved."""
    found = inputs_in(paths_in(data) or ()) + inputs_in(paths_in(reading.users) or (), "profile")
    return [each.path.resolve() for each in found if each.path]


def _listed(data: Any) -> Any:
    """An iterator may give paths or pairs, and can be looked at only once."""
    return list(data) if isinstance(data, Iterator) and not hasattr(data, "read") else data
