"""Notes and progress bars, on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich import console, progress

from fofgraph.base.progress import Advance, Progress
from fofgraph.base.text import printable
from fofgraph.cli.terminal import say
from fofgraph.errors import Message


class TerminalProgress(Progress):
    def __init__(self, bars: bool = True) -> None:
        self._shows_bars = bars and sys.stderr.isatty()
        self._bars: progress.Progress | None = None

    def note(self, message: str) -> None:
        say(message)

    def advise(self, message: Message) -> None:
        say(message)

    @contextmanager
    def step(self, description: str, total: float | None = None) -> Iterator[Advance]:
        if not self._shows_bars:
            yield lambda done: None
            return
        bars = self._bars = self._bars or _new_bars()
        bars.start()
        task = bars.add_task(printable(description), total=total)
        try:
            yield lambda done: bars.advance(task, done)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()
                self._bars = None


def _new_bars() -> progress.Progress:
    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
