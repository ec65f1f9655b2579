"""`fofgraph serve` in processes of its own, on a free port of loopback, for the benchmarks and the tests."""

import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Service(NamedTuple):
    process: subprocess.Popen
    url: str
    token: str
    log: Path

    def workers(self) -> list[psutil.Process]:
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "--multiprocessing-fork" in child.cmdline()]


@contextmanager
def running_service(home: Path, *arguments: object, **variables: str) -> Iterator[Service]:
    """Yields once every worker is warm. An empty FOFGRAPH_TOKEN makes it use the home's."""
    command = [sys.executable, "-m", "fofgraph", "serve", "--port", "0", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        ours = {"FOFGRAPH_HOME": str(home), "FOFGRAPH_TOKEN": secrets.token_hex(16), "TMPDIR": folder}
        env = os.environ | ours | variables
        with subprocess.Popen(command, env=env, stdout=output, stderr=output, process_group=0) as process:
            try:
                url = _announced(process, log)
                yield Service(
                    process, url, env["FOFGRAPH_TOKEN"] or (home / "token").read_text().strip(), log
                )
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)


def _announced(process: subprocess.Popen, log: Path) -> str:
    deadline = time.monotonic() + 240  # the first start compiles the kernel
    while not (found := re.search(r"Serving at (\S+) ", log.read_text())):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"The service did not start: {log.read_text()}")
        time.sleep(0.05)
    return found[1]
