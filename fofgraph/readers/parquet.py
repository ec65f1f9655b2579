"""Reads Parquet files, a batch at a time."""

from collections.abc import Iterator

import polars as pl

from fofgraph.readers.frames import BATCH_ROWS, frame_layout, frame_part, from_arrow, roles_in
from fofgraph.readers.part import Part
from fofgraph.readers.source import Source


def read_parquet(source: Source) -> Part:
    import pyarrow.parquet as pq

    request = source.request
    with request.parsing("Parquet"):
        file = pq.ParquetFile(source.seekable())
        names = file.schema_arrow.names
        head = next(file.iter_batches(1000), file.schema_arrow.empty_table())
        head.validate(full=True)
        layout = frame_layout(request, names, from_arrow(head))
    roles = roles_in(layout)

    def frames() -> Iterator[pl.DataFrame]:
        wanted = None if len(set(names)) < len(names) else [names[place] for place in roles.values()]
        with request.parsing("Parquet"):
            for batch in file.iter_batches(BATCH_ROWS, columns=wanted):
                batch.validate(full=True)
                yield pl.DataFrame(
                    {role: batch.column(names[place] if wanted else place) for role, place in roles.items()}
                )

    return frame_part("Parquet", request, layout, frames())
