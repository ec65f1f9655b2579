"""A plain path is on this machine, as everywhere in fofgraph; a URI is for Hadoop's file systems."""

import re
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from pyspark.sql import SparkSession

HEAD_BYTES = 2**16


def is_remote(path: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+://", path))


def exactly(path: str) -> str:
    """The path for one of Spark's readers, which would take `[1]` in a file's name for a pattern."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", _uri(path))


def hadoop_path(session: SparkSession, path: str) -> tuple[Any, Any]:
    """The JVM's FileSystem and Path."""
    place = session._jvm.org.apache.hadoop.fs.Path(_uri(path))  # type: ignore[union-attr]
    files = place.getFileSystem(session._jsc.hadoopConfiguration())
    return files, files.makeQualified(place)


def _uri(path: str) -> str:
    """With links followed, so that two names for one local file come out the same."""
    local = re.sub("^file:(//(?=/))?(?=/)", "", path)
    return path if is_remote(local) else f"file:{Path(local).resolve().as_posix()}"


def files_under(session: SparkSession, paths: Sequence[str]) -> list[str]:
    """The URIs of the files in folders, or that match patterns."""
    listing = session.read.format("binaryFile").option("recursiveFileLookup", True)
    found = listing.load([path if is_remote(path) else exactly(path) for path in paths]).inputFiles()
    return sorted(map(unquote, found))


def first_lines(session: SparkSession, file: str) -> bytes:
    """Decompressed, and ending with a whole line."""
    streams = session._jvm.org.apache.spark.sql.execution.datasources.CodecStreams  # type: ignore[union-attr]
    stream = streams.createInputStream(session._jsc.hadoopConfiguration(), hadoop_path(session, file)[1])
    with closing(stream):
        head = bytes(stream.readNBytes(HEAD_BYTES))
    return head if len(head) < HEAD_BYTES else head[: head.rfind(b"\n") + 1 or None]
