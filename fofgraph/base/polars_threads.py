"""Polars' threads do not survive a fork, and whatever needs them then waits for ever.

So a process that was forked after it had used them reads in a new one, and refuses to write a whole graph.
"""

import os
import sys
from collections.abc import Callable, Iterator
from typing import Any
lazy import pickle
lazy import subprocess
lazy import tempfile
lazy from threading import Thread

lazy import polars as pl

from fofgraph.errors import FofgraphError, UsageError

_HELPER = """
import pickle, sys
with open(int(sys.argv[1]), "r+b") as file:
    file.seek(0)
    sys.path[:] = pickle.load(file)
    from fofgraph.base.polars_threads import answer
    answer(file)
"""
_PATIENCE_SECONDS = 5
_threads_lost = False


def _after_fork() -> None:
    global _threads_lost
    _threads_lost = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def require_threads() -> None:
    """It tries them, since a parent that had only imported Polars has started none, and its child starts its own."""
    if not _threads_lost:
        return
    trial = Thread(target=pl.concat, args=[[pl.DataFrame({"a": [0]})] * 2], daemon=True)
    trial.start()
    trial.join(_PATIENCE_SECONDS)
    if trial.is_alive():
        raise UsageError(
            "This needs Polars' threads, which were lost when this process was forked; "
            "do it before the fork, or in a process that is started with `spawn` or `forkserver`.",
            code="forked",
        )


def outside_a_fork[Result](work: Callable[..., Result], *arguments: Any, **only_here: Any) -> Result:
    """`only_here` are options that a new process does without.

    `multiprocessing` will not do: it runs the main script again, and a pool's workers may not use it.
    """
    if not _threads_lost:
        return work(*arguments, **only_here)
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


def stream_outside_a_fork[Item](work: Callable[..., Iterator[Item]], *arguments: Any) -> Iterator[Item]:
    """A new process gives all items at once."""
    return iter(outside_a_fork(_listed, work, *arguments)) if _threads_lost else work(*arguments)


def _listed(work: Callable[..., Iterator[Any]], *arguments: Any) -> list[Any]:
    return list(work(*arguments))


def answer(file: Any) -> None:
    work, arguments = pickle.load(file)
    try:
        result = work(*arguments)
    except FofgraphError as error:
        result = error
    file.seek(0)
    pickle.dump(result, file)
