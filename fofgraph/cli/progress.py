"""Notes and progress bars, on stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fofgraph.base.progress import Advance, Progress
from fofgraph.base.text import printable
from fofgraph.cli.terminal import say
from fofgraph.errors import Message

if TYPE_CHECKING:
    from rich.progress import Progress as Bars


class TerminalProgress(Progress):
    def __init__(self, bars: bool = True) -> None:
        self._shows_bars = bars and sys.stderr.isatty()
        self._bars: Bars | None = None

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


def _new_bars() -> Bars:
    from rich import console, progress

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
