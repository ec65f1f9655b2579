"""The one folder that holds fofgraph's state."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from threading import Timer

lazy from platformdirs import user_data_path

from fofgraph.base.files import locked
from fofgraph.base.progress import Progress
from fofgraph.errors import StoreError

_OWN_NAMES = (
    "graph.snapshot*",
    "*.lock",
    "caches",
    "neo4j",
    "store-is-neo4j",
    "sync.*",
    "token",
    "model.txt",
)


@dataclass(frozen=True)
class Home:
    folder: Path

    @classmethod
    def default(cls) -> Home:
        chosen = os.environ.get("FOFGRAPH_HOME")
        return cls(
            Path(chosen).expanduser().absolute() if chosen else user_data_path("fofgraph", appauthor=False)
        )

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

    @cached_property
    def server_marker(self) -> Path:
        """Exists once the own server has become the store."""
        return self.folder / "store-is-neo4j"

    @cached_property
    def write_lock(self) -> Path:
        return self.folder / "write.lock"

    def owns(self, path: Path) -> bool:
        """Whether the path is, or is inside, one of the store's own files."""
        path, folder = path.resolve(), self.folder.resolve()
        inside = path.relative_to(folder).parts if path.is_relative_to(folder) else ()
        return bool(inside) and any(map(Path(inside[0]).match, _OWN_NAMES))

    @contextmanager
    def changing(self, create: bool = True) -> Iterator[None]:
        """Makes the folder if asked to, and says what a failure to write in it means."""
        try:
            if create and not os.access(self.folder, os.F_OK):
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            yield
        except OSError as error:
            raise StoreError(
                f"Cannot write in {self.folder} ({error.strerror or error}); "
                "mend that, or set FOFGRAPH_HOME to another folder.",
                code="cannot_write",
            ) from error

    @contextmanager
    def writing(self, progress: Progress) -> Iterator[None]:
        """Holds the writers' lock, which is also that of the snapshot store."""
        note = Timer(1, progress.note, ["Waiting for another fofgraph command to finish writing."])
        try:
            with self.changing(), locked(self.write_lock, note.start):
                note.cancel()
                yield
        finally:
            note.cancel()
