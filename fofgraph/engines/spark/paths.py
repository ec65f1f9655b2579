"""A plain path is on this machine, as everywhere in fofgraph; a URI is for Hadoop's file systems."""

import re
from pathlib import Path
from typing import Any

from pyspark.sql import SparkSession


def is_remote(path: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+://", path))


def spark_path(path: str) -> str:
    """The path as Spark's readers take it. They would expand `[1]` in a file's name as a pattern."""
    return path if is_remote(path) else re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", _uri(path))


def hadoop_path(session: SparkSession, path: str) -> tuple[Any, Any]:
    """The JVM's FileSystem and Path."""
    place = session._jvm.org.apache.hadoop.fs.Path(_uri(path))  # type: ignore[union-attr]
    files = place.getFileSystem(session._jsc.hadoopConfiguration())
    return files, files.makeQualified(place)


def _uri(path: str) -> str:
    return path if is_remote(path) else f"file:{Path(path).resolve().as_posix()}"
