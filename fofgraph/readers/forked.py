"""Polars' threads do not survive a fork, so a process that was forked after it had used them reads in a new one."""

import os
import sys
from collections.abc import Callable
from typing import Any
lazy import pickle
lazy import subprocess
lazy import tempfile

from fofgraph.base.progress import Progress
from fofgraph.errors import FofgraphError

_HELPER = """
import pickle, sys
with open(int(sys.argv[1]), "r+b") as file:
    file.seek(0)
    sys.path[:] = pickle.load(file)
    from fofgraph.readers.forked import answer
    answer(file)
"""
_threads_lost = False


def _after_fork() -> None:
    global _threads_lost
    _threads_lost = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def outside_a_fork[Result](work: Callable[..., Result], *arguments: Any, progress: Progress) -> Result:
    """`multiprocessing` will not do: it runs the main script again, and a pool's workers may not use it."""
    if not _threads_lost:
        return work(*arguments, progress=progress)
    with tempfile.TemporaryFile(buffering=0) as file:
        file.write(pickle.dumps(sys.path) + pickle.dumps((work, arguments)))
        subprocess.run(
            [sys.executable, "-c", _HELPER, str(file.fileno())], pass_fds=[file.fileno()], check=True
        )
        file.seek(0)
        result: Result = pickle.loads(file.read())
    if isinstance(result, FofgraphError):
        raise result
    return result


def answer(file: Any) -> None:
    work, arguments = pickle.load(file)
    try:
        result = work(*arguments)
    except FofgraphError as error:
        result = error
    file.seek(0)
    pickle.dump(result, file)
