"""Reads follows from files, folders, pipes and objects in memory."""

from typing import Any

from fofgraph.model.graph import Kind
from fofgraph.model.progress import SILENT, Progress
from fofgraph.model.reading import Reading
from fofgraph.readers.dataset import Dataset

__all__ = ["INPUT_FORMATS", "Dataset", "read", "read_kind"]

INPUT_FORMATS = ("edges", "adjacency")
_DEFAULTS = Reading()


def read(data: Any, reading: Reading = _DEFAULTS, progress: Progress = SILENT) -> Dataset:
    """The graph in a path, several paths, "-" (standard input) or an object in memory."""
    return read_kind("follow", data, reading, progress)


def read_kind(kind: Kind, data: Any, reading: Reading = _DEFAULTS, progress: Progress = SILENT) -> Dataset:
    """A graph that holds only the pairs or single ids of `data`, as that kind."""
    from fofgraph.readers.assemble import assemble

    return assemble(kind, data, reading, progress)
