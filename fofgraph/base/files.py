"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_file(path: Path, *, private: bool = False, draft: Path | None = None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once the block has ended without an error.

    A writer that holds a lock names a fixed `draft`, so that what a killed one left is overwritten.
    """
    path = path.resolve()
    draft = draft or path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    mode = 0o600 if private else path.stat().st_mode & 0o777 if path.exists() else 0o666
    try:
        with open(draft, "wb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
