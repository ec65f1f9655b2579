"""Reads follows from files, folders, pipes and objects in memory."""

from typing import Any

from fofgraph.base.progress import SILENT, Progress
from fofgraph.graph.graph import Kind
from fofgraph.readers.dataset import Dataset
from fofgraph.readers.layout import TableLayout
from fofgraph.readers.options import INPUT_FORMATS, Reading

__all__ = ["INPUT_FORMATS", "Dataset", "read", "read_kind", "table_layout"]

_DEFAULTS = Reading()


def read(data: Any, reading: Reading = _DEFAULTS, progress: Progress = SILENT) -> Dataset:
    """The graph in a path, several paths, "-" (standard input) or an object in memory.

    >>> read([("ana", "bo"), ("bo", "cy")]).graph.users
    3
    """
    from fofgraph.readers.assemble import assemble

    return assemble("follow", data, reading, progress, whole=True)


def read_kind(kind: Kind, data: Any, reading: Reading = _DEFAULTS, progress: Progress = SILENT) -> Dataset:
    """A graph that holds only the pairs or single ids of `data`, as that kind."""
    from fofgraph.readers.assemble import assemble

    return assemble(kind, data, reading, progress, whole=False)


def table_layout(path: Any, reading: Reading = _DEFAULTS) -> TableLayout | None:
    """The one layout of delimited or Parquet files, from their heads. None if only `read` can read them."""
    from fofgraph.readers.distributed import shared_layout

    return shared_layout(path, reading)
