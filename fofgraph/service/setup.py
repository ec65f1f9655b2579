"""What the first process hands to each worker."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from fofgraph.base.progress import Progress
from fofgraph.service.tokens import Tokens
from fofgraph.stores.store import Store


class Roster(NamedTuple):
    """The workers that have warmed up, each as a file in a folder that they share."""

    folder: Path
    expected: int

    def join(self) -> None:
        (self.folder / f"{os.getpid()}.warm").touch()

    def pids(self) -> list[int]:
        """Those that have since been replaced are among them."""
        return [int(file.stem) for file in self.folder.glob("*.warm")]

    def complete(self) -> bool:
        return len(self.pids()) >= self.expected


class Setup(NamedTuple):
    open_store: Callable[[], Store]
    progress: Progress  # for the log
    tokens: Tokens
    roster: Roster
    offline: bool  # whether to answer while Neo4j cannot confirm the cache
