"""What Parquet, data frames and records share: columns that have names and types."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from fofgraph.base.text import cited
from fofgraph.readers.layout import TableLayout
from fofgraph.readers.names import name_of
from fofgraph.readers.part import Part, Request, numbered
from fofgraph.readers.table import described, table_of

BATCH_ROWS = 2**20

_LIST_ITEM = r"""[^\s,;|\[\]'"](?:[^,;|\[\]"]*[^\s,;|\[\]'"])?"""
_EXACT_FLOATS: dict[type, int] = {pl.Float64: 2**53, pl.Float32: 2**24}


def roles_in(layout: TableLayout) -> dict[str, int]:
    roles = {"source": layout.source, "target": layout.target, "time": layout.time, "kind": layout.kind}
    return {role: place for role, place in roles.items() if place is not None}


def frame_layout(request: Request, names: list[str], head: pl.DataFrame) -> TableLayout:
    """Columns that are only numbered count as having no names."""
    legible = (
        column.cast(pl.String) if _is_legible(column.dtype) else [""] * len(column)
        for column in head.head(1000)
    )
    rows = [[(cell or "").strip() for cell in row] for row in zip(*legible, strict=True)]
    unnamed = all(name.removeprefix("column_").removeprefix("_c").lstrip("_").isdigit() for name in names)
    layout = table_of(request, [] if unnamed else names, rows, len(names), list(range(len(names))))
    typed = any(head.dtypes[place] == pl.List for place in roles_in(layout).values())
    return replace(layout, lists=True) if typed else layout


def _is_legible(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype in (pl.String, pl.Categorical, pl.Enum)


def frame_part(
    format_name: str, request: Request, layout: TableLayout, frames: Iterable[pl.DataFrame], unit: str = "row"
) -> Part:
    """`frames` have the columns of `roles_in`."""

    def batches() -> Iterator[pl.DataFrame]:
        first = 1
        for frame in frames:
            for batch in with_lists(frame if "line" in frame else numbered(frame, first), layout):
                yield _with_text_ids(request, batch)
            first += len(frame)

    return Part(format_name, described(layout), batches(), unit, layout.undirected, layout=layout)


def with_lists(batch: pl.DataFrame, layout: TableLayout) -> list[pl.DataFrame]:
    """A row for each id, where a column holds lists; and the users whose lists are empty."""
    for listed, other in (("target", "source"), ("source", "target")) if "target" in batch else ():
        written_out = (
            layout.lists and layout.names and name_of(layout.names[roles_in(layout)[listed]]).is_plural
        )
        if written_out and batch[listed].dtype == pl.String:
            batch = batch.with_columns(pl.col(listed).str.extract_all(_LIST_ITEM))
        if batch[listed].dtype == pl.List:
            lone = batch.filter(pl.col(listed).list.len().fill_null(0) == 0).select("line", source=other)
            return [batch.filter(pl.col(listed).list.len() > 0).explode(listed), lone]
    return [batch]


def _with_text_ids(request: Request, batch: pl.DataFrame) -> pl.DataFrame:
    if "time" in batch and not (
        _is_legible(dtype := batch["time"].dtype) or dtype in (pl.Date, pl.Datetime, pl.Null)
    ):
        raise request.refusal(f"has times of the type {dtype}; give --time-column another column, or none")
    return batch.with_columns(
        _ids(request, batch[role]) for role in ("source", "target", "kind") if role in batch
    )


def _ids(request: Request, column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        column = column.fill_nan(None)
        inexact = (column.abs() >= _EXACT_FLOATS.get(type(column.dtype), 2**11)) | (column != column.floor())
        if inexact.any():
            raise request.refusal(
                f"has the id {column.filter(inexact)[0]} as a float, which may have been rounded; "
                "keep the ids as text or integers from the start"
            )
        column = column.cast(pl.Int64)
    if column.dtype == pl.Binary:
        return pl.Series(column.name, [None if cell is None else cell.decode() for cell in column], pl.String)
    if not (_is_legible(column.dtype) or column.dtype == pl.Null):
        raise request.refusal(
            f"has ids of the type {cited(str(column.dtype))}; choose columns of text or integers "
            "with --source-column and --target-column"
        )
    if column.dtype.is_integer() and not (small := column.cast(pl.UInt32, strict=False)).null_count():
        return small
    return column.cast(pl.String)


def from_arrow(table: object) -> pl.DataFrame:
    """With its columns numbered, since Arrow lets two have one name."""
    return pl.DataFrame([pl.Series(str(place), column) for place, column in enumerate(table.columns)])  # type: ignore[attr-defined]
