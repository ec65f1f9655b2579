"""Sparse matrices, in memory and as MatrixMarket."""

import io
from typing import Any

import numpy as np
import polars as pl
lazy from scipy import io as scipy_io
lazy from scipy import sparse

from fofgraph.readers.formats.frames import frame_table
from fofgraph.readers.layout import Table
from fofgraph.readers.request import Request
from fofgraph.readers.source import Source

# A header can claim any size. Users without a follow are limited, so that a few bytes cannot fill memory.
MAX_LONE_USERS = 10_000_000


def check_size(request: Request, users: int, entries: int) -> None:
    if users > MAX_LONE_USERS + 2 * entries:
        raise request.refusal(
            "over_limit",
            f"claims {users:,} users, and the limit for those with no follows is {MAX_LONE_USERS:,}; give an edge list",
        )


def matrix_table(request: Request, format_name: str, matrix: Any, first_id: int = 0, **fields: Any) -> Table:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        shape = " by ".join(map(str, matrix.shape))
        raise request.refusal(
            "not_people", f"is {shape}, so its rows and columns are not the same users; give a square matrix"
        )
    check_size(request, matrix.shape[0], matrix.nnz)
    entries = matrix.tocoo()
    source, target = (ends.astype(np.uint32) + first_id for ends in entries.coords)
    frame = pl.DataFrame({"source": source, "target": target, "weight": entries.data.real.astype(float)})
    return frame_table(
        format_name,
        frame.filter(entries.data != 0),
        unit="entry",
        ids=(0, 1),
        direction=f"a row {{verb}} its columns, counted from {first_id}",
        nodes=pl.DataFrame({"id": np.arange(first_id, first_id + matrix.shape[0], dtype=np.uint32)}),
        **fields,
    )


def read_matrix_market(source: Source) -> Table:
    request, text = source.request, source.text().strip().encode() + b"\n"
    with request.parsing("MatrixMarket"):
        rows, columns, entries, storage, _, symmetry = scipy_io.mminfo(io.BytesIO(text))
        if entries > len(text) or (storage == "array" and rows * columns > len(text)) or b"\0" in text:
            raise request.refusal(
                "damaged_file",
                "is damaged or cut short: it lacks entries that its header counts; fetch it again",
            )
        check_size(request, max(rows, columns), entries)
        matrix = sparse.coo_array(scipy_io.mmread(io.BytesIO(text), spmatrix=False))
    if (undirected := symmetry != "general") and not request.reading.directed:
        matrix = sparse.tril(matrix)  # SciPy has mirrored the entries, which would count as repeats
    return matrix_table(request, "MatrixMarket", matrix, 1, undirected=undirected)
