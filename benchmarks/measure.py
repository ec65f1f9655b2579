"""Timing and printing that the benchmarks share."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

FOFGRAPH = Path(sys.executable).with_name("fofgraph")

# An installed copy has its bytecode. A clone has none where PYTHONDONTWRITEBYTECODE is set.
compileall.compile_dir(Path(__file__).parents[1] / "fofgraph", quiet=1)

# A child's peak memory starts at its parent's, so a small process stands between us and the command.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    stdout: str


def run_process(*command: object, env: dict[str, str] | None = None) -> Run:
    """Wall time and peak resident memory of a whole process, which has to succeed."""
    with tempfile.NamedTemporaryFile("r") as report:
        launch = [sys.executable, "-S", "-c", _LAUNCHER, report.name, *map(str, command)]
        done = subprocess.run(launch, env=os.environ | (env or {}), capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stderr}")
        seconds, kilobytes = map(float, report.read().split())
    return Run(seconds, kilobytes / 1024, done.stdout)


def timed(function, *arguments, **options):
    """The seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = function(*arguments, **options)
    return time.perf_counter() - start, result


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
