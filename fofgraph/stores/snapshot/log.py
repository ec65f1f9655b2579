"""The edits since one snapshot, in SQLite, which gives them durability and recovery."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from fofgraph.graph.live.delta import Delta
from fofgraph.stores.snapshot.file import Notes


class Log:
    """One connection, for one thread at a time. It is opened on first use, and again after `close`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._connection: sqlite3.Connection | None = None
        self._frozen = False

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def _connect(self) -> sqlite3.Connection:
        # Who may not write beside a log can read it only while it is in use, or as a file that never changes.
        self._frozen = not os.access(self.path.parent, os.W_OK) and not Path(f"{self.path}-wal").exists()
        uri = f"file:{quote(os.fsencode(self.path))}?{'immutable=1' if self._frozen else 'mode=rw'}"
        self._connection = sqlite3.connect(
            uri, timeout=60, uri=True, autocommit=True, check_same_thread=False
        )
        self._connection.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA cache_size = 16"
        )
        return self._connection

    def create(self) -> None:
        """In an empty file that exists."""
        with _as_os_error():
            self._connect().executescript(
                """PRAGMA journal_mode = WAL;
                CREATE TABLE edits (number INTEGER PRIMARY KEY, changes BLOB NOT NULL, rest TEXT, notes TEXT)"""
            )

    def append(self, number: int, delta: Delta, notes: Notes | None) -> None:
        """Durable once it returns."""
        row = number, *delta.encoded(), json.dumps(notes) if notes else None
        with _as_os_error():
            (self._connection or self._connect()).execute("INSERT INTO edits VALUES (?, ?, ?, ?)", row)

    def after(self, number: int) -> tuple[int, Delta, Notes] | None:
        """The last number, and all later entries as one. None if there are none."""
        connection = self._connection or self._connect()
        rows = connection.execute(
            "SELECT * FROM edits WHERE number > ? ORDER BY number", (number,)
        ).fetchall()
        if self._frozen:
            self.close()
        if not rows:
            return None
        numbers, changes, rests, noted = zip(*rows, strict=True)
        notes = {name: value for each in noted if each for name, value in json.loads(each).items()}
        return numbers[-1], Delta.decoded(changes, rests), notes


@contextmanager
def _as_os_error() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:  # such as a full disk
        raise OSError(str(error)) from error
