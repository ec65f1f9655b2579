"""Writes the result as a folder of part files that appears whole or not at all."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from fofgraph.base.text import FORMULA_START, HANDLE_OR_NUMBER
from fofgraph.engines.spark.paths import hadoop_path, is_remote
from fofgraph.errors import Option, OutputError, UsageError

_OUT = Option("out")
_RESULT_FILE = re.compile(r"\.?(_SUCCESS|_started_\d+|_committed_\w+|part-\d+-[\w.-]+?)(\.crc)?")


def check_local_output(out: str, inputs: Sequence[str], overwrite: bool) -> None:
    """What can be refused without starting Spark."""
    if is_remote(out):
        return
    folder = Path(out).resolve()
    _check_apart(out, str(folder), [str(Path(path).resolve()) for path in inputs if not is_remote(path)])
    if folder.exists():
        _check_replaceable(out, os.listdir(folder) if folder.is_dir() else [], overwrite)  # noqa: PTH208
    elif not folder.parent.is_dir():
        raise OutputError(
            t"There is no folder {folder.parent} to write in; make it, or check {_OUT}.",
            code="no_folder",
            path=out,
        )


def _check_apart(out: str, folder: str, inputs: Sequence[str]) -> None:
    for path in inputs:
        shorter, longer = sorted((folder.rstrip("/") + "/", path.rstrip("/") + "/"), key=len)
        if longer.startswith(shorter):
            raise UsageError(
                t"The output {out} overlaps the input {path}; give {_OUT} a path apart from it.",
                code="output_is_input",
                path=out,
            )


def _check_replaceable(out: str, names: Sequence[str], overwrite: bool) -> None:
    if not all(map(_RESULT_FILE.fullmatch, names)):
        raise OutputError(
            t"{out} holds more than Spark's part files; give {_OUT} the name of a new folder.",
            code="not_a_result",
            path=out,
        )
    if not overwrite:
        raise OutputError(
            t"{out} already exists; pass {Option('overwrite', True)} to replace it, or give {_OUT} a new name.",
            code="output_exists",
            path=out,
        )


class Destination:
    """An output folder on any file system that Spark knows."""

    def __init__(self, session: SparkSession, out: str, inputs: Sequence[str], overwrite: bool) -> None:
        self._out, self._overwrite = out, overwrite
        self._files, self._folder = hadoop_path(session, out)
        _check_apart(out, str(self._folder), [str(hadoop_path(session, path)[1]) for path in inputs])
        self._is_taken()

    def write(self, rows: DataFrame, format: str) -> None:
        context, tag = rows.sparkSession.sparkContext, os.urandom(4).hex()
        draft, old = (self._folder.suffix(f".{tag}.{ending}") for ending in ("part", "old"))
        context.addJobTag(tag)
        try:
            _write_parts(rows, str(draft), format)
            if self._is_taken():
                self._rename(self._folder, old)
            self._rename(draft, self._folder)
        finally:
            context.cancelJobsWithTag(tag)  # an interrupted job would go on writing
            context.removeJobTag(tag)
            self._files.delete(draft, True)
            if self._files.exists(old) and not self._files.exists(self._folder):
                self._rename(old, self._folder)
            self._files.delete(old, True)

    def _is_taken(self) -> bool:
        if not self._files.exists(self._folder):
            return False
        inside = self._files.listStatus(self._folder) if self._files.isDirectory(self._folder) else []
        _check_replaceable(self._out, [entry.getPath().getName() for entry in inside], self._overwrite)
        return True

    def _rename(self, old: Any, new: Any) -> None:
        if not self._files.rename(old, new):
            raise OutputError(
                f"Cannot rename {old} to {new}; check the permissions there.", code="unwritable"
            )


def _write_parts(rows: DataFrame, folder: str, format: str) -> None:
    if format == "csv":
        guarded = rows.withColumns(
            {name: _spreadsheet_safe(name) for name, type_ in rows.dtypes if type_ == "string"}
        )
        guarded.write.csv(
            folder, header=True, escape='"', ignoreLeadingWhiteSpace=False, ignoreTrailingWhiteSpace=False
        )
    else:
        rows.write.format(format.removesuffix("l")).save(folder)


def _is_formula(cell: Column) -> Column:
    """In Java, `\\w` needs (?U) to go past ASCII, and `$` alone would allow a last line break."""
    return cell.rlike(FORMULA_START) & ~cell.rlike(f"(?U){HANDLE_OR_NUMBER}\\z")


def _spreadsheet_safe(name: str) -> Column:
    cell = F.col(name)
    return F.when(_is_formula(cell), F.concat(F.lit("'"), cell)).otherwise(cell)
