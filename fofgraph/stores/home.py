"""The one folder that holds fofgraph's state."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def default(cls) -> Home:
        if chosen := os.environ.get("FOFGRAPH_HOME"):
            return cls(Path(chosen).expanduser().absolute())
        from platformdirs import user_data_path

        return cls(user_data_path("fofgraph", appauthor=False))

    @property
    def snapshot(self) -> Path:
        return self.folder / "graph.snapshot"

    @property
    def caches(self) -> Path:
        return self.folder / "caches"

    @property
    def model(self) -> Path:
        return self.folder / "model.txt"

    @property
    def server(self) -> Path:
        return self.folder / "neo4j"

    @property
    def server_marker(self) -> Path:
        """Exists once the own server has become the store."""
        return self.folder / "store-is-neo4j"

    @contextmanager
    def writing(self, progress: Progress) -> Iterator[None]:
        """Holds the writers' lock, which the system releases if the process dies."""
        from filelock import FileLock, Timeout

        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = FileLock(self.folder / "write.lock")
            try:
                lock.acquire(timeout=1)
            except Timeout:
                progress.note("Waiting for another fofgraph command to finish writing.")
                lock.acquire()
            try:
                yield
            finally:
                lock.release()
        except OSError as error:
            raise StoreError(
                f"Cannot write in {self.folder} ({error.strerror or error}); "
                "mend that, or set FOFGRAPH_HOME to another folder."
            ) from error
