"""Turns a failure in Spark into one sentence."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException

from fofgraph.base.text import printable
from fofgraph.engines.spark.numbering import CHANGED
from fofgraph.errors import FofgraphError, InputError, Message, Option, OutputError, SetupError

_NOT_INSTALLED = "No module named|Cannot run program|PYTHON_VERSION_MISMATCH"
_NO_MEMORY = "OutOfMemoryError|MemoryError|UNABLE_TO_ACQUIRE_MEMORY|exited unexpectedly|exceeding .*memory"
_OUT = Option("out")
# The first pattern that the failure's text has decides.
_WAYS_OUT: tuple[tuple[str, type[FofgraphError], str, Message], ...] = (
    (
        _NOT_INSTALLED,
        SetupError,
        "worker_setup",
        "install fofgraph[spark] on every worker and name its Python in PYSPARK_PYTHON",
    ),
    (
        _NO_MEMORY,
        SetupError,
        "out_of_memory",
        t"lower {Option('task_memory')}, or raise spark.executor.memory (on a local master, spark.driver.memory)",
    ),
    (
        "No FileSystem for scheme|ClassNotFound",
        SetupError,
        "no_connector",
        "add its connector to spark.jars.packages",
    ),
    (
        "No space left",
        OutputError,
        "disk_full",
        t"free some disk, or point spark.local.dir and {_OUT} at a larger one",
    ),
    (CHANGED, InputError, "input_changed", "leave it as it is until the result is written"),
    (
        "FAILED_READ_FILE|CANNOT_READ_FILE|PATH_NOT_FOUND",
        InputError,
        "unreadable_file",
        "check that every worker can read it whole",
    ),
    (
        "Mkdirs failed|TASK_WRITE_FAILED|Permission denied",
        OutputError,
        "unwritable",
        t"check that every worker can write to {_OUT}",
    ),
    (
        "",
        SetupError,
        "spark_failed",
        t"check {Option('master')} and Spark's settings, or have log4j2.properties keep its log in a file",
    ),
)


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (Py4JError, PySparkException) as error:
        text = str(error)
        pattern, kind, code, way_out = next(way for way in _WAYS_OUT if re.search(way[0], text))
        cause = _cause(text, pattern)
        raise kind(t"Spark failed ({cause}); {way_out}.", code=code, cause=cause) from None


def _cause(text: str, pattern: str) -> str:
    """The line that says why, without the names of the exceptions that carried it."""
    lines = [line for line in text.splitlines() if not re.match(r"\s|$|An error occurred while", line)]
    line = next((line for line in lines if re.search(pattern, line)), "no cause given")
    cause = re.sub(
        r"^.*(?:Exception|ModuleNotFoundError|RuntimeError): |\[[A-Z_.]+\] |\s*SQLSTATE.*", "", line
    )
    return printable(cause.strip(" :.")[:300])
