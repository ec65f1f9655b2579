"""A Spark session that keeps quiet, and that listens on loopback unless it has a cluster to talk to."""

import atexit
import logging
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from fofgraph.base.progress import SILENT, Progress
from fofgraph.engines.spark.cluster import executor_count, is_local
from fofgraph.errors import Option, SetupError, UsageError

# Each gives way to spark-submit's options and to spark-defaults.conf.
DEFAULTS = {
    "spark.app.name": "fofgraph",
    "spark.ui.enabled": "false",
    "spark.io.compression.codec": "zstd",  # ids as text come out at half the size of LZ4's
    "spark.executorEnv.POLARS_MAX_THREADS": "1",  # a task has one core
    "spark.sql.execution.arrow.maxBytesPerBatch": "4MB",  # which a task holds on top of its own arrays
    "spark.sql.legacy.parquet.nanosAsLong": "true",  # or a column of pandas' times makes a file unreadable
    "spark.python.sql.dataFrameDebugging.enabled": "false",
}
LOOPBACK = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1"}
CONNECT_SECONDS = 3
PATIENCE_SECONDS = 20


@contextmanager
def open_session(
    master: str | None = None,
    *,
    java_home: Path | None = None,
    settings: Mapping[str, str] | None = None,
    progress: Progress = SILENT,
) -> Iterator[SparkSession]:
    """The session that this process already has, or else a new one that ends with the block."""
    if SparkContext._active_spark_context:
        session = SparkSession.builder.getOrCreate()
        if master not in (None, running := session.sparkContext.master):
            raise UsageError(
                f"This process already runs Spark on {running}; leave out the master.", code="other_master"
            )
        yield session
        return
    with _quietly(), ExitStack() as stack:
        with progress.step("Starting Spark"):
            _start_java(java_home)
            conf = _configuration(master, settings or {})
            context = stack.enter_context(SparkContext(conf=conf))
            stack.callback((session := SparkSession(context)).stop)
            python = os.environ.get("PYSPARK_PYTHON", sys.executable)
            context.pythonExec = conf.get("spark.pyspark.python", python)
            _await_executors(context, progress)
        yield session


@contextmanager
def _quietly() -> Iterator[None]:
    """PySpark logs each error with its stack before raising it, and keeps Ctrl-C after it has stopped."""
    silenced, on_interrupt = logging.root.manager.disable, signal.getsignal(signal.SIGINT)
    logging.disable()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pyspark")
            yield
    finally:
        logging.disable(silenced)
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, on_interrupt)


def _start_java(java_home: Path | None) -> None:
    """Starts the driver's JVM, which reads spark-defaults.conf and lasts as long as this process."""
    if SparkContext._gateway:
        return
    heap = min(psutil.virtual_memory().total // 3, 32 * 2**30) // 2**20
    unless_set = {"SPARK_DRIVER_MEMORY": f"{heap}m", "PYSPARK_PYTHON": sys.executable}
    forced = {"LC_ALL": "C.UTF-8"}  # in the C locale Java cannot open a path that is not ASCII
    forced |= {"JAVA_HOME": str(java_home)} if java_home else {}
    try:
        with _environment(unless_set | dict(os.environ) | forced):
            gateway = launch_gateway(  # type: ignore[no-untyped-call]
                popen_kwargs={"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            )
    except PySparkRuntimeError, OSError:
        raise SetupError(
            "Spark did not start; run `pyspark` to see why, and check SPARK_HOME and spark-defaults.conf.",
            code="spark_not_started",
        ) from None
    if gateway.proc:
        atexit.register(gateway.proc.communicate)  # it ends when its input is closed
        atexit.register(gateway.shutdown)  # first, or Py4J would log the broken connection
    SparkContext._ensure_initialized(gateway=gateway)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


def _configuration(master: str | None, settings: Mapping[str, str]) -> SparkConf:
    conf = SparkConf().setAll(list(settings.items()))
    if conf.get("spark.app.name") == "pyspark-shell":
        conf.setAppName(DEFAULTS["spark.app.name"])
    master = master or conf.get("spark.master", "local[*]")
    defaults = dict(DEFAULTS)
    if is_local(master):
        heap = SparkContext._jvm.java.lang.Runtime.getRuntime().maxMemory()  # type: ignore[union-attr]
        defaults |= LOOPBACK | {"spark.authenticate": "true", "spark.driver.memory": f"{heap}b"}
    elif master.startswith("spark://"):
        defaults |= LOOPBACK if _own_address_towards(master) == "127.0.0.1" else {}
    elif not re.fullmatch("yarn|k8s://.+", master):
        raise UsageError(
            t"{Option('master')} takes local[N], spark://HOST:PORT, yarn or k8s://URL, not {master!r}.",
            code="bad_master",
        )
    for name, value in defaults.items():
        conf.setIfMissing(name, value)
    return conf.setMaster(master)


def _own_address_towards(master: str) -> str:
    """Connects to a standalone master, which Spark itself would go on trying for a minute."""
    for address in master.removeprefix("spark://").split(","):
        host, _, port = address.rpartition(":")
        with (
            suppress(OSError, ValueError, OverflowError),
            socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS) as connection,
        ):
            return str(connection.getsockname()[0])
    raise SetupError(
        t"No Spark master answers at {master}; start it, or check {Option('master')} (spark://HOST:PORT).",
        code="master_unreachable",
        master=master,
    )


def _await_executors(context: SparkContext, progress: Progress) -> None:
    """A standalone master that has nothing to spare queues the job without a word."""
    on_demand = context.getConf().get("spark.dynamicAllocation.enabled") == "true"
    if on_demand or not str(context.master).startswith("spark://"):
        return
    note_at = time.monotonic() + PATIENCE_SECONDS
    while not executor_count(context) and not context._jsc.sc().isStopped():
        time.sleep(0.2)
        if time.monotonic() > note_at:
            progress.note("Waiting for a worker with a free core and spark.executor.memory to spare.")
            note_at = float("inf")
