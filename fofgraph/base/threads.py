"""Work on several cores, with its results in order."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from fofgraph.errors import UsageError

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_count(asked: int | None) -> int:
    """One for each CPU that this process may use, or fewer if asked."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if asked is not None and asked < 1:
        raise UsageError(f"--threads takes a whole number from 1, not {asked}.")
    return min(asked or usable, usable)


def map_in_order[Task, Result](
    work: Callable[[Task], Result], tasks: Iterable[Task], threads: int | None
) -> Generator[Result]:
    """Like `Executor.map`, which would start every task at once and hold all the results."""
    threads = thread_count(threads)
    pool = ThreadPoolExecutor(threads, "fofgraph")
    started: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            started.append(pool.submit(work, task))
            if len(started) > 2 * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
