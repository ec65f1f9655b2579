"""Has the readers work out from its first rows how a table that Spark is to read is laid out."""

import codecs
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from string.templatelib import Interpolation, Template
from typing import Any

from pyspark.sql import DataFrame, SparkSession

from fofgraph.base.text import printable
from fofgraph.engines.spark.paths import exactly, files_under, first_lines
from fofgraph.errors import Command, InputError
from fofgraph.readers.distributed import Layout, file_layout, frame_layout
from fofgraph.readers.layout import SAMPLE_ROWS
from fofgraph.readers.options import Reading

_CONVERT = Command("export --from FILE -o follows.parquet", "fofgraph.export")


def layout_of_frame(name: str, follows: DataFrame, reading: Reading) -> Layout:
    numbered = follows.toDF(*map(str, range(len(follows.columns))))  # names may repeat
    return frame_layout(name, numbered.limit(SAMPLE_ROWS).toArrow().rename_columns(follows.columns), reading)


def layout_of_files(paths: Sequence[str | Path], reading: Reading) -> Layout:
    layout = file_layout(paths, reading)
    encoding = codecs.lookup(reading.encoding or "utf-8").name
    if layout is None or encoding not in ("utf-8", "utf-8-sig", "ascii"):
        raise InputError(
            t"Spark reads files of Parquet or delimited UTF-8 that have the same columns, "
            t"and this input is something else, or empty; convert it first with {_CONVERT}.",
            code="not_for_spark",
        )
    for file in layout.files:
        if (name := file.resolve().name).startswith(("_", ".")):
            raise InputError(
                f"Spark takes {printable(name)} for a hidden file; rename it.", code="hidden_file"
            )
    return layout


def remote_files(session: SparkSession, paths: Sequence[str], reading: Reading) -> tuple[list[str], Layout]:
    """Spark fetches the head of each file, and the readers work out the layout from copies of those."""
    name = printable(", ".join(paths))
    if not (files := files_under(session, paths)):
        raise InputError(f"There are no files in {name}; check the path.", code="no_files")
    if first_lines(session, files[-1]).startswith(b"PAR1"):
        return files, layout_of_frame(name, session.read.parquet(*map(exactly, files)), reading)
    with tempfile.TemporaryDirectory() as folder:
        copies = {Path(folder, str(place), Path(file).name): file for place, file in enumerate(files)}
        for copy, file in copies.items():
            copy.parent.mkdir()
            copy.write_bytes(first_lines(session, file))
        try:
            layout = layout_of_files([folder], reading)
        except InputError as error:
            raise renamed(error, rf"{re.escape(folder)}\W\d+\W", "") from None
    return [copies[copy] for copy in layout.files], replace(
        layout, request=replace(layout.request, name=name)
    )


def renamed(error: InputError, pattern: str, name: str) -> InputError:
    """The error, with another name for the input that it speaks of."""
    parts = [error.message] if isinstance(error.message, str) else error.message
    message = Template(*(_renamed(part, pattern, name) for part in parts))
    return InputError(message, code=error.code, **error.facts)


def _renamed(part: str | Interpolation[Any], pattern: str, name: str) -> str | Interpolation[Any]:
    text = part if isinstance(part, str) else part.value
    return (
        re.sub(pattern, lambda _: name, text) if isinstance(text, str) and re.search(pattern, text) else part
    )
