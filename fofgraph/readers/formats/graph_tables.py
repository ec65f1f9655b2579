"""Tables that hold a graph in another way than a follow to a row: named matrices and APOC's exports."""

from collections.abc import Iterator

import polars as pl

from fofgraph.readers.detect.shape import is_matrix
from fofgraph.readers.detect.words import FALSE
from fofgraph.readers.formats.frames import frame_table
from fofgraph.readers.formats.graphs import network_table
from fofgraph.readers.layout import Table
from fofgraph.readers.request import Request
from fofgraph.readers.values import NO_VALUE, numbers_of, text_of

_APOC = frozenset({"_id", "_labels", "_start", "_end"})
_USER_KEYS = ("id", "user_id", "userId", "username", "handle", "screen_name", "login", "name")


def is_folded(request: Request, table: Table) -> bool:
    if table.ids or not table.names or request.reading.source_column is not None:
        return False
    return {*table.names} >= _APOC or (request.pairs and is_matrix(table.names, table.sample))


def unfolded(request: Request, table: Table) -> Table:
    """The table with a follow to a row, which most are already."""
    if not is_folded(request, table):
        return table
    return _apoc(request, table) if {*table.names} >= _APOC else _matrix(request, table)


def _batches(request: Request, table: Table) -> Iterator[pl.DataFrame]:
    """Every column, as text. A bad row cannot be skipped here, since it may hold many follows."""
    for batch in table.read([*range(table.width)]):
        if "fault" in batch and len(bad := batch.drop_nulls("fault")):
            line, fault = bad.select("line", "fault").row(0)
            raise request.refusal(
                "bad_row", f"cannot be read at {table.unit} {line}: {fault}; mend it", line=line
            )
        yield pl.DataFrame([text_of(batch[str(place)]) for place in range(table.width)])


def _matrix(request: Request, table: Table) -> Table:
    users, entries = pl.Series("id", table.names[1:]), []
    for batch in _batches(request, table):
        cells = batch.unpivot(index="0", variable_name="target", value_name="weight").rename({"0": "source"})
        weights = cells["weight"]
        absent = weights.str.to_lowercase().is_in([*FALSE, "-"]) | weights.is_in(NO_VALUE)
        cells = cells.filter(~absent & numbers_of(weights).ne_missing(0))
        entries.append(cells.with_columns(target=users.gather(cells["target"].cast(pl.UInt32) - 1)))
    direction = "a row {verb} its columns"
    return frame_table(
        "a matrix", pl.concat(entries), unit="entry", ids=(0, 1), direction=direction, nodes=users.to_frame()
    )


def _apoc(request: Request, table: Table) -> Table:
    """Nodes fill the columns before `_start`, and relationships the rest."""
    nodes, edges, start = {}, [], table.names.index("_start")
    for batch in _batches(request, table):
        for row in batch.iter_rows():
            cells = [*zip(table.names, row, strict=True)]
            node, edge = (
                {name: cell for name, cell in half if cell} for half in (cells[:start], cells[start:])
            )
            if "_id" in node:
                nodes[node.pop("_id")] = node
            else:
                edges.append((edge.pop("_start", None), edge.pop("_end", None), edge))
    return network_table(request, "an export of APOC", nodes, edges, None, _USER_KEYS)
