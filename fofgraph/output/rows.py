"""A few rows as CSV or JSON, for commands that end sooner than a columnar library could be imported."""

import csv
import io
import json
from collections.abc import Sequence
from typing import Any, BinaryIO

from fofgraph.base.text import spreadsheet_safe

Record = dict[str, Any]


def write_records(records: Sequence[Record], columns: Sequence[str], file: BinaryIO, format: str) -> None:
    if format == "csv":
        text = io.StringIO()
        rows = [[_cell(record[column]) for column in columns] for record in records]
        csv.writer(text, lineterminator="\n").writerows([map(_cell, columns), *rows])
        file.write(text.getvalue().encode())
        return
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    whole = "[" + ",\n".join(lines) + "]\n" if format == "json" else "".join(f"{line}\n" for line in lines)
    file.write(whole.encode())


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        value = ",".join(each or "" for each in value)
    return spreadsheet_safe(value) if isinstance(value, str) else value
