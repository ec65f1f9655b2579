"""Reads objects in memory, and knows them without importing their libraries."""

from collections.abc import Iterable, Mapping, Set
from numbers import Integral, Real
from typing import Any

import numpy as np
import polars as pl

from fofgraph.base.text import cited
from fofgraph.errors import UsageError
from fofgraph.readers.frames import BATCH_ROWS, frame_layout, frame_part, from_arrow, roles_in
from fofgraph.readers.graphs import graph_part, matrix_part
from fofgraph.readers.names import named_pairs
from fofgraph.readers.part import NO_ROWS, Part, Request


def _libraries(data: object) -> set[str]:
    return {kind.__module__.partition(".")[0] for kind in type(data).__mro__}


def read_object(request: Request, data: Any) -> Part:
    libraries = _libraries(data)
    if "networkx" in libraries and hasattr(data, "is_directed"):
        return graph_part(request, data, "a NetworkX graph")
    if "scipy" in libraries and hasattr(data, "nnz"):
        return matrix_part(request, data, "a sparse matrix")
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        frame = data.lazy().collect()
        return _table(request, "a Polars table", frame.columns, frame)
    if "pandas" in libraries and hasattr(data, "columns"):
        columns = [_from_pandas(str(place), data.iloc[:, place]) for place in range(data.shape[1])]
        return _table(request, "a pandas table", [*map(str, data.columns)], pl.DataFrame(columns))
    if "pyarrow" in libraries and hasattr(data, "column_names"):
        return _table(request, "an Arrow table", data.column_names, from_arrow(data))
    if "numpy" in libraries and data.ndim == 2 and data.shape[1] == 2 and data.dtype.kind in "iuf":
        return _table(request, "an array", ["0", "1"], pl.from_numpy(data, orient="row"))
    if isinstance(data, Iterable) and not isinstance(data, bytes | bytearray) and not hasattr(data, "read"):
        return (
            _mapping(request, data)
            if isinstance(data, Mapping) and not isinstance(data, Set)
            else _items(request, list(data))
        )
    raise UsageError(
        f"Follows cannot be read from {cited(type(data).__name__)}; give a path, a NetworkX graph, "
        "a table, a sparse matrix or pairs of ids."
    )


def _table(request: Request, format_name: str, names: list[str], frame: pl.DataFrame) -> Part:
    if not names:
        return Part(format_name, NO_ROWS, [])
    layout = frame_layout(request, names, frame)
    chosen = frame.select(pl.nth(place).alias(role) for role, place in roles_in(layout).items())
    return frame_part(format_name, request, layout, chosen.iter_slices(BATCH_ROWS))


def _from_pandas(name: str, column: Any) -> pl.Series:
    if column.dtype != object:
        return pl.Series(name, column.reset_index(drop=True))
    return _column(name, column.where(column.notna(), None).tolist())


def _column(name: str, values: list[Any]) -> pl.Series:
    """A tuple is an id, as in NetworkX; any other collection is a list of them."""
    listed = any(issubclass(kind, list | Set | np.ndarray) for kind in set(map(type, values)))
    return _lists(name, values) if listed else _texts(name, values)


def _text(value: Any) -> str | None:
    """A float that may have been rounded comes out in a form that is refused as ruined."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        exact = abs(float(value)) < (2**24 if getattr(value, "itemsize", 8) < 8 else 2**53)
        return (
            None if value != value else f"{float(value):.16e}" if not exact else str(value).removesuffix(".0")
        )
    return None if value is None else value.decode() if isinstance(value, bytes) else str(value)


def _texts(name: str, values: Iterable[Any]) -> pl.Series:
    return pl.Series(name, [value if type(value) is str else _text(value) for value in values], pl.String)


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _lists(name: str, values: Iterable[Any]) -> pl.Series:
    lists = [
        [*map(_text, value if _is_collection(value) else [] if value is None else [value])]
        for value in values
    ]
    return pl.Series(name, lists, pl.List(pl.String))


def _mapping(request: Request, lists: Mapping[Any, Any]) -> Part:
    names = [*map(str, lists)]
    if len(names) < 10 and named_pairs(names) and len({len(list(each)) for each in lists.values()}) == 1:
        return _table(
            request,
            "columns",
            names,
            pl.DataFrame([_texts(*column) for column in zip(names, lists.values(), strict=True)]),
        )
    frame = pl.DataFrame([_texts("0", lists), _lists("1", lists.values())])
    return _table(request, "lists by user", ["0", "1"], frame)


def _items(request: Request, items: list[Any]) -> Part:
    """Pairs, perhaps with a third value; records; or single ids."""
    if items and all(hasattr(item, "_asdict") for item in items):  # `itertuples` puts the index first
        items = [item._asdict() for item in items]
    if items and all(isinstance(item, Mapping) for item in items):
        names = list({key: None for item in items[:1000] for key in item})
        columns = [
            _column(str(place), [item.get(name) for item in items]) for place, name in enumerate(names)
        ]
        return _table(request, "records", [*map(str, names)], pl.DataFrame(columns))
    rows = [tuple(item) if _is_collection(item) else (item,) for item in items]
    least = 1 + request.pairs
    width = len(rows[0]) if rows and request.pairs else least
    if odd := next(
        ((number, row) for number, row in enumerate(rows, 1) if len(row) != width or not least <= width <= 4),
        None,
    ):
        wanted = "pairs of (follower, followed)" if request.pairs else "single ids"
        raise request.refusal(f"has {cited(repr(odd[1]))} as item {odd[0]}; give {wanted}")
    columns = [_column(str(place), [row[place] for row in rows]) for place in range(width)]
    return _table(
        request,
        "pairs" if request.pairs else "ids",
        [column.name for column in columns],
        pl.DataFrame(columns),
    )
