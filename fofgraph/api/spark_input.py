"""Has the readers work out how a table is laid out, and Spark read it in that way."""

import codecs
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl
from pyspark.sql import DataFrame, SparkSession

from fofgraph.base.text import printable
from fofgraph.engines.spark.cells import frame_cells, head_of
from fofgraph.engines.spark.checks import CONVERT, Cells
from fofgraph.engines.spark.delimited import line_cells
from fofgraph.engines.spark.paths import exactly, files_under, first_lines
from fofgraph.errors import InputError
from fofgraph.readers import table_layout
from fofgraph.readers.frames import frame_layout
from fofgraph.readers.layout import TableLayout
from fofgraph.readers.options import Reading
from fofgraph.readers.part import Request


def layout_of_frame(follows: DataFrame, reading: Reading) -> TableLayout:
    request = Request("The DataFrame", "follow", replace(reading, time_column="none"))
    schema = {str(place): pl.String for place in range(len(follows.columns))}
    layout = frame_layout(request, follows.columns, pl.DataFrame(head_of(follows), schema, orient="row"))
    if layout.lists:
        raise request.refusal("holds lists of ids; explode them, so that there is one follow to a row")
    if reading.reverse and layout.kind is not None:
        raise request.refusal("is an export table, which says who follows whom; leave out --reverse")
    return layout.reversed() if reading.reverse else layout


def layout_of_files(paths: Sequence[str | Path], reading: Reading) -> TableLayout:
    layout = table_layout(paths, reading)
    encoding = codecs.lookup(reading.encoding or "utf-8").name
    if layout is None or encoding not in ("utf-8", "utf-8-sig", "ascii"):
        raise InputError(
            "Spark reads files of Parquet or delimited UTF-8 that have the same columns and one follow to a "
            f"row, and this input is something else, or empty; {CONVERT}."
        )
    for file in layout.files:
        if (name := file.resolve().name).startswith(("_", ".")):
            raise InputError(f"Spark takes {printable(name)} for a hidden file; rename it.")
    return layout


def file_cells(session: SparkSession, files: Sequence[str], layout: TableLayout) -> Cells:
    if layout.separator is None:
        return frame_cells(session.read.parquet(*map(exactly, files)), layout, from_file=True)
    return line_cells(session.read.text(list(map(exactly, files))), layout)


def remote_cells(session: SparkSession, paths: Sequence[str], reading: Reading) -> Cells:
    """Spark fetches the head of each file, and the readers work out the layout from copies of those."""
    if not (files := files_under(session, paths)):
        raise InputError(f"There are no files in {printable(', '.join(paths))}; check --from.")
    if first_lines(session, files[-1]).startswith(b"PAR1"):
        return file_cells(
            session, files, layout_of_frame(session.read.parquet(*map(exactly, files)), reading)
        )
    with tempfile.TemporaryDirectory() as folder:
        copies = {Path(folder, str(place), Path(file).name): file for place, file in enumerate(files)}
        for copy, file in copies.items():
            copy.parent.mkdir()
            copy.write_bytes(first_lines(session, file))
        try:
            layout = layout_of_files([folder], reading)
        except InputError as error:
            raise InputError(re.sub(rf"{re.escape(folder)}\W\d+\W", "", str(error))) from None
    return file_cells(session, [copies[copy] for copy in layout.files], layout)
