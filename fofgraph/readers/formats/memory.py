"""Takes objects in memory as tables, and knows them without importing their libraries."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import polars as pl

from fofgraph.base.text import cited
from fofgraph.errors import UsageError
from fofgraph.readers.formats.frames import as_frame, frame_table
from fofgraph.readers.formats.graph_tables import unfolded
from fofgraph.readers.formats.graphs import networkx_table
from fofgraph.readers.formats.json_files import mapping_table
from fofgraph.readers.formats.matrices import matrix_table
from fofgraph.readers.formats.records import column_of, is_collection, records_table
from fofgraph.readers.layout import Table
from fofgraph.readers.request import Request


def object_table(request: Request, data: Any) -> Table:
    libraries = {kind.__module__.partition(".")[0] for kind in type(data).__mro__}
    if "networkx" in libraries and hasattr(data, "is_directed"):
        return networkx_table(request, "a NetworkX graph", data)
    if "scipy" in libraries and hasattr(data, "nnz"):
        return matrix_table(request, "a sparse matrix", data)
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        return unfolded(request, frame_table("a Polars table", data.lazy().collect(), typed=True))
    if "pandas" in libraries and hasattr(data, "columns"):
        return unfolded(request, _pandas_table(request, data))
    if "pyarrow" in libraries and hasattr(data, "column_names"):
        return unfolded(request, frame_table("an Arrow table", as_frame(data), data.column_names, typed=True))
    if "numpy" in libraries and data.ndim == 2 and data.shape[1] == 2 and data.dtype.kind in "iuf":
        return frame_table("an array", pl.from_numpy(data, orient="row"))
    if isinstance(data, Mapping) and not isinstance(data, Set):
        if request.kind == "profile" and all(isinstance(each, Mapping) for each in data.values()):
            return records_table("profiles by user", ({**each, "id": user} for user, each in data.items()))
        return mapping_table("a dictionary", data)
    if isinstance(data, Iterable) and not isinstance(data, bytes | bytearray) and not hasattr(data, "read"):
        return _items_table(request, list(data))
    raise UsageError(
        f"Follows cannot be read from {cited(type(data).__name__)}; give a path, a NetworkX graph, "
        "a table, a sparse matrix or pairs of ids.",
        code="unknown_source",
    )


def _pandas_table(request: Request, data: Any) -> Table:
    names = [*map(str, data.columns)]
    # The index holds the users in an adjacency matrix, and where a table of profiles has given it a name.
    is_matrix = data.index.dtype.kind == "O" and len(data) == len(names) and {*data.index} == {*data.columns}
    if is_matrix or (request.kind == "profile" and data.index.name):
        names, data = [str(data.index.name or ""), *names], data.reset_index(allow_duplicates=True)
    columns = [
        column_of(str(place), cells.where(cells.notna(), None).tolist())
        if cells.dtype == object
        else pl.Series(str(place), cells.reset_index(drop=True))
        for place, (_, cells) in enumerate(data.items())
    ]
    return frame_table("a pandas table", pl.DataFrame(columns), names, typed=True)


def _items_table(request: Request, items: list[Any]) -> Table:
    """Pairs, perhaps with further values; records; or single ids."""
    if all(hasattr(item, "_asdict") for item in items):  # `itertuples` puts the index first
        items = [item._asdict() for item in items]
    if all(isinstance(item, Mapping) for item in items):
        return records_table("records", items)
    rows = [tuple(item) if is_collection(item) else (item,) for item in items]
    width = min(max(len(rows[0]), 2), 4) if request.pairs else 1
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            wanted = "pairs of (follower, followed)" if request.pairs else "single ids"
            raise request.refusal(
                "bad_row", f"has {cited(repr(row))} as item {number}; give {wanted}", line=number
            )
    if isinstance(rows[0][-1], dict) and width > 2:
        return records_table("pairs", rows)
    columns = [column_of(str(place), cells) for place, cells in enumerate(zip(*rows, strict=True))]
    return frame_table("pairs" if request.pairs else "ids", pl.DataFrame(columns))
