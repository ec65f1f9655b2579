"""Work on several threads."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from threading import Event, Lock
lazy from concurrent.futures import Future, ThreadPoolExecutor

from fofgraph.base.forking import ForkSafe
from fofgraph.errors import Option, UsageError


def thread_count(asked: int | None) -> int:
    """One for each CPU that this process may use, or fewer if asked."""
    usable = os.process_cpu_count() or 1
    if asked is not None and asked < 1:
        raise UsageError(
            t"{Option('threads')} takes a whole number from 1, not {asked}.", code="out_of_range"
        )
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


class ReadWriteLock(ForkSafe):
    """Many readers (`with lock:`) or one writer, who goes before later readers. Not reentrant."""

    def __init__(self) -> None:
        self.after_fork(in_child=True)
        self.watch_forks()

    def after_fork(self, in_child: bool) -> None:
        if in_child:  # the threads that held it are not here
            self._gate, self._reader_left, self._writer_waits = Lock(), Event(), False
            self._readers: list[None] = []  # a list, since appending and popping are atomic

    def __enter__(self) -> None:
        with self._gate:
            self._readers.append(None)

    def __exit__(self, *_: object) -> None:
        self._readers.pop()
        if self._writer_waits:
            self._reader_left.set()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._gate:
            self._writer_waits = True
            while self._readers:
                self._reader_left.wait()
                self._reader_left.clear()
            self._writer_waits = False
            yield
