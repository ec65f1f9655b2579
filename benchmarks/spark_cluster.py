"""A standalone Spark master with two worker processes, on loopback and behind a secret."""

import os
import re
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import pyspark

SPARK_HOME = Path(pyspark.__file__).parent
WORKERS = 2


class Cluster(NamedTuple):
    url: str
    environment: dict[str, str]  # what a driver needs in order to join it
    workers: list[psutil.Process]

    def executors(self) -> list[psutil.Process]:
        return [child for worker in self.workers for child in worker.children()]


@contextmanager
def standalone_cluster(folder: Path, settings: dict[str, str]) -> Iterator[Cluster]:
    """Each worker has one core and 2 GB. `settings` go in spark-defaults.conf."""
    environment = _configure(folder, settings)
    with ExitStack() as stack:

        def start(name: str, program: str, *arguments: str) -> psutil.Process:
            options = ["--host", "127.0.0.1", "--webui-port", "0", *arguments]
            return stack.enter_context(_daemon(program, options, environment, folder / f"{name}.log"))

        url = f"spark://127.0.0.1:{(port := _free_port())}"
        start("master", "master.Master", "--port", str(port))
        _await_line(folder / "master.log", "I have been elected leader")
        options = ["--cores", "1", "--memory", "2g", "--work-dir", str(folder / "work"), url]
        workers = [start(f"worker{number}", "worker.Worker", *options) for number in range(WORKERS)]
        for number in range(WORKERS):
            _await_line(folder / f"worker{number}.log", "Successfully registered with master")
        yield Cluster(url, environment, workers)


def _configure(folder: Path, settings: dict[str, str]) -> dict[str, str]:
    (conf := folder / "conf").mkdir(mode=0o700, parents=True)
    settings = settings | {
        "spark.authenticate": "true",
        "spark.authenticate.secret": secrets.token_hex(),
        "spark.master.rest.enabled": "false",
        "spark.ui.killEnabled": "false",
        "spark.local.dir": str(folder / "scratch"),
    }
    (conf / "spark-defaults.conf").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    return {"SPARK_HOME": str(SPARK_HOME), "SPARK_CONF_DIR": str(conf), "SPARK_LOCAL_IP": "127.0.0.1"}


@contextmanager
def _daemon(
    program: str, options: list[str], environment: dict[str, str], log: Path
) -> Iterator[psutil.Process]:
    command = [SPARK_HOME / "bin" / "spark-class", f"org.apache.spark.deploy.{program}", *options]
    quick = {"PYSPARK_PYTHON": sys.executable, "SPARK_DAEMON_JAVA_OPTS": "-XX:TieredStopAtLevel=1"}
    with log.open("wb") as output:
        process = psutil.Popen(
            command, env=os.environ | environment | quick, stdout=output, stderr=subprocess.STDOUT
        )
    try:
        yield process
    finally:
        family = [process, *process.children(recursive=True)]
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        psutil.wait_procs(family, timeout=5)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def _await_line(log: Path, pattern: str) -> None:
    deadline = time.monotonic() + 120
    while not re.search(pattern, text := log.read_text()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Spark did not start:\n{text}")
        time.sleep(0.2)
